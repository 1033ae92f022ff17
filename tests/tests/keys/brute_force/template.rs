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
    /// Text that matches the one of [`PATTERNS`] with this index.
    Pattern(usize),
    /// What text is in a `#[verbatim]` entry.
    Verbatim,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Literal(&'static str),
    Value(Kind),
    /// The value of the tag, once more.
    Repeat,
}

pub const WORDS: &[&str] = &["a", "a:1", "1"];

/// Each may hold a separator. In two of them, a run can take what the next one needs.
pub const PATTERNS: [&str; 4] = ["[a1:]+", "a{0,1}[a1:]{1,2}", "[a1\\-]{1,3}1+", "[a1:]{2}"];

const PAIR_PARTS: [Part; 3] = [
    Part::Value(Kind::Text),
    Part::Literal(":"),
    Part::Value(Kind::Byte),
];

impl Kind {
    pub fn is_text(self) -> bool {
        self.takes_shortest() || matches!(self, Self::Pair | Self::Pattern(_))
    }

    pub fn takes_shortest(self) -> bool {
        matches!(self, Self::Text | Self::Escaped | Self::Verbatim)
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

pub fn is_verbatim(template: &[Part]) -> bool {
    template.contains(&Part::Value(Kind::Verbatim))
}
