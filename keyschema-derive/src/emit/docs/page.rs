//! The page of the handle, which shows the whole layout.

use keyschema_core::markdown::{code, code_list, row, rustdoc, table_head};

use super::phrases::{example, link, summary, type_of, verbatim_note};
use crate::emit::context::Context;
use crate::model::Schema;
use crate::names;
use crate::syntax::options::PrefixSource;

pub(in crate::emit) fn handle_page(cx: &Context<'_>) -> String {
    let schema = cx.schema;
    let name = &cx.name;

    let mut page = format!("The Redis keys of [`{name}`](struct@{name}), from [`{name}::keys`].");
    page += "\n\n# Hash tag\n\n";
    page += &hash_tag(schema);

    match &schema.prefix {
        Some(PrefixSource::Function(function)) => {
            let function = code(&names::source(function));
            page += &format!("\n\nEvery key starts with the prefix from {function}.");
        }
        Some(PrefixSource::Argument) => {
            page += "\n\nEvery key starts with the prefix that the handle was made with."
        }
        None => {}
    }

    page += "\n\n# Keys\n\n";
    page += &key_table(schema);

    let mut retired = Vec::new();
    for name in schema.all_retired() {
        retired.push(name.text.clone());
    }
    if !retired.is_empty() {
        page += &format!(
            "\nRetired names, whose keys are abandoned: {}.\n",
            code_list(&retired)
        );
    }

    if !schema.groups.is_empty() {
        page += "\n# Groups\n\n";
        page += &group_table(schema);
    }

    #[cfg(feature = "lua")]
    if !schema.scripts.is_empty() {
        page += "\n# Scripts\n\n";
        page += &super::scripts::script_table(schema);
    }
    page
}

fn hash_tag(schema: &Schema<'_>) -> String {
    let tag = &schema.tag;
    if tag.is_untagged() {
        return "None. Each key stands alone, in a slot of its own.".to_owned();
    }

    let written = code(&tag.written());
    let reason = rustdoc(tag.reason.as_deref().unwrap_or_default());
    let Some(id) = &tag.field else {
        return format!(
            "{written}, a constant, so all these keys share one slot. Reason: {reason}"
        );
    };

    let field = code(&format!("{}: {}", id.name, id.ty.name));
    let mut text = format!(
        "{written}, from the field {field}. All keys with one value of it share a cluster slot."
    );
    if tag.reason.is_some() {
        text += &format!(" It is declared stable. Reason: {reason}");
    }
    text
}

fn key_table(schema: &Schema<'_>) -> String {
    let mut table = table_head(&["Key", "Template<br>Example", "Type", "TTL", "Description"]);

    for key in &schema.keys {
        let template = code(&key.current.text);
        let example = code(&example(key.template(&schema.tag)));
        let ttl = match &key.ttl {
            Some(ttl) => &ttl.text,
            None => "",
        };

        table += &row(&[
            link(&key.accessor),
            format!("{template}<br>{example}"),
            type_of(key).unwrap_or_default(),
            ttl.to_owned(),
            summary(&key.accessor) + &verbatim_note(key),
        ]);
    }
    table
}

fn group_table(schema: &Schema<'_>) -> String {
    let mut table = table_head(&["Group", "Keys", "Description"]);

    for group in &schema.groups {
        let members = code_list(group.written_calls(&schema.keys));
        table += &row(&[link(&group.accessor), members, summary(&group.accessor)]);
    }
    table
}
