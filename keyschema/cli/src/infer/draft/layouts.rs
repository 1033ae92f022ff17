//! A draft as the derive would describe it, for the catalog to check and to write.

use keyschema::Catalog;
use keyschema_core::{Layout, Piece, Template, rivals};

use super::entry::Entry;
use super::structs::Struct;

pub fn catalog(structs: &[Struct]) -> Catalog {
    let named = |each: &Struct| {
        (
            &*each.name.clone().leak(),
            &*Box::leak(Box::new(layout(each))),
        )
    };
    Catalog::from_layouts(structs.iter().map(named))
}

fn layout(declared: &Struct) -> Layout {
    let (tags, mut entries): (Vec<_>, Vec<_>) = declared.entries.iter().map(described).unzip();
    let tag = tags[0];

    let template = |entry: &keyschema_core::Entry| Template {
        prefix: "",
        before: entry.before,
        tag,
        after: entry.after,
    };
    let templates: Vec<_> = entries.iter().map(template).collect();
    for (entry, rivals) in entries.iter_mut().zip(rivals(&templates)) {
        entry.rivals = rivals.leak();
    }

    Layout {
        tag,
        entries: entries.leak(),
        retired: &[],
    }
}

/// Its tag, and the rest of it.
fn described(entry: &Entry) -> (&'static [Piece], keyschema_core::Entry) {
    let outline = &entry.outline;
    let names: Vec<&str> = entry
        .value_names
        .iter()
        .map(|name| &*name.clone().leak())
        .collect();

    let pieces = outline.leak_with(&outline.literals, &names);
    let (before, rest) = cut_at('{', pieces).unwrap_or((&[], pieces));
    let (tag, after) = cut_at('}', rest).unwrap_or((&[], rest));

    let current = keyschema_core::Entry {
        name: entry.name.clone().leak(),
        template: entry.template().leak(),
        before,
        after,
        redis_type: entry.counts.redis_type(),
        ttl_ms: entry.counts.ttl_ms(),
        ..keyschema_core::Entry::BLANK
    };
    let earlier = |literals: &Vec<String>| keyschema_core::Entry {
        template: entry.written(literals).leak(),
        before: &[],
        after: outline.leak_with(literals, &names),
        ..current
    };

    let was = Vec::from_iter(entry.was.iter().map(earlier)).leak();
    (tag, keyschema_core::Entry { was, ..current })
}

/// The pieces on both sides of a brace.
fn cut_at(brace: char, pieces: &'static [Piece]) -> Option<(&'static [Piece], &'static [Piece])> {
    let split = |(position, piece): (usize, &'static Piece)| {
        Some((position, piece.literal()?.split_once(brace)?))
    };
    let (position, (left, right)) = pieces.iter().enumerate().find_map(split)?;
    let literal = |text: &'static str| (!text.is_empty()).then_some(Piece::Literal(text));

    let before = pieces[..position].iter().copied().chain(literal(left));
    let after = literal(right)
        .into_iter()
        .chain(pieces[position + 1..].iter().copied());
    Some((Vec::from_iter(before).leak(), Vec::from_iter(after).leak()))
}
