//! Templates as the tests describe them. Each is what follows the tag in `{id}…`.

/// The type of a placeholder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    Escaped,
    Byte,
    Signed,
    Hex,
    /// An enum that is spelled as one of [`WORDS`].
    Word,
    Ip,
    /// A composite of [`PAIR_PARTS`].
    Pair,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Literal(&'static str),
    Value(Kind),
    /// The value of the tag, once more.
    Repeat,
}

pub const WORDS: &[&str] = &["a", "a:1", "1"];

const PAIR_PARTS: [Part; 3] = [
    Part::Value(Kind::Text),
    Part::Literal(":"),
    Part::Value(Kind::Byte),
];

impl Kind {
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Escaped | Self::Pair)
    }
}

/// Replaces each composite with its parts.
pub fn flatten(template: &[Part]) -> Vec<Part> {
    let mut flat = Vec::new();
    for &part in template {
        match part {
            Part::Value(Kind::Pair) => flat.extend(PAIR_PARTS),
            _ => flat.push(part),
        }
    }
    flat
}

pub fn has_text(template: &[Part]) -> bool {
    template
        .iter()
        .any(|part| matches!(part, Part::Value(kind) if kind.is_text()))
}
