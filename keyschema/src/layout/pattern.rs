//! Glob patterns for SCAN.

use super::{Layout, Piece};
use crate::tag::Tag;

impl Layout {
    /// A pattern that matches every key of `entry` with this tag.
    pub fn pattern(&self, entry: usize, tag: &Tag) -> String {
        let entry = &self.entries[entry];
        let push_pieces = |pattern: &mut String, pieces: &[Piece]| {
            for piece in pieces {
                match piece {
                    Piece::Literal(text) => push_escaped(pattern, text),
                    Piece::Repeat => push_escaped(pattern, tag.value(self)),
                    Piece::Value(..) => pattern.push('*'),
                }
            }
        };
        let mut pattern = String::new();
        push_escaped(&mut pattern, self.prefix());
        push_pieces(&mut pattern, entry.before);
        push_escaped(&mut pattern, tag.as_str());
        push_pieces(&mut pattern, entry.after);
        pattern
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
