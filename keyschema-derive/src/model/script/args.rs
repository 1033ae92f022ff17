//! What goes in a script's ARGV.

use std::rc::Rc;

use keyschema_core::values;

use super::params::{Role, ScriptParam, ScriptParams};
use crate::errors::Errors;
use crate::model::call::Lookup;
use crate::model::hash_tag::HashTag;
use crate::model::key::Key;
use crate::model::value::{Value, ValueList};
use crate::names;
use crate::suggest::unknown;
use crate::syntax::scripts::{ArgItem, Declaration};
use crate::value_type::Class;

pub(crate) enum ScriptArg {
    /// A `ScriptArgument`.
    Plain(Rc<Value>),
    /// Any number of them, which come last.
    Slice(Rc<Value>),
    /// A value that is spelled as it is in keys.
    Part(Rc<Value>),
    /// The tag's field.
    TagValue,
    /// The text of the key at this position, up to its first parameter.
    Prefix(usize),
}

impl ScriptArg {
    /// Adds the field or parameter that it reads.
    pub(super) fn add_value_to(&self, values: &mut ValueList) {
        match self {
            Self::Plain(value) | Self::Slice(value) | Self::Part(value) => values.add(value),
            Self::TagValue | Self::Prefix(_) => {}
        }
    }

    /// As it is declared.
    pub(super) fn written(&self, keys: &[Key], tag: &HashTag) -> String {
        match self {
            Self::Plain(value) | Self::Part(value) => value.name.clone(),
            Self::Slice(value) => format!("..{}", value.name),
            Self::TagValue => tag.name().unwrap_or_default().to_owned(),
            Self::Prefix(key) => format!("prefix({})", keys[*key].accessor.name),
        }
    }
}

pub(super) fn resolve(
    declaration: &Declaration,
    params: &ScriptParams<'_>,
    lookup: &mut Lookup<'_, '_>,
    errors: &mut Errors,
) -> Vec<ScriptArg> {
    let default_items = default_items(params);
    let items = declaration.args.as_ref().unwrap_or(&default_items);

    let mut args = Vec::new();
    for (position, item) in items.iter().enumerate() {
        let (ArgItem::Value(ident) | ArgItem::Prefix(ident)) = item;
        let name = names::plain(ident);

        let arg = match item {
            ArgItem::Value(_) => value(&name, params, lookup, errors),
            ArgItem::Prefix(_) => prefix(&name, lookup),
        };

        let is_last = position + 1 == items.len();
        match arg {
            Ok(ScriptArg::Slice(_)) if !is_last => {
                let message = format!(
                    "the slice `{name}` would shift whatever follows it in ARGV; put it last"
                );
                errors.add(ident, &message);
            }
            Ok(arg) => args.push(arg),
            Err(mistake) => errors.add(ident, &mistake),
        }
    }
    args
}

/// Without `args = [..]`, ARGV is the parameters that KEYS does not use.
fn default_items(params: &ScriptParams<'_>) -> Vec<ArgItem> {
    let mut items = Vec::new();
    for param in &params.list {
        if let Role::Plain | Role::Slice = param.role {
            items.push(ArgItem::Value(param.ident.clone()));
        }
    }
    items
}

fn value(
    name: &str,
    params: &ScriptParams<'_>,
    lookup: &mut Lookup<'_, '_>,
    errors: &mut Errors,
) -> Result<ScriptArg, String> {
    if let Some(param) = params.named(name) {
        return param_value(param);
    }
    if lookup.tag.name() == Some(name) {
        return Ok(ScriptArg::TagValue);
    }
    if let Some(field) = lookup.scope.field(name, errors) {
        return Ok(ScriptArg::Part(field));
    }

    match lookup.key(name) {
        Some(_) => Err(key_in_argv(name)),
        None => Err(unknown("parameter", name, &params.values.names())),
    }
}

fn param_value(param: &ScriptParam<'_>) -> Result<ScriptArg, String> {
    let value = Rc::clone(&param.value);

    match param.role {
        Role::Key | Role::Keys => Err(key_in_argv(&value.name)),
        Role::Part => Ok(ScriptArg::Part(value)),
        Role::Plain if value.ty.class == Class::Integer => Ok(ScriptArg::Part(value)),
        Role::Plain => Ok(ScriptArg::Plain(value)),
        Role::Slice => Ok(ScriptArg::Slice(value)),
    }
}

fn key_in_argv(name: &str) -> String {
    format!(
        "`{name}` is a key, and Redis Cluster does not see keys in ARGV; move it to `keys`, and \
         read it from KEYS"
    )
}

fn prefix(name: &str, lookup: &Lookup<'_, '_>) -> Result<ScriptArg, String> {
    let Some(key) = lookup.key(name) else {
        return Err(lookup.unknown_key(name));
    };

    if key.is_sound {
        check_prefix(key, lookup.tag)?;
    }
    Ok(ScriptArg::Prefix(key.index))
}

/// A prefix ends at the first parameter, and must hold the tag and no other value.
fn check_prefix(key: &Key, tag: &HashTag) -> Result<(), String> {
    let name = &key.accessor.name;

    let has_params = !key.accessor.params.is_empty();
    let first = match key.current.values.first() {
        Some(first) if has_params => first,
        _ => {
            return Err(format!(
                "`{name}` has no parameter, so its whole key is known; move it to `keys`"
            ));
        }
    };

    let has_value_before_tag = values(&key.current.before).next().is_some();
    if tag.is_untagged() || has_value_before_tag {
        return Err(format!(
            "the text of `{name}` before its first parameter has no hash tag, so keys built from \
             it could be on any node; pass whole keys in `keys`"
        ));
    }

    if first.field.is_some() {
        let field = &first.name;
        return Err(format!(
            "`{name}` has the field `{field}` before its first parameter, and a prefix holds no \
             value but the tag; pass whole keys in `keys`, or make `{field}` a parameter and \
             append it in the script"
        ));
    }
    Ok(())
}
