//! Names for keys and tags that give away no value.

mod strays;

use foldhash::HashSet;
use keyschema::Contract;
use keyschema::contract::{Entry, Schema};
use keyschema_core::Piece;

pub use self::strays::Strays;
use crate::output::{printable, shown};

const MAX_SEGMENTS: usize = 12;
const MAX_SAMPLE_BYTES: usize = 200;

pub struct Mask {
    show_values: bool,
    /// What the contract itself says is no secret.
    words: HashSet<&'static [u8]>,
}

/// A key or tag as it was read, kept only under `--show-values`.
pub type Sample = Option<Box<[u8]>>;

/// A hash tag in a report.
pub struct Tag {
    pub slot: u16,
    schema: Option<&'static Schema>,
    text: Sample,
}

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b':' | b'/' | b'|' | b'.' | b'#' | b'{' | b'}')
}

impl Mask {
    pub fn new(contract: &Contract, show_values: bool) -> Self {
        let pieces = contract.entries().iter().flat_map(|entry| {
            let earlier = entry.declared().was.iter().flat_map(|old| old.after);
            entry.pieces().pieces().chain(earlier.copied())
        });
        let literals = pieces.filter_map(|piece| {
            if let Piece::Literal(text) = piece {
                Some(text)
            } else {
                None
            }
        });
        let words = literals.flat_map(|text| text.as_bytes().split(is_separator));
        Self {
            show_values,
            words: words
                .filter(|word| !word.iter().all(u8::is_ascii_digit))
                .collect(),
        }
    }

    pub fn sample(&self, bytes: &[u8]) -> Sample {
        self.show_values
            .then(|| bytes[..bytes.len().min(MAX_SAMPLE_BYTES + 1)].into())
    }

    pub fn tag(&self, text: &[u8], slot: u16, owner: Option<Entry>) -> Tag {
        Tag {
            slot,
            schema: owner.map(|entry| entry.schema()),
            text: self.sample(text),
        }
    }

    pub fn tag_name(&self, tag: &Tag) -> String {
        let schema = tag.schema;
        let template = schema.and_then(Schema::tag_template).unwrap_or("{<text>}");
        let text =
            show(&tag.text).map_or_else(|| printable(template), |text| format!("{{{text}}}"));
        format!(
            "{text} of {}",
            schema.map_or("unknown keys".to_owned(), |schema| printable(schema.name()))
        )
    }

    /// Keeps separators, the contract's words, and a first word that looks like a namespace.
    fn write_shape(&self, key: &[u8], shape: &mut Vec<u8>) {
        let (mut namespace, mut has_value) = (None, false);
        for (index, segment) in key.split_inclusive(is_separator).enumerate() {
            if index == MAX_SEGMENTS {
                shape.extend_from_slice("…".as_bytes());
                break;
            }
            let (word, separator) = segment
                .split_at(segment.len() - usize::from(segment.last().is_some_and(is_separator)));
            let is_name = || {
                word.len() <= 32
                    && word
                        .iter()
                        .all(|byte| byte.is_ascii_lowercase() || b"_-".contains(byte))
            };
            let class: &[u8] = match word {
                [] => b"",
                _ if word.iter().all(u8::is_ascii_digit) => b"<n>",
                _ if self.words.contains(word) => word,
                _ if word.len() == 36
                    && word
                        .iter()
                        .all(|byte| byte.is_ascii_hexdigit() || *byte == b'-') =>
                {
                    b"<uuid>"
                }
                _ if index == 0 && is_name() && !(separator == b"." && key.contains(&b'@')) => {
                    namespace.insert(word)
                }
                _ => b"<text>",
            };
            has_value |= class != word;
            shape.extend_from_slice(class);
            shape.extend_from_slice(separator);
        }
        // Every key of a kind has some value, so if nothing else is one, the first word is.
        if let (Some(word), false) = (namespace, has_value) {
            shape.splice(..word.len(), *b"<text>");
        }
    }
}

pub fn show(sample: &Sample) -> Option<String> {
    sample
        .as_deref()
        .map(|bytes| match bytes.split_at_checked(MAX_SAMPLE_BYTES) {
            Some((start, [_, ..])) => shown(start) + "…",
            _ => shown(bytes),
        })
}
