//! A script's KEYS and ARGV, resolved, and its source, checked.

use std::path::PathBuf;
use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, GenericArgument, LitStr, PathArguments, Type};

use super::group::{Others, inputs};
use super::{Accessor, Call, Piece, Scope, Value, push_unique};
use crate::errors::{Errors, unknown};
use crate::syntax::Param;
use crate::syntax::scripts::{self, ArgItem, KeyItem, Source};
use crate::value_type::{Class, ValueType, peel};
use crate::{lua, names};

const MAX_SOURCE_BYTES: u64 = 4 << 20;

pub(crate) struct Script {
    pub(crate) accessor: Accessor,
    pub(crate) reply: TokenStream,
    pub(crate) keys: Vec<ScriptKey>,
    pub(crate) args: Vec<ScriptArg>,
    pub(crate) source: String,
    /// For the compiler to watch.
    pub(crate) file: Option<PathBuf>,
    pub(crate) checking: Checking,
}

pub(crate) enum ScriptKey {
    Entry(Call),
    Passed(Rc<Value>),
    More(Rc<Value>),
}

pub(crate) enum ScriptArg {
    Plain(Rc<Value>),
    Slice(Rc<Value>),
    /// A value that also stands in keys, spelled as it is there.
    Part(Rc<Value>),
    TagValue,
    Prefix(usize),
}

pub(crate) enum Checking {
    Full,
    Partial,
    Off(String),
}

/// What a parameter is for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Key,
    Keys,
    Part,
    Plain,
    Slice,
}

struct Resolver<'a, 's> {
    syntax: &'a scripts::Script,
    others: &'a Others<'a>,
    scope: &'a mut Scope<'s>,
    errors: &'a mut Errors,
    params: Vec<Rc<Value>>,
    roles: Vec<Role>,
}

impl Script {
    pub(super) fn new(
        syntax: &scripts::Script,
        others: &Others<'_>,
        krate: &TokenStream,
        scope: &mut Scope<'_>,
        errors: &mut Errors,
    ) -> Self {
        let errors_before = errors.count();
        let roles: Vec<Role> = syntax
            .params
            .iter()
            .map(|param| role(param, syntax))
            .collect();
        let params = scope
            .params(&syntax.params, others.tag, errors)
            .into_iter()
            .zip(&syntax.params)
            .zip(&roles);
        let params = params
            .map(|((value, param), role)| with_signature(value, &param.ty, *role, krate))
            .collect();
        let mut resolver = Resolver {
            syntax,
            others,
            scope,
            errors,
            params,
            roles,
        };
        let (keys, args) = (resolver.keys(), resolver.args());
        if resolver.errors.count() == errors_before && !syntax.is_damaged {
            resolver.check_use(&keys, &args);
        }
        let params = resolver.params;

        let calls = keys.iter().filter_map(ScriptKey::call);
        let used = calls
            .flat_map(Call::values)
            .chain(args.iter().filter_map(ScriptArg::value));
        let mut script = Self {
            accessor: Accessor::new(
                &syntax.name,
                &syntax.description,
                inputs(used, syntax.params.iter().zip(&params), errors),
            ),
            reply: syntax
                .reply
                .as_ref()
                .map_or_else(|| quote!(()), ToTokens::to_token_stream),
            keys,
            args,
            source: String::new(),
            file: None,
            checking: syntax
                .unchecked
                .clone()
                .map_or(Checking::Full, Checking::Off),
        };
        let is_sound = errors.count() == errors_before && !syntax.is_damaged;
        match &syntax.source {
            Some(source) => script.load(source, is_sound, others, errors),
            None if syntax.is_damaged => {}
            None => errors.add(
                &syntax.name,
                "this script has no source; add `lua = \"..\"` or `file = \"path\"`",
            ),
        }
        script
    }

    fn load(&mut self, source: &Source, is_sound: bool, others: &Others<'_>, errors: &mut Errors) {
        let (literal, text) = match source {
            Source::Inline(literal) => (literal, literal.value()),
            Source::File(literal) => {
                let Some((path, text)) = errors.keep(read(literal)) else {
                    return;
                };
                self.file = Some(path);
                (literal, text)
            }
        };
        // A checkout with other line ends must give the same SHA.
        self.source = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let declared =
            (is_sound && matches!(self.checking, Checking::Full)).then(|| self.declared(others));
        let report = lua::check(&self.source, declared.as_ref());
        report
            .errors
            .iter()
            .for_each(|error| errors.add(literal, error));
        if report.is_partial {
            self.checking = Checking::Partial;
        }
    }

    fn declared(&self, others: &Others<'_>) -> lua::Declared {
        let mut declared = lua::Declared::default();
        for key in &self.keys {
            let (name, redis_type) = match key {
                ScriptKey::Entry(call) => (
                    &others.keys[call.key].accessor.name,
                    others.keys[call.key].redis_type,
                ),
                ScriptKey::Passed(value) => (&value.name, None),
                ScriptKey::More(_) => {
                    declared.has_more_keys = true;
                    continue;
                }
            };
            declared.keys.push(lua::DeclaredKey {
                name: name.clone(),
                redis_type,
            });
        }
        for arg in &self.args {
            match arg {
                ScriptArg::Slice(_) => declared.has_more_args = true,
                _ => declared.args.push(matches!(arg, ScriptArg::Prefix(_))),
            }
        }
        declared
    }

    /// Whether it touches only keys that it declares, as some servers insist.
    pub(crate) fn is_portable(&self) -> bool {
        !self
            .args
            .iter()
            .any(|arg| matches!(arg, ScriptArg::Prefix(_)))
    }
}

impl ScriptKey {
    pub(crate) fn call(&self) -> Option<&Call> {
        match self {
            Self::Entry(call) => Some(call),
            _ => None,
        }
    }

    pub(crate) fn passed(&self) -> Option<&Rc<Value>> {
        match self {
            Self::Passed(value) | Self::More(value) => Some(value),
            Self::Entry(_) => None,
        }
    }
}

impl ScriptArg {
    pub(crate) fn value(&self) -> Option<&Rc<Value>> {
        match self {
            Self::Plain(value) | Self::Slice(value) | Self::Part(value) => Some(value),
            Self::TagValue | Self::Prefix(_) => None,
        }
    }
}

impl Resolver<'_, '_> {
    fn param(&self, name: &Ident) -> Option<(Rc<Value>, Role)> {
        let index = self
            .params
            .iter()
            .position(|param| param.name == names::plain(name))?;
        Some((Rc::clone(&self.params[index]), self.roles[index]))
    }

    fn keys(&mut self) -> Vec<ScriptKey> {
        let items = self.syntax.keys.as_deref().unwrap_or_default();
        let name = &self.syntax.name;
        if items.is_empty() && !self.syntax.is_damaged {
            self.errors.add(name, "this script has no keys, so with empty KEYS Redis Cluster would run it on any node; list what it touches in `keys = [..]`");
        } else if self.others.tag.is_untagged() && !matches!(items, [KeyItem::One(_)] | []) {
            self.errors.add(name, "`untagged` keys have no hash tag and are on different nodes, so a script takes only one; give the struct a `#[hash_tag]` field");
        }
        let mut keys = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let name = match item {
                KeyItem::One(member) => &member.name,
                KeyItem::More(name) => name,
            };
            let is_entry = self
                .others
                .keys
                .iter()
                .any(|key| key.accessor.name == names::plain(name));
            let mistake = match (item, self.param(name)) {
                (KeyItem::One(member), Some((value, Role::Key))) if member.args.is_empty() => {
                    keys.push(ScriptKey::Passed(value));
                    continue;
                }
                (KeyItem::More(_), Some((value, Role::Keys))) if index + 1 == items.len() => {
                    keys.push(ScriptKey::More(value));
                    continue;
                }
                (KeyItem::One(member), param) if is_entry || param.is_none() => {
                    keys.extend(
                        self.others
                            .call(member, &self.params, self.scope, self.errors)
                            .map(ScriptKey::Entry),
                    );
                    continue;
                }
                (_, Some((_, Role::Keys))) => {
                    format!("a list of keys goes last in `keys`, as `..{name}`")
                }
                (KeyItem::More(_), _) => format!("`..{name}` needs a parameter `{name}: &[Key]`"),
                _ => format!(
                    "`{name}` is a plain value, which in KEYS would give CROSSSLOT; declare it as `&Key`, or leave it to ARGV"
                ),
            };
            self.errors.add(name, mistake);
        }
        keys
    }

    fn args(&mut self) -> Vec<ScriptArg> {
        let defaults = self
            .syntax
            .params
            .iter()
            .zip(&self.roles)
            .filter(|(_, role)| matches!(role, Role::Plain | Role::Slice));
        let defaults: Vec<_> = defaults
            .map(|(param, _)| ArgItem::Value(param.name.clone()))
            .collect();
        let items = self.syntax.args.as_ref().unwrap_or(&defaults);
        let mut args = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let (name, arg) = match item {
                ArgItem::Value(name) => (name, self.arg(name, index + 1 == items.len())),
                ArgItem::Prefix(name) => (name, self.prefix(name)),
            };
            args.extend(arg.map_err(|mistake| self.errors.add(name, mistake)));
        }
        args
    }

    fn arg(&mut self, ident: &Ident, is_last: bool) -> Result<ScriptArg, String> {
        let name = names::plain(ident);
        let key_in_argv = || {
            format!(
                "`{name}` is a key, and Redis Cluster does not see keys in ARGV; move it to `keys`, and read it from KEYS"
            )
        };
        match self.param(ident) {
            Some((_, Role::Key | Role::Keys)) => Err(key_in_argv()),
            Some((value, Role::Part)) => Ok(ScriptArg::Part(value)),
            Some((value, Role::Plain)) => Ok(ScriptArg::Plain(value)),
            Some((value, Role::Slice)) if is_last => Ok(ScriptArg::Slice(value)),
            Some((_, Role::Slice)) => Err(format!(
                "the slice `{name}` would shift whatever follows it in ARGV; put it last"
            )),
            None if self.others.tag.name() == Some(&name) => Ok(ScriptArg::TagValue),
            None => self
                .scope
                .field(&name, self.errors)
                .map(ScriptArg::Part)
                .ok_or_else(|| {
                    if self.others.keys.iter().any(|key| key.accessor.name == name) {
                        return key_in_argv();
                    }
                    unknown(
                        "parameter",
                        &name,
                        &self
                            .params
                            .iter()
                            .map(|param| param.name.as_str())
                            .collect::<Vec<_>>(),
                    )
                }),
        }
    }

    fn prefix(&self, ident: &Ident) -> Result<ScriptArg, String> {
        let (name, keys) = (names::plain(ident), self.others.keys);
        let valid: Vec<&str> = keys.iter().map(|key| key.accessor.name.as_str()).collect();
        let index = valid
            .iter()
            .position(|valid| *valid == name)
            .ok_or_else(|| unknown("entry", &name, &valid))?;
        let template = &keys[index].template;
        let lacks_tag = self.others.tag.is_untagged()
            || template
                .before
                .iter()
                .any(|piece| matches!(piece, Piece::Value(_)));
        let has_params = keys[index].accessor.params().next().is_some();
        match template
            .values()
            .next()
            .map(Rc::as_ref)
            .filter(|_| has_params)
        {
            _ if !keys[index].is_sound => Ok(ScriptArg::Prefix(index)),
            None => Err(format!(
                "`{name}` has no parameter, so its whole key is known; move it to `keys`"
            )),
            Some(_) if lacks_tag => Err(format!(
                "the text of `{name}` before its first parameter has no hash tag, so keys built from it could be on any node; pass whole keys in `keys`"
            )),
            Some(Value {
                field: Some(_),
                name: field,
                ..
            }) => Err(format!(
                "`{name}` has the field `{field}` before its first parameter, and a prefix holds no value but the tag; pass whole keys in `keys`, or make `{field}` a parameter and append it in the script"
            )),
            Some(_) => Ok(ScriptArg::Prefix(index)),
        }
    }

    fn check_use(&mut self, keys: &[ScriptKey], args: &[ScriptArg]) {
        let mut used = Vec::new();
        let of_keys = keys
            .iter()
            .filter_map(ScriptKey::call)
            .flat_map(Call::values)
            .chain(keys.iter().filter_map(ScriptKey::passed));
        of_keys
            .chain(args.iter().filter_map(ScriptArg::value))
            .for_each(|value| push_unique(&mut used, value));
        for ((param, value), role) in self.syntax.params.iter().zip(&self.params).zip(&self.roles) {
            let name = &value.name;
            let message = match role {
                _ if used.iter().any(|used| Rc::ptr_eq(used, value)) => continue,
                Role::Key => format!(
                    "`{name}` is a key, and Redis Cluster sees only those in KEYS, not in ARGV; add `{name}` to `keys`"
                ),
                Role::Keys => format!(
                    "`{name}` holds keys, and Redis Cluster sees only those in KEYS, not in ARGV; add `..{name}` to `keys`"
                ),
                // An entry that could not be resolved has been reported.
                Role::Part => continue,
                Role::Plain | Role::Slice => {
                    format!("the parameter `{name}` is never sent; add it to `args`, or remove it")
                }
            };
            self.errors.add(&param.name, message);
        }
    }
}

fn role(param: &Param, script: &scripts::Script) -> Role {
    let is_argument = |arg: &Expr| matches!(arg, Expr::Path(path) if path.path.get_ident().is_some_and(|name| names::plain(name) == names::plain(&param.name)));
    let is_part =
        script.keys.iter().flatten().any(
            |item| matches!(item, KeyItem::One(member) if member.args.iter().any(is_argument)),
        );
    let is_named = |ty: &Type, name: &str| ValueType::new(ty, &script.name).name == name;
    match element(&param.ty) {
        _ if is_part => Role::Part,
        Some(element) if is_named(element, "Key") => Role::Keys,
        Some(element) if !is_named(element, "u8") => Role::Slice,
        None if is_named(&param.ty, "Key") => Role::Key,
        _ => Role::Plain,
    }
}

/// The `T` of `&[T]`, `[T; N]` or `Vec<T>`.
fn element(ty: &Type) -> Option<&Type> {
    match peel(ty).0 {
        Type::Slice(slice) => Some(&slice.elem),
        Type::Array(array) => Some(&array.elem),
        Type::Path(path) => {
            match &path
                .path
                .segments
                .last()
                .filter(|last| last.ident == "Vec")?
                .arguments
            {
                PathArguments::AngleBracketed(list) => {
                    list.args.iter().find_map(|argument| match argument {
                        GenericArgument::Type(element) => Some(element),
                        _ => None,
                    })
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Gives a parameter that is no part of a key the type that its method takes.
fn with_signature(mut value: Rc<Value>, ty: &Type, role: Role, krate: &TokenStream) -> Rc<Value> {
    if let Some(Value {
        signature,
        ty: ValueType { class, .. },
        ..
    }) = Rc::get_mut(&mut value)
    {
        (*signature, *class) = match (role, *class) {
            (Role::Part, _) | (Role::Plain, Class::Integer) => return value,
            // Like text, a key that is passed in can be refused.
            (Role::Key | Role::Keys, _) => (Some(quote!(#ty)), Class::Text),
            (_, Class::Text) => (Some(quote!(impl #krate::ScriptText)), Class::Invalid),
            _ => (Some(quote!(#ty)), Class::Invalid),
        };
    }
    value
}

fn read(literal: &LitStr) -> syn::Result<(PathBuf, String)> {
    let path = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default())
        .join(literal.value());
    let text = std::fs::metadata(&path).and_then(|metadata| match metadata.len() {
        _ if !metadata.is_file() => Err(std::io::Error::other("it is not a file")),
        len if len > MAX_SOURCE_BYTES => {
            Err(std::io::Error::other("it is over the limit of 4 MiB"))
        }
        _ => std::fs::read_to_string(&path),
    });
    text.map(|text| (path, text)).map_err(|error| {
        let message = format!("cannot read {:?}: {error}; the path is relative to the crate's Cargo.toml, and the file must be UTF-8", literal.value());
        syn::Error::new(literal.span(), message)
    })
}
