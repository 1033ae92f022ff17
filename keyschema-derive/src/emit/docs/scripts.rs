//! The docs of scripts.

use keyschema_core::markdown::{code_list, row, rustdoc, table_head};

use super::phrases::{described, link, summary};
use crate::emit::context::Context;
use crate::model::{Checking, Schema, Script};

const NOT_PORTABLE: &str =
    "It builds keys, so it is not portable to servers that insist on declared keys.";

pub(in crate::emit) fn script(cx: &Context<'_>, script: &Script) -> String {
    let facts = format!(
        "Prepares a call of a Lua script. KEYS: {}. ARGV: {}. {}",
        keys(script, cx.schema),
        args(script, cx.schema),
        checks(script),
    );
    described(&script.accessor, &facts)
}

pub(super) fn script_table(schema: &Schema<'_>) -> String {
    let mut table = table_head(&["Script", "KEYS", "ARGV", "Checks", "Description"]);

    for script in &schema.scripts {
        table += &row(&[
            link(&script.accessor),
            keys(script, schema),
            args(script, schema),
            checks(script),
            summary(&script.accessor),
        ]);
    }
    table
}

fn keys(script: &Script, schema: &Schema<'_>) -> String {
    list_or_none(&script.written_keys(&schema.keys))
}

fn args(script: &Script, schema: &Schema<'_>) -> String {
    list_or_none(&script.written_args(&schema.keys, &schema.tag))
}

fn list_or_none(items: &[String]) -> String {
    if items.is_empty() {
        "none".to_owned()
    } else {
        code_list(items)
    }
}

fn checks(script: &Script) -> String {
    let checking = match &script.checking {
        Checking::Full => "Checked.".to_owned(),
        Checking::Partial => {
            "Only partly checked: some command, key or type could not be followed.".to_owned()
        }
        Checking::Off(reason) => format!("Unchecked. Reason: {}", rustdoc(reason)),
    };

    match &script.derives_keys {
        Some(reason) => format!("{checking} {NOT_PORTABLE} Reason: {}", rustdoc(reason)),
        None if script.is_portable() => checking,
        None => format!("{checking} {NOT_PORTABLE}"),
    }
}
