//! Names for keys and tags that give away no value.

use foldhash::HashSet;
use keyschema::Contract;
use keyschema::contract::{Entry, Schema};
use keyschema_core::{Piece, Template};

use crate::output::{printable, shown};

/// What stands for a word that may be a secret.
pub const ANY_TEXT: &[u8] = b"<text>";

const MAX_SEGMENTS: usize = 12;
const MAX_SAMPLE_BYTES: usize = 200;
const MAX_NAMESPACE_BYTES: usize = 32;
const UUID_BYTES: usize = 36;

pub struct Mask {
    show_values: bool,
    /// The words in the contract's templates, which are no secret.
    public_words: HashSet<&'static [u8]>,
}

/// A key or tag as it was read, kept only under `--show-values`.
pub type Sample = Option<Box<[u8]>>;

/// What a report may say of a hash tag.
pub struct MaskedTag {
    pub slot: u16,
    /// That of the first key with this tag, unless that key was unknown.
    schema: Option<&'static Schema>,
    text: Sample,
}

/// What stands between two separators of an unknown key.
enum Word {
    Public,
    Number,
    Uuid,
    Text,
}

impl Mask {
    pub fn new(contract: &Contract, show_values: bool) -> Self {
        let mut mask = Self {
            show_values,
            public_words: HashSet::default(),
        };

        for entry in contract.entries() {
            mask.add_public_words(entry.pieces());
            for earlier in entry.declared().was {
                mask.add_public_words(Template::flat(earlier.after));
            }
        }

        mask
    }

    pub fn is_public(&self, word: &[u8]) -> bool {
        self.public_words.contains(word)
    }

    pub fn sample(&self, bytes: &[u8]) -> Sample {
        if !self.show_values {
            return None;
        }

        // One byte more than is shown tells `show` that there was more.
        let len = bytes.len().min(MAX_SAMPLE_BYTES + 1);
        Some(bytes[..len].into())
    }

    pub fn tag(&self, text: &[u8], slot: u16, owner: Option<Entry>) -> MaskedTag {
        MaskedTag {
            slot,
            schema: owner.map(|entry| entry.schema()),
            text: self.sample(text),
        }
    }

    /// Writes the shape of an unknown key, such as `session:<uuid>:<n>`, to the empty `shape`.
    ///
    /// It keeps separators, the contract's words, and a first word that looks like a namespace.
    pub fn write_shape(&self, key: &[u8], shape: &mut Vec<u8>) {
        let mut namespace = None;
        let mut has_value = false;

        for (index, segment) in key.split_inclusive(is_separator).enumerate() {
            if index == MAX_SEGMENTS {
                shape.extend_from_slice("…".as_bytes());
                break;
            }

            let (word, separator) = split_separator(segment);
            let masked: &[u8] = match self.classify(word) {
                Word::Public => word,
                Word::Number => b"<n>",
                Word::Uuid => b"<uuid>",
                Word::Text if index == 0 && is_namespace(word, separator, key) => {
                    namespace = Some(word);
                    word
                }
                Word::Text => ANY_TEXT,
            };

            has_value |= masked != word;
            shape.extend_from_slice(masked);
            shape.extend_from_slice(separator);
        }

        // Every key of a kind has some value, so if nothing else is one, the first word is.
        if !has_value && let Some(word) = namespace {
            shape.splice(..word.len(), ANY_TEXT.iter().copied());
        }
    }

    fn classify(&self, word: &[u8]) -> Word {
        let is_uuid_byte = |byte: &u8| byte.is_ascii_hexdigit() || *byte == b'-';

        if word.is_empty() {
            Word::Public
        } else if is_number(word) {
            Word::Number
        } else if self.is_public(word) {
            Word::Public
        } else if word.len() == UUID_BYTES && word.iter().all(is_uuid_byte) {
            Word::Uuid
        } else {
            Word::Text
        }
    }

    fn add_public_words(&mut self, template: Template<'static>) {
        for piece in template.pieces() {
            let Piece::Literal(text) = piece else {
                continue;
            };
            for word in text.as_bytes().split(is_separator) {
                // A number in a template may well be someone's ID in another key.
                if !word.is_empty() && !is_number(word) {
                    self.public_words.insert(word);
                }
            }
        }
    }
}

impl MaskedTag {
    /// `{id} of User`, or `{42} of User` under `--show-values`.
    pub fn name(&self) -> String {
        let tag = match (show(&self.text), self.schema.and_then(Schema::tag_template)) {
            (Some(text), _) => format!("{{{text}}}"),
            (None, Some(template)) => printable(template),
            (None, None) => "{<text>}".to_owned(),
        };

        match self.schema {
            Some(schema) => format!("{tag} of {}", printable(schema.name())),
            None => format!("{tag} of unknown keys"),
        }
    }
}

/// The sample as text that is safe to print. A long one is cut short.
pub fn show(sample: &Sample) -> Option<String> {
    let bytes = sample.as_deref()?;

    if bytes.len() > MAX_SAMPLE_BYTES {
        Some(shown(&bytes[..MAX_SAMPLE_BYTES]) + "…")
    } else {
        Some(shown(bytes))
    }
}

pub fn is_separator(byte: &u8) -> bool {
    matches!(byte, b':' | b'/' | b'|' | b'.' | b'#' | b'{' | b'}')
}

/// A segment's word, and the separator after it, which the last of a key may lack.
fn split_separator(segment: &[u8]) -> (&[u8], &[u8]) {
    match segment.last() {
        Some(last) if is_separator(last) => segment.split_at(segment.len() - 1),
        _ => (segment, &[]),
    }
}

fn is_number(word: &[u8]) -> bool {
    word.iter().all(u8::is_ascii_digit)
}

/// Whether the first word of `key` looks like the name of a kind of key, and not like a value.
fn is_namespace(word: &[u8], separator: &[u8], key: &[u8]) -> bool {
    let is_name_byte = |byte: &u8| matches!(byte, b'a'..=b'z' | b'_' | b'-');
    let is_name = word.len() <= MAX_NAMESPACE_BYTES && word.iter().all(is_name_byte);

    // As in `ann.lee@example.com`.
    let starts_email_address = separator == b"." && key.contains(&b'@');

    is_name && !starts_email_address
}
