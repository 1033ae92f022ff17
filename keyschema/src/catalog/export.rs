//! From the derive's descriptions to the JSON contract.

use keyschema_core::{Entry, Layout, Overlap, Piece, Template, values};

use super::description::{
    ArgumentDescription, Description, GroupDescription, ScriptDescription, ValueDescription,
};
use super::vectors;
use crate::contract::json;
use crate::contract::part::{Part, from_pieces};

pub(super) fn document(descriptions: &[&Description]) -> json::Document {
    let schemas: Vec<_> = descriptions.iter().copied().map(schema).collect();

    let is_of_version_1 = schemas.iter().all(has_only_known_parts)
        && !descriptions
            .iter()
            .any(|each| would_be_moved_wrongly(each.layout));
    json::Document {
        version: if is_of_version_1 { 1 } else { 2 },
        schemas,
    }
}

/// By a reader of version 1, which skips the retired names.
fn has_only_known_parts(schema: &json::Schema) -> bool {
    let mut parts = Vec::from_iter(schema.tag.iter().flat_map(|tag| &tag.parts));
    for entry in &schema.keys {
        parts.extend(entry.before.iter().chain(&entry.after));
        parts.extend(entry.was.iter().flat_map(|old| &old.parts));
    }
    parts.into_iter().all(Part::is_of_version_1)
}

/// A reader of version 1 would look for an unprefixed name behind the prefix, would copy unescaped
/// text into a key as it is, and would move a retired key that fits an earlier name.
fn would_be_moved_wrongly(layout: &Layout) -> bool {
    let overlaps_retired = |old: &Entry| {
        let overlap =
            |retired: &Entry| Template::flat(old.after).overlap(Template::flat(retired.after));
        layout
            .retired
            .iter()
            .any(|retired| !matches!(overlap(retired), Overlap::None))
    };

    layout.entries.iter().any(|entry| {
        let mut earlier = entry.was.iter();
        earlier.any(|old| {
            old.is_unprefixed || layout.is_unescaped(entry, old) || overlaps_retired(old)
        })
    })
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
        groups: schema
            .groups
            .iter()
            .map(|each| group(each, layout))
            .collect(),
        scripts: schema.scripts.iter().map(script).collect(),
        opt_outs: schema.all_opt_outs().into_iter().map(opt_out).collect(),
        retired: layout.retired.iter().map(earlier_name).collect(),
    }
}

fn entry(schema: &Description, index: usize) -> json::Entry {
    let entry = &schema.layout.entries[index];

    // Most are in the order of the template, which needs no saying.
    let parameters = schema.keys[index].parameters;
    let in_template = values(entry.before)
        .chain(values(entry.after))
        .map(|(name, _)| name);
    let is_reordered = !parameters.is_empty() && !in_template.eq(parameters.iter().copied());

    json::Entry {
        name: entry.name.into(),
        description: schema.keys[index].description.into(),
        template: entry.template.into(),
        redis_type: entry.redis_type.map(|redis_type| redis_type.name().into()),
        value_types: schema.keys[index].values.iter().map(value_type).collect(),
        ttl_ms: entry.ttl_ms,
        parameters: is_reordered.then(|| strings(parameters)),
        before: from_pieces(entry.before),
        after: from_pieces(entry.after),
        was: entry.was.iter().map(earlier_name).collect(),
        vectors: vectors::of_entry(schema.layout, index),
    }
}

fn value_type(value: &ValueDescription) -> json::ValueType {
    let spelling = value
        .shape
        .and_then(|shape| from_pieces(&[Piece::Value("value", shape)]).pop());

    json::ValueType {
        rust_type: value.rust_type.into(),
        format: value.format.into(),
        spelling,
    }
}

fn earlier_name(old: &Entry) -> json::EarlierName {
    json::EarlierName {
        template: old.template.into(),
        parts: from_pieces(old.after),
        unprefixed: old.is_unprefixed,
    }
}

fn group(group: &GroupDescription, layout: &Layout) -> json::Group {
    let argument = |argument: &ArgumentDescription| match argument {
        ArgumentDescription::Parameter(name) => json::Argument::Parameter((*name).into()),
        ArgumentDescription::Constant(spell) => json::Argument::Constant(spell()),
    };
    let member = |&(key, arguments): &(usize, &[ArgumentDescription])| json::Member {
        key: layout.entries[key].name.into(),
        arguments: arguments.iter().map(argument).collect(),
    };

    // Without arguments, `keys` says it all.
    let has_arguments = group
        .members
        .iter()
        .any(|(_, arguments)| !arguments.is_empty());
    let members = if has_arguments { group.members } else { &[] };

    json::Group {
        name: group.name.into(),
        description: group.description.into(),
        keys: strings(group.keys),
        parameters: strings(group.parameters),
        members: members.iter().map(member).collect(),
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
        source: script.source.into(),
    }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().copied().map(String::from).collect()
}
