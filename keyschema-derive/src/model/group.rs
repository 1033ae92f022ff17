//! Lists of a struct's keys, as groups and scripts name them.

use std::rc::Rc;

use syn::Expr;

use super::{Accessor, Key, Scope, Tag, Value, push_unique};
use crate::errors::{Errors, unknown};
use crate::names;
use crate::syntax::Param;
use crate::syntax::entries::{Body, Entry, Member};

pub(crate) struct Group {
    pub(crate) accessor: Accessor,
    pub(crate) members: Vec<Call>,
}

/// A key with something for each of its inputs.
pub(crate) struct Call {
    pub(crate) key: usize,
    pub(crate) args: Vec<Argument>,
}

pub(crate) enum Argument {
    /// With where it is written, so that a wrong type is reported there.
    Value(Rc<Value>, proc_macro2::Span),
    Constant(proc_macro2::TokenStream),
}

/// The rest of the schema, for a member to be looked up in.
pub(super) struct Others<'a> {
    pub(super) tag: &'a Tag,
    pub(super) keys: &'a [Key],
    pub(super) entries: &'a [Entry],
}

impl Group {
    pub(super) fn new(
        entry: &Entry,
        members: &[Member],
        others: &Others<'_>,
        scope: &mut Scope<'_>,
        errors: &mut Errors,
    ) -> Self {
        let errors_before = errors.count();
        let name = &entry.name;
        if others.tag.is_untagged() {
            errors.add(name, format!(
                "`untagged` keys have no hash tag, so Redis Cluster spreads them over its nodes and one command \
                 cannot use the group `{name}`; give the struct a `#[hash_tag]` field, or remove the group"
            ));
        } else if members.is_empty() && !entry.is_damaged {
            errors.add(
                name,
                format!("the group `{name}` is empty; list its keys, as in `{name} = [a, b]`"),
            );
        }
        let params = scope.params(&entry.params, others.tag, errors);
        let members: Vec<Call> = members
            .iter()
            .filter_map(|member| others.call(member, &params, scope, errors))
            .collect();
        if errors.count() == errors_before && !entry.is_damaged {
            for (param, value) in entry.params.iter().zip(&params) {
                if !members.iter().any(|call| call.uses(value)) {
                    let message = format!(
                        "no key of the group uses `{0}`; pass it to one, as in `key({0})`, or remove it",
                        value.name
                    );
                    errors.add(&param.name, message);
                }
            }
        }
        let inputs = inputs(
            members.iter().flat_map(Call::values),
            entry.params.iter().zip(&params),
            errors,
        );
        Self {
            accessor: Accessor::new(name, &entry.description, inputs),
            members,
        }
    }
}

/// The fields among `used`, and then the parameters.
pub(super) fn inputs<'a>(
    used: impl IntoIterator<Item = &'a Rc<Value>>,
    params: impl Iterator<Item = (&'a Param, &'a Rc<Value>)>,
    errors: &mut Errors,
) -> Vec<Rc<Value>> {
    let mut inputs = Vec::new();
    let fields = used.into_iter().filter(|value| value.field.is_some());
    fields.for_each(|field| push_unique(&mut inputs, field));
    for (param, value) in params {
        if let Some(field) = inputs
            .iter()
            .position(|input| input.field.is_some() && input.name == value.name)
        {
            errors.add(
                &param.name,
                format!(
                    "one of these keys reads the field `{}`; give this parameter another name",
                    value.name
                ),
            );
            inputs.remove(field);
        }
        inputs.push(Rc::clone(value));
    }
    inputs
}

impl Call {
    pub(super) fn values(&self) -> impl Iterator<Item = &Rc<Value>> {
        self.args.iter().filter_map(|arg| match arg {
            Argument::Value(value, _) => Some(value),
            Argument::Constant(_) => None,
        })
    }

    fn uses(&self, value: &Rc<Value>) -> bool {
        self.values().any(|used| Rc::ptr_eq(used, value))
    }
}

impl Others<'_> {
    pub(super) fn call(
        &self,
        member: &Member,
        params: &[Rc<Value>],
        scope: &mut Scope<'_>,
        errors: &mut Errors,
    ) -> Option<Call> {
        let name = names::plain(&member.name);
        let Some(index) = self.keys.iter().position(|key| key.accessor.name == name) else {
            let is_group = self.entries.iter().any(|entry| {
                matches!(entry.body, Body::Group(_)) && names::plain(&entry.name) == name
            });
            let valid: Vec<&str> = self
                .keys
                .iter()
                .map(|key| key.accessor.name.as_str())
                .collect();
            let message = if is_group {
                format!("`{name}` is a group; list its keys instead")
            } else {
                unknown("entry", &name, &valid)
            };
            errors.add(&member.name, message);
            return None;
        };
        let key = &self.keys[index];
        let wanted: Vec<&str> = key
            .accessor
            .params()
            .map(|param| param.name.as_str())
            .collect();
        if wanted.len() != member.args.len() {
            let message = match wanted[..] {
                [] => format!("`{name}` has no parameters; write `{name}` alone"),
                _ => format!(
                    "`{name}` needs a value for each of its parameters: `{name}({})`",
                    wanted.join(", ")
                ),
            };
            if key.is_sound {
                errors.add(&member.name, message);
            }
            return None;
        }
        let fields = key
            .accessor
            .inputs
            .iter()
            .filter(|input| input.field.is_some());
        let mut args: Vec<_> = fields
            .map(|field| Argument::Value(Rc::clone(field), proc_macro2::Span::call_site()))
            .collect();
        for (arg, param) in member.args.iter().zip(key.accessor.params()) {
            let argument = self.argument(arg, params, scope, errors)?;
            if let Argument::Value(value, _) = &argument
                && value.ty.is_known_to_differ(&param.ty)
            {
                let (given, wanted) = (&value.ty.name, &param.ty.name);
                errors.add(arg, format!("`{name}` takes a `{wanted}` here, and `{}` is a `{given}`; give both one type", value.name));
                return None;
            }
            args.push(argument);
        }
        Some(Call { key: index, args })
    }

    fn argument(
        &self,
        arg: &Expr,
        params: &[Rc<Value>],
        scope: &mut Scope<'_>,
        errors: &mut Errors,
    ) -> Option<Argument> {
        let ident = match arg {
            Expr::Path(path) => path.path.get_ident(),
            _ => None,
        };
        let Some(ident) =
            ident.filter(|ident| !names::plain(ident).starts_with(char::is_uppercase))
        else {
            return Some(Argument::Constant(quote::quote!(#arg)));
        };
        let name = names::plain(ident);
        if self.tag.name() == Some(&name) {
            errors.add(ident, format!("`{name}` is the hash tag, which is no argument; to repeat it, write `<{name}>` in the key's template"));
            return None;
        }
        let value = params
            .iter()
            .find(|param| param.name == name)
            .cloned()
            .or_else(|| scope.field(&name, errors));
        if value.is_none() {
            let valid: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
            errors.add(ident, unknown("parameter", &name, &valid));
        }
        Some(Argument::Value(value?, ident.span()))
    }
}
