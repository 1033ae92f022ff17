//! Reads a key by trying every way to cut it, as "Reading a key" in `docs/contract.md` says.
//!
//! Against `<text>:<text>`, the text `a:b:c` has the readings `a`, `b:c` and `a:b`, `c`. The first
//! is preferred, because text takes the shortest spelling. If the layout also has `<text>:b:c`, that
//! entry owns the key, because it has more literal bytes.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::LazyLock;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::Regex;

use super::template::{Kind, PATTERNS, Part, WORDS, flatten, has_text};

/// An entry, and the spelling of each value of its flat template.
#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    pub entry: usize,
    pub values: Vec<String>,
}

/// From the lowest to the highest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    WithText { literal_bytes: usize },
    WithoutText,
}

/// Who owns the key in which `text` follows the tag. On a tie, nobody does.
pub fn owner(templates: &[Vec<Part>], tag: &str, text: &str) -> Option<Owner> {
    let mut candidates = Vec::new();
    for (entry, template) in templates.iter().enumerate() {
        let flat = flatten(template);
        let preferred = readings(&flat, tag, text).into_iter().next();
        if let Some(values) = preferred {
            candidates.push((rank(&flat), Owner { entry, values }));
        }
    }

    candidates.sort_by_key(|(rank, _)| *rank);
    let (highest, owner) = candidates.pop()?;

    let is_tie = candidates.iter().any(|(rank, _)| *rank == highest);
    if is_tie { None } else { Some(owner) }
}

/// Whether another entry has as good a claim to the key as `entry` has.
pub fn is_contested(templates: &[Vec<Part>], entry: usize, tag: &str, text: &str) -> bool {
    let own_rank = rank(&flatten(&templates[entry]));

    templates.iter().enumerate().any(|(other, template)| {
        let flat = flatten(template);
        other != entry && rank(&flat) >= own_rank && !readings(&flat, tag, text).is_empty()
    })
}

fn rank(flat: &[Part]) -> Rank {
    if !has_text(flat) {
        return Rank::WithoutText;
    }

    let mut literal_bytes = 0;
    for part in flat {
        if let Part::Literal(literal) = part {
            literal_bytes += literal.len();
        }
    }
    Rank::WithText { literal_bytes }
}

/// Every way in which `text` fits a flat template, the one that the rules prefer first.
pub fn readings(flat: &[Part], tag: &str, text: &str) -> Vec<Vec<String>> {
    match flat {
        // One reading, which has no values.
        [] if text.is_empty() => vec![Vec::new()],
        [] => Vec::new(),
        [Part::Literal(literal), rest @ ..] => readings_after_literal(literal, rest, tag, text),
        [Part::Repeat, rest @ ..] => readings_after_literal(tag, rest, tag, text),
        [Part::Value(kind), rest @ ..] => readings_with_value(*kind, rest, tag, text),
    }
}

fn readings_after_literal(literal: &str, rest: &[Part], tag: &str, text: &str) -> Vec<Vec<String>> {
    match text.strip_prefix(literal) {
        Some(remainder) => readings(rest, tag, remainder),
        None => Vec::new(),
    }
}

fn readings_with_value(kind: Kind, rest: &[Part], tag: &str, text: &str) -> Vec<Vec<String>> {
    // Text prefers its shortest spelling, and any other value its longest.
    let mut lengths: Vec<usize> = (0..=text.len()).collect();
    if !kind.takes_shortest() {
        lengths.reverse();
    }

    let mut found = Vec::new();
    for len in lengths {
        let (value, remainder) = text.split_at(len);
        if !is_spelling(kind, value) {
            continue;
        }

        for mut values in readings(rest, tag, remainder) {
            values.insert(0, value.to_owned());
            found.push(values);
        }
    }
    found
}

/// Whether some value of that kind is written as `text`.
pub fn is_spelling(kind: Kind, text: &str) -> bool {
    match kind {
        Kind::Text => !text.is_empty() && !text.contains(['{', '}']),
        Kind::Escaped => is_escaped(text),
        Kind::Byte => is_canonical::<u8>(text),
        Kind::Signed => is_canonical::<i8>(text),
        Kind::Hex => is_hex_byte(text),
        Kind::Word => WORDS.contains(&text),
        Kind::Ip => is_canonical::<IpAddr>(text),
        Kind::Pattern(index) => REGEXES[index].is_match(text),
        Kind::Verbatim => true,
        Kind::Pair => unreachable!("`flatten` takes it apart"),
    }
}

static REGEXES: LazyLock<[Regex; 4]> =
    LazyLock::new(|| PATTERNS.map(|pattern| Regex::new(&format!("^{pattern}$")).unwrap()));

pub fn is_escaped(text: &str) -> bool {
    let Ok(plain) = percent_decode_str(text).decode_utf8() else {
        return false;
    };

    let encoded = utf8_percent_encode(&plain, NON_ALPHANUMERIC).to_string();
    !text.is_empty() && encoded == text
}

fn is_canonical<T: FromStr + ToString>(text: &str) -> bool {
    T::from_str(text).is_ok_and(|value| value.to_string() == text)
}

fn is_hex_byte(text: &str) -> bool {
    u8::from_str_radix(text, 16).is_ok_and(|byte| format!("{byte:02x}") == text)
}
