//! Glob patterns for SCAN.

use keyschema_core::{Layout, Piece};

use crate::tag::Tag;

/// A pattern that matches every key of `entry` with this prefix and this tag.
pub fn pattern(layout: &Layout, entry: usize, prefix: &str, tag: &Tag) -> String {
    let entry = &layout.entries[entry];
    let tag_value = tag.value(layout);

    let mut pattern = String::new();
    push_escaped(&mut pattern, prefix);
    push_pieces(&mut pattern, entry.before, tag_value);
    push_escaped(&mut pattern, tag.as_str());
    push_pieces(&mut pattern, entry.after, tag_value);
    pattern
}

fn push_pieces(pattern: &mut String, pieces: &[Piece], tag_value: &str) {
    for piece in pieces {
        match piece {
            Piece::Literal(text) => push_escaped(pattern, text),
            Piece::TagValue => push_escaped(pattern, tag_value),
            Piece::Value(..) => pattern.push('*'),
        }
    }
}

fn push_escaped(pattern: &mut String, text: &str) {
    for character in text.chars() {
        if matches!(character, '*' | '?' | '[' | ']' | '\\') {
            pattern.push('\\');
        }
        pattern.push(character);
    }
}
