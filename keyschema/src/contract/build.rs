//! Builds a key from values that are given as text, by the same calls that an accessor makes.

use std::convert::identity;

use keyschema_core::bytes::has_brace;
use keyschema_core::{Layout, MAX_VALUES, Piece, Refusal, Shape, split};

use crate::error::Error;
use crate::key::Key;
use crate::prefix::Prefix;
use crate::tag::Tag;
use crate::writer::{Parts, Writer};

pub(crate) fn key(
    layout: &'static Layout,
    index: usize,
    prefix: &Prefix,
    values: &[(&str, &str)],
) -> Result<Key, Error> {
    let entry = &layout.entries[index];
    let section = |pieces, tag_value| Section {
        pieces,
        tag_value,
        values,
    };

    if layout.tag.is_empty() {
        return Tag::NONE.checked_key(layout, index, (prefix, section(entry.after, "")));
    }

    let tag_parts = ("{", (section(layout.tag, ""), "}"));
    let tag = Tag::checked(layout, entry.template, tag_parts, identity)?;

    let before = section(entry.before, tag.value(layout));
    let after = section(entry.after, tag.value(layout));
    tag.checked_key(layout, index, (prefix, (before, (&tag, after))))
}

/// A stretch of a template, with the values to put in.
struct Section<'a> {
    pieces: &'static [Piece],
    tag_value: &'a str,
    values: &'a [(&'a str, &'a str)],
}

impl Parts for Section<'_> {
    fn write(&self, writer: &mut Writer<'_>) {
        self.write_pieces(self.pieces, "", writer);
    }
}

impl Section<'_> {
    /// `path` is what stands before a name: nothing, or `id.` for the fields of `id`.
    fn write_pieces(&self, pieces: &[Piece], path: &str, writer: &mut Writer<'_>) {
        for piece in pieces {
            match piece {
                Piece::Literal(text) => writer.literal(text),
                Piece::TagValue => writer.literal(self.tag_value),
                Piece::Value(name, shape) => match (self.find(path, name), shape) {
                    (Some(text), _) => write_value(shape, text, writer),
                    (None, Shape::Composite(fields)) => {
                        self.write_pieces(fields, &format!("{path}{name}."), writer);
                    }
                    (None, _) => writer.refuse_next(Refusal::Missing),
                },
            }
        }
    }

    fn find(&self, path: &str, name: &str) -> Option<&str> {
        let is_wanted = |given: &str| given.strip_suffix(name) == Some(path);
        let (_, text) = self.values.iter().find(|(given, _)| is_wanted(given))?;
        Some(text)
    }
}

fn write_value(shape: &Shape, text: &str, writer: &mut Writer<'_>) {
    match *shape {
        Shape::Verbatim { may_hold_braces } => return writer.verbatim(text, may_hold_braces),
        Shape::Pattern(_) => return writer.matching(shape, text),
        _ => {}
    }

    // The writer has a more telling refusal for these.
    if text.is_empty() || has_brace(text) {
        return writer.text(text);
    }

    // An accessor has its types to vouch for the spelling.
    if !shape.spells(text) {
        writer.refuse_next(Refusal::Misspelled);
    }

    match (shape, split::<MAX_VALUES>(shape, text)) {
        (Shape::Composite(fields), Some(texts)) => write_fields(fields, &texts, writer),
        _ => writer.text(text),
    }
}

fn write_fields(fields: &[Piece], texts: &[&str], writer: &mut Writer<'_>) {
    let mut texts = texts.iter();
    for field in fields {
        match field {
            Piece::Literal(text) => writer.literal(text),
            Piece::Value(_, shape) => write_value(shape, texts.next().unwrap_or(&""), writer),
            Piece::TagValue => {}
        }
    }
}
