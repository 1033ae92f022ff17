//! The docs of each generated method, and of the parsed enum.

use keyschema_core::markdown::{code, code_list, earlier_name};

use super::phrases::{described, example, link, type_of, verbatim_note};
use crate::emit::context::Context;
use crate::emit::returns::Fails;
use crate::model::{Group, Key, ValueList};

pub(in crate::emit) const PARSE_KEY: &str = "\
    Reads a stored key, as text or bytes, back into its entry and values.\n\n\
    Gives `None` unless an accessor of this type could have built it.";

pub(in crate::emit) fn constructor(cx: &Context<'_>) -> String {
    let source = match cx.schema.tag.name() {
        Some(id) => format!(", from `{id}` alone"),
        None => String::new(),
    };

    let handle = &cx.handle;
    format!("The Redis keys of this type{source}. [`{handle}`] shows their layout.")
}

pub(in crate::emit) fn key(cx: &Context<'_>, key: &Key) -> String {
    let mut facts = format!("The key {}", code(&key.current.text));

    let example = example(key.template(&cx.schema.tag));
    if example != key.current.text {
        facts += &format!(", such as {}", code(&example));
    }
    facts += ".";

    if let Some(written) = type_of(key) {
        facts += &format!(" Type: {written}.");
    }
    if let Some(ttl) = &key.ttl {
        facts += &format!(" TTL: {}.", ttl.text);
    }
    if !key.was.is_empty() {
        facts += &format!(" Earlier names: {}.", earlier_names(key));
    }
    facts += &verbatim_note(key);
    described(&key.accessor, &facts)
}

pub(in crate::emit) fn group(cx: &Context<'_>, group: &Group) -> String {
    let mut templates = Vec::new();
    for call in &group.calls {
        templates.push(cx.schema.keys[call.key].current.text.clone());
    }

    let facts = format!("The keys {}, which share a slot.", code_list(&templates));
    described(&group.accessor, &facts)
}

pub(in crate::emit) fn pattern(cx: &Context<'_>, key: &Key) -> String {
    format!(
        "A SCAN pattern for every {} of this entity, with `*` for each parameter.\n\n\
         A `*` matches separators too, so it can match other entries, or a field with a longer \
         value. Read each hit with [`{}::parse_key`], and compare its entry and its fields.",
        code(&key.current.text),
        cx.name,
    )
}

pub(in crate::emit) fn old_names(key: &Key) -> String {
    let link = link(&key.accessor);
    format!("The earlier names of {link}: {}.", earlier_names(key))
}

pub(in crate::emit) fn parsed_enum(cx: &Context<'_>) -> String {
    let name = &cx.name;
    format!("A key that [`{name}::parse_key`] has read back, with its values.")
}

/// Adds whether to write `?`, where the signature may not be plain.
pub(in crate::emit) fn with_result_note(docs: &str, fails: &Fails) -> String {
    let Fails::IfText(_) = fails else {
        return docs.to_owned();
    };

    let note = match fails.by_name() {
        Fails::Never => "It takes no text, so it returns no `Result`.".to_owned(),
        Fails::Sometimes => "It takes text, so it returns a `Result`.".to_owned(),
        Fails::IfText(values) => format!(
            "It returns a `Result` if {} holds text: write `?` if the signature shows \
             `[Error; 1]`, and not if it shows `[Error; 0]`.",
            type_names(&values),
        ),
    };
    format!("{docs}\n\n{note}")
}

fn type_names(values: &ValueList) -> String {
    let mut names = Vec::new();
    for value in values {
        names.push(code(&value.ty.name));
    }
    names.join(" or ")
}

fn earlier_names(key: &Key) -> String {
    let mut names = Vec::new();
    for earlier in &key.was {
        names.push(earlier_name(
            &earlier.text,
            earlier.is_unprefixed,
            earlier.is_unescaped,
        ));
    }
    names.join(", ")
}
