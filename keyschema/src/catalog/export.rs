//! From the derive's descriptions to the JSON contract.

use keyschema_core::Layout;

use super::description::{Description, GroupDescription, ScriptDescription};
use super::vectors;
use crate::contract::json;
use crate::contract::part::from_pieces;

pub(super) fn document(schemas: &[&Description]) -> json::Document {
    json::Document {
        version: schemas
            .iter()
            .map(|schema| version(schema.layout))
            .max()
            .unwrap_or(1),
        schemas: schemas.iter().copied().map(schema).collect(),
    }
}

/// A reader of version 1 would look for an unprefixed name behind the prefix, and would copy
/// unescaped text into a key as it is.
fn version(layout: &Layout) -> u64 {
    for entry in layout.entries {
        for old in entry.was {
            if old.is_unprefixed || layout.is_unescaped(entry, old) {
                return 2;
            }
        }
    }
    1
}

fn schema(schema: &Description) -> json::Schema {
    let layout = schema.layout;
    let tag = (!layout.tag.is_empty()).then(|| json::HashTag {
        template: schema.tag.into(),
        parts: from_pieces(layout.tag),
    });

    let entries = (0..layout.entries.len()).map(|index| entry(schema, index));
    let opt_out = |(subject, reason): (&str, &str)| json::OptOut {
        subject: subject.into(),
        reason: reason.into(),
    };

    json::Schema {
        name: schema.name.into(),
        description: schema.description.into(),
        prefixed: schema.prefix.is_some(),
        tag,
        keys: entries.collect(),
        groups: schema.groups.iter().map(group).collect(),
        scripts: schema.scripts.iter().map(script).collect(),
        opt_outs: schema.all_opt_outs().into_iter().map(opt_out).collect(),
    }
}

fn entry(schema: &Description, index: usize) -> json::Entry {
    let entry = &schema.layout.entries[index];
    let was = entry.was.iter().map(|old| json::EarlierName {
        template: old.template.into(),
        parts: from_pieces(old.after),
        unprefixed: old.is_unprefixed,
    });

    json::Entry {
        name: entry.name.into(),
        description: schema.keys[index].description.into(),
        template: entry.template.into(),
        redis_type: entry.redis_type.map(|redis_type| redis_type.name().into()),
        ttl_ms: entry.ttl_ms,
        before: from_pieces(entry.before),
        after: from_pieces(entry.after),
        was: was.collect(),
        vectors: vectors::of_entry(schema.layout, index),
    }
}

fn group(group: &GroupDescription) -> json::Group {
    json::Group {
        name: group.name.into(),
        description: group.description.into(),
        keys: strings(group.keys),
    }
}

fn script(script: &ScriptDescription) -> json::Script {
    json::Script {
        name: script.name.into(),
        description: script.description.into(),
        keys: strings(script.keys),
        args: strings(script.args),
        checked: script.checked.name().into(),
        portable: script.is_portable,
    }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().copied().map(String::from).collect()
}
