//! The static description of a struct's keys, and what can be worked out from it.
//!
//! The derive emits one of these for each struct. The command-line tool builds the same from JSON.

mod guard;
pub(crate) mod overlap;
mod pattern;
pub(crate) mod read;
mod shape;
mod spelling;

pub use self::guard::ambiguous_format;
pub use self::read::split;
pub use self::shape::{Integer, Shape};
use crate::Prefix;

/// The most values that a tag, or the rest of a key, may hold; a composite counts each field.
pub const MAX_VALUES: usize = 16;

/// The keys of one struct.
#[derive(Debug)]
pub struct Layout {
    /// What stands between the braces; empty if the keys have none.
    pub tag: &'static [Piece],
    pub prefix: Option<fn() -> &'static Prefix>,
    pub entries: &'static [Entry],
}

/// One template.
#[derive(Debug)]
pub struct Entry {
    /// As it was declared.
    pub template: &'static str,
    /// What stands before the opening brace.
    pub before: &'static [Piece],
    /// What stands after the closing brace, or the whole of a key without a tag.
    pub after: &'static [Piece],
    pub ttl_ms: Option<u64>,
    /// The other entries whose literal text does not rule out a common key.
    pub rivals: &'static [usize],
    /// Earlier names. They need not be well formed, so each is all in `after`, braces included.
    pub was: &'static [Entry],
}

/// A stretch of a template.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece {
    /// Never empty.
    Literal(&'static str),
    Value(&'static str, &'static Shape),
    /// The tag's value once more.
    Repeat,
}

impl Layout {
    #[inline]
    pub fn prefix(&self) -> &'static str {
        self.prefix.map_or("", |prefix| prefix().as_str())
    }

    /// The tag's value, given the whole text between the braces.
    #[inline]
    pub(crate) fn tag_value<'k>(&self, tag: &'k str) -> Option<&'k str> {
        read::strip_literals(self.tag, tag).map(|(_, value)| value)
    }
}

impl Entry {
    /// Everything outside the tag, from the left.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = &'static Piece> + use<> {
        self.before.iter().chain(self.after)
    }

    pub(crate) const fn has_text(&self) -> bool {
        has_text(self.before) || has_text(self.after)
    }

    /// Of the entries that fit a key, the one with the highest rank owns it.
    pub(crate) fn rank(&self) -> usize {
        if self.has_text() {
            literal_len(self.before) + literal_len(self.after)
        } else {
            usize::MAX
        }
    }
}

pub(crate) const fn has_text(mut pieces: &[Piece]) -> bool {
    while let [piece, rest @ ..] = pieces {
        if matches!(piece, Piece::Value(_, shape) if shape.has_text()) {
            return true;
        }
        pieces = rest;
    }
    false
}

/// Counts each field of a composite.
pub const fn value_count(mut pieces: &[Piece]) -> usize {
    let mut count = 0;
    while let [piece, rest @ ..] = pieces {
        count += match piece {
            Piece::Value(_, Shape::Composite(fields)) => value_count(fields),
            Piece::Value(..) => 1,
            Piece::Literal(_) | Piece::Repeat => 0,
        };
        pieces = rest;
    }
    count
}

fn literal_len(pieces: &[Piece]) -> usize {
    let len = |piece: &Piece| match piece {
        Piece::Literal(text) => text.len(),
        Piece::Value(_, Shape::Composite(fields)) => literal_len(fields),
        Piece::Value(..) | Piece::Repeat => 0,
    };
    pieces.iter().map(len).sum()
}
