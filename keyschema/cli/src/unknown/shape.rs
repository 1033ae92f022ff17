//! The shape of a key that matches no entry, such as `session:<uuid>:<n>`.

use crate::mask::{Mask, is_number, is_separator};

/// What stands for a word that varies, or may be a secret.
pub const ANY_TEXT: &[u8] = b"<text>";

pub const MAX_WORDS: usize = 12;

/// A longer word is taken for a value.
const MAX_WORD_BYTES: usize = 64;

/// Fewer hexadecimal digits than this could be a word, such as `facade`.
const MIN_HEX_DIGITS: usize = 12;

const UUID_GROUPS: [usize; 5] = [8, 4, 4, 4, 12];
const UUID_BYTES: usize = 36;

pub fn shape_of(key: &[u8], mask: &Mask) -> Box<[u8]> {
    let mut shape = Vec::new();
    write_shape(key, mask, &mut shape);
    shape.into()
}

/// Appends the shape of `key`. It has the key's own words only where the mask allows that.
pub fn write_shape(key: &[u8], mask: &Mask, shape: &mut Vec<u8>) {
    for (index, (word, separator)) in words(key).enumerate() {
        if index == MAX_WORDS {
            shape.extend_from_slice("…".as_bytes());
            return;
        }

        if let Some(placeholder) = placeholder(word) {
            shape.extend_from_slice(placeholder);
        } else if word.is_empty() || mask.is_public(word) {
            shape.extend_from_slice(word);
        } else if mask.show_values && word.len() <= MAX_WORD_BYTES {
            write_compound(word, shape);
        } else {
            shape.extend_from_slice(ANY_TEXT);
        }
        shape.extend_from_slice(separator);
    }
}

/// Appends a shape with all its words taken for values.
pub fn write_outline(shape: &[u8], outline: &mut Vec<u8>) {
    for (word, separator) in words(shape) {
        outline.extend_from_slice(if word.is_empty() { word } else { ANY_TEXT });
        outline.extend_from_slice(separator);
    }
}

/// Each word with the separator after it, which the last may lack.
pub fn words(text: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let segments = text.split_inclusive(is_separator);

    segments.map(|segment| match segment.last() {
        Some(last) if is_separator(last) => segment.split_at(segment.len() - 1),
        _ => (segment, &[][..]),
    })
}

/// A word such as `task-meta-<uuid>` or `shard_7` has values of its own.
fn write_compound(word: &[u8], shape: &mut Vec<u8>) {
    let mut rest = word;

    while !rest.is_empty() {
        let len = match rest.get(..UUID_BYTES) {
            Some(start) if is_uuid(start) => UUID_BYTES,
            _ => rest
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric())
                .count(),
        };
        let (part, after) = rest.split_at(len.max(1));

        shape.extend_from_slice(placeholder(part).unwrap_or(part));
        rest = after;
    }
}

/// For a word that is surely a value.
fn placeholder(word: &[u8]) -> Option<&'static [u8]> {
    if word.is_empty() {
        None
    } else if is_number(word) {
        Some(b"<n>")
    } else if is_uuid(word) {
        Some(b"<uuid>")
    } else if word.len() >= MIN_HEX_DIGITS && is_hex(word) {
        Some(b"<hex>")
    } else {
        None
    }
}

fn is_uuid(word: &[u8]) -> bool {
    let groups = || word.split(|&byte| byte == b'-');
    word.len() == UUID_BYTES && groups().map(<[u8]>::len).eq(UUID_GROUPS) && groups().all(is_hex)
}

fn is_hex(word: &[u8]) -> bool {
    word.iter().all(u8::is_ascii_hexdigit)
}
