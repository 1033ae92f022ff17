//! Random templates and values. They share a few characters, so that keys often meet.
//!
//! What a list holds more than once is drawn more often.

use fastrand::Rng;
use keyschema::{Escaped, Prefix};

use super::template::{Kind, Part, WORDS};

const MAX_PARTS: usize = 5;

const KINDS: [Kind; 15] = [
    Kind::Text,
    Kind::Text,
    Kind::Text,
    Kind::Escaped,
    Kind::Byte,
    Kind::Byte,
    Kind::Signed,
    Kind::Hex,
    Kind::Word,
    Kind::Ip,
    Kind::Pair,
    Kind::Pattern(0),
    Kind::Pattern(1),
    Kind::Pattern(2),
    Kind::Pattern(3),
];

const LITERALS: [&str; 12] = [
    ":", ":", ":", "-", "a", "1", ":a", "a:", ":1", "%", "%3", ":a:",
];

/// The templates of one layout.
pub fn templates(rng: &mut Rng) -> Vec<Vec<Part>> {
    let count = rng.u8(1..=4);
    (0..count).map(|_| template(rng)).collect()
}

/// Literals and placeholders in turns.
fn template(rng: &mut Rng) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut is_literal = rng.bool();
    for _ in 0..MAX_PARTS {
        let part = if is_literal {
            Part::Literal(rng.choice(LITERALS).unwrap())
        } else {
            placeholder(rng)
        };
        parts.push(part);
        is_literal = !is_literal;
    }

    let len = rng.usize(..=MAX_PARTS);
    parts.truncate(len);

    if rng.u8(..4) == 0 {
        for part in &mut parts {
            if *part == Part::Value(Kind::Text) {
                *part = Part::Value(Kind::Verbatim);
            }
        }
    }
    parts
}

fn placeholder(rng: &mut Rng) -> Part {
    if rng.u8(..12) == 0 {
        Part::Repeat
    } else {
        Part::Value(rng.choice(KINDS).unwrap())
    }
}

/// The last one makes a key too long to be kept inline.
pub fn prefix(rng: &mut Rng) -> Prefix {
    let long = "1:".repeat(45);
    let text = rng.choice(["", "a:", "é-", &long]).unwrap();
    Prefix::new(text).unwrap()
}

/// The value of a tag.
pub fn id(rng: &mut Rng) -> &'static str {
    rng.choice(["a", "1", "a:1"]).unwrap()
}

/// A spelling for each value of a flat template.
pub fn values(flat: &[Part], rng: &mut Rng) -> Vec<String> {
    let mut values = Vec::new();
    for part in flat {
        if let Part::Value(kind) = part {
            values.push(value(*kind, rng));
        }
    }
    values
}

fn value(kind: Kind, rng: &mut Rng) -> String {
    match kind {
        Kind::Text | Kind::Verbatim => text(rng),
        Kind::Pattern(_) if rng.u8(..4) == 0 => text(rng),
        Kind::Pattern(0) => one_of(&["a", "1", "a:1", ":a", "1:a:"], rng),
        Kind::Pattern(1) => one_of(&["a", "a:", "a1:", ":1", "aaa"], rng),
        Kind::Pattern(2) => one_of(&["a1", "11", "a-1", "1-111", "-1"], rng),
        Kind::Pattern(_) => one_of(&["a1", ":a", "1:", "::"], rng),
        Kind::Escaped => Escaped::new(text(rng)).to_string(),
        Kind::Byte => one_of(&["0", "1", "11", "111", "3"], rng),
        Kind::Signed => one_of(&["1", "-1", "11", "-11"], rng),
        Kind::Hex => one_of(&["11", "a1", "1a", "aa"], rng),
        Kind::Word => one_of(WORDS, rng),
        Kind::Ip => one_of(
            &["::", "::1", "1::", "::1:1", "1:1::", "a::1", "1.1.1.1"],
            rng,
        ),
        Kind::Pair => unreachable!("`flatten` takes it apart"),
    }
}

/// Up to four characters. Now and then it is empty or holds a brace, which a key must refuse.
fn text(rng: &mut Rng) -> String {
    // Rounding up leaves only one text in 30 empty.
    let len = rng.u8(..30).div_ceil(8);

    let mut text = String::new();
    for _ in 0..len {
        let byte = rng.choice(*b"aaa111:::-%{").unwrap();
        text.push(char::from(byte));
    }
    text
}

fn one_of(spellings: &[&str], rng: &mut Rng) -> String {
    rng.choice(spellings).unwrap().to_string()
}
