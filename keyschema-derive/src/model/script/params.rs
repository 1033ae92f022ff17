//! What each parameter of a script is for.

use std::rc::Rc;

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Expr, GenericArgument, PathArguments, Type};

use crate::errors::Errors;
use crate::model::call::Lookup;
use crate::model::value::{Passing, Value, ValueList};
use crate::names;
use crate::syntax::params::Param;
use crate::syntax::scripts::{Declaration, KeyItem};
use crate::value_type::{Class, referent, short_name};

#[derive(Clone, Copy)]
pub(super) enum Role {
    /// A `&Key`, for KEYS.
    Key,
    /// A `&[Key]`, for the end of KEYS.
    Keys,
    /// An argument of an entry in KEYS.
    Part,
    /// One value for ARGV.
    Plain,
    /// Any number of values, for the end of ARGV.
    Slice,
}

pub(super) struct ScriptParam<'a> {
    pub(super) ident: &'a Ident,
    pub(super) value: Rc<Value>,
    pub(super) role: Role,
}

pub(super) struct ScriptParams<'a> {
    pub(super) list: Vec<ScriptParam<'a>>,
    /// The values of the `list`.
    pub(super) values: ValueList,
}

impl<'a> ScriptParams<'a> {
    pub(super) fn new(
        declaration: &'a Declaration,
        lookup: &Lookup<'_, '_>,
        errors: &mut Errors,
    ) -> Self {
        let mut list = Vec::new();
        let mut values = ValueList::default();

        for param in &declaration.params {
            let role = role(param, declaration);
            let mut value = lookup
                .scope
                .param(param, &values, lookup.tag.name(), errors);
            value.passing = passing(param, role, value.ty.class);

            let value = Rc::new(value);
            values.add(&value);
            list.push(ScriptParam {
                ident: &param.name,
                value,
                role,
            });
        }
        Self { list, values }
    }

    pub(super) fn named(&self, name: &str) -> Option<&ScriptParam<'a>> {
        self.list.iter().find(|param| param.value.name == name)
    }

    /// Reports each parameter that reaches neither KEYS nor ARGV.
    pub(super) fn report_unused(&self, used: &ValueList, errors: &mut Errors) {
        for param in &self.list {
            if used.has(&param.value) {
                continue;
            }

            let name = &param.value.name;
            let message = match param.role {
                Role::Key => format!(
                    "`{name}` is a key, and Redis Cluster sees only those in KEYS, not in ARGV; \
                     add `{name}` to `keys`"
                ),
                Role::Keys => format!(
                    "`{name}` holds keys, and Redis Cluster sees only those in KEYS, not in ARGV; \
                     add `..{name}` to `keys`"
                ),
                Role::Plain | Role::Slice => {
                    format!("the parameter `{name}` is never sent; add it to `args`, or remove it")
                }
                // Its entry could not be resolved, and that has been reported.
                Role::Part => continue,
            };
            errors.add(param.ident, &message);
        }
    }
}

fn role(param: &Param, declaration: &Declaration) -> Role {
    if is_argument_of_entry(param, declaration) {
        return Role::Part;
    }

    match element(&param.ty).map(short_name).as_deref() {
        Some("Key") => Role::Keys,
        // Bytes are one value.
        Some("u8") => Role::Plain,
        Some(_) => Role::Slice,
        None if short_name(&param.ty) == "Key" => Role::Key,
        None => Role::Plain,
    }
}

fn is_argument_of_entry(param: &Param, declaration: &Declaration) -> bool {
    let name = names::plain(&param.name);

    for item in declaration.key_items() {
        let KeyItem::One(member) = item else {
            continue;
        };

        for arg in &member.args {
            if let Expr::Path(path) = arg
                && let Some(ident) = path.path.get_ident()
                && names::plain(ident) == name
            {
                return true;
            }
        }
    }
    false
}

/// The `T` of `&[T]`, `[T; N]` or `Vec<T>`.
fn element(ty: &Type) -> Option<&Type> {
    let last = match referent(ty) {
        Type::Slice(slice) => return Some(&slice.elem),
        Type::Array(array) => return Some(&array.elem),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };

    if last.ident == "Vec"
        && let PathArguments::AngleBracketed(list) = &last.arguments
        && let Some(GenericArgument::Type(element)) = list.args.first()
    {
        return Some(element);
    }
    None
}

fn passing(param: &Param, role: Role, class: Class) -> Passing {
    match (role, class) {
        (Role::Part, _) | (Role::Plain, Class::Integer) => Passing::Part,
        (Role::Plain, Class::Text) => Passing::ScriptText,
        _ => Passing::Exactly(param.ty.to_token_stream()),
    }
}
