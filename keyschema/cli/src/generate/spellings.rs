//! What a value's type is in another language, and how its text is checked there.

use std::fmt::Write as _;

use keyschema_core::{Integer, Pattern, Shape};

use super::model::{Spelling, Value};
use super::names::{Scope, Style};

/// Go's regular expressions take no larger count.
const MAX_COUNT: usize = 1_000;

/// No IP address is longer, and no date.
const MAX_ADDRESS_LEN: usize = 45;

/// Redis takes no longer key.
const MAX_KEY_LEN: usize = 512 << 20;

/// Those that the file has to declare.
#[derive(Default)]
pub struct Spellings(pub Vec<Spelling>);

impl Spellings {
    /// The name of the spelling of `value`, which has this shape. `None` if the runtime has one.
    pub fn name_of(&mut self, value: &Value, shape: &Shape, scope: &mut Scope) -> Option<String> {
        let mut spelling = match shape {
            Shape::Integer(range) => Spelling {
                min: range.min,
                max: range.max,
                allows_zero: range.allows_zero,
                ..Spelling::default()
            },
            _ => Spelling {
                pattern: Some(expression(shape)?),
                ..Spelling::default()
            },
        };

        let is_same = |known: &&Spelling| {
            Spelling {
                name: String::new(),
                ..(*known).clone()
            } == spelling
        };
        if let Some(known) = self.0.iter().find(is_same) {
            return Some(known.name.clone());
        }

        spelling.name = scope.claim(&format!("{} spelling", value.label), Style::Private);
        self.0.push(spelling.clone());
        Some(spelling.name)
    }
}

/// It has no name and no spelling yet. `shape` is no composite.
pub fn value(label: String, shape: &Shape) -> Value {
    let mut value = Value {
        label,
        longest: longest(shape),
        may_be_refused: true,
        ..Value::default()
    };

    value.kind = match *shape {
        Shape::Integer(range) => return integer(range, value),
        Shape::Words(["false", "true"]) => "bool",
        Shape::Words(words) => {
            value.words = words;
            "word"
        }
        Shape::Hex(len) => {
            value.len = len;
            "hex"
        }
        Shape::Uuid => "uuid",
        Shape::Ulid => "ulid",
        Shape::Ipv4 => "ipv4",
        Shape::Ipv6 => "ipv6",
        Shape::Ip => "ip",
        Shape::Date => "date",
        Shape::Escaped => "escaped",
        Shape::Verbatim {
            may_hold_braces: true,
        } => "anything",
        Shape::Verbatim { .. } => "verbatim",
        Shape::Text | Shape::Pattern(_) | Shape::Composite(_) => "text",
    };
    value.may_be_refused = !matches!(value.kind, "bool" | "hex");
    value
}

fn longest(shape: &Shape) -> Option<usize> {
    let len = match shape {
        Shape::Text | Shape::Escaped | Shape::Verbatim { .. } => return None,
        Shape::Integer(range) => range.min.len().max(range.max.len()),
        Shape::Words(words) => words.iter().map(|word| word.len()).max().unwrap_or(0),
        Shape::Pattern(pattern) => pattern
            .runs
            .iter()
            .map(|run| run.max)
            .fold(0, usize::saturating_add),
        _ => shape.fixed_len().unwrap_or(MAX_ADDRESS_LEN),
    };
    Some(len.min(MAX_KEY_LEN))
}

fn integer(range: Integer, value: Value) -> Value {
    let min: i128 = range.min.parse().unwrap_or(i128::MIN);
    let max: u128 = range.max.parse().unwrap_or(u128::MAX);

    let bounds = |bits: u32| match min {
        0 => (0, u128::MAX >> (128 - bits)),
        _ => (i128::MIN >> (128 - bits), u128::MAX >> (129 - bits)),
    };
    let holds = |&bits: &u32| bounds(bits).0 <= min && max <= bounds(bits).1;
    let bits = [8, 16, 32, 64].into_iter().find(holds).unwrap_or(128);

    Value {
        kind: "integer",
        min: range.min,
        max: range.max,
        allows_zero: range.allows_zero,
        bits,
        may_be_refused: bits > 64 || !range.allows_zero || bounds(bits) != (min, max),
        ..value
    }
}

/// A regular expression that means the same in all three languages.
fn expression(shape: &Shape) -> Option<String> {
    Some(match shape {
        Shape::Uuid => "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}".to_owned(),
        Shape::Ulid => "[0-7][0-9A-HJKMNP-TV-Z]{25}".to_owned(),
        Shape::Hex(bytes) => repeated("[0-9a-f]", 2 * bytes, 2 * bytes),
        Shape::Words(words) => Vec::from_iter(
            words
                .iter()
                .map(|word| word.chars().map(literal).collect::<String>()),
        )
        .join("|"),
        Shape::Pattern(pattern) => of_pattern(pattern),
        _ => return None,
    })
}

fn of_pattern(pattern: &Pattern) -> String {
    let mut expression = Vec::new();

    for run in pattern.runs {
        let bytes: Vec<u8> = (0..=u8::MAX).filter(|&byte| run.holds(byte)).collect();
        match bytes[..] {
            // One byte of a character that is not ASCII.
            [byte @ 0x80..=0xff] => expression.push(byte),
            [byte] => expression.extend(repeated(&literal(byte.into()), run.min, run.max).bytes()),
            _ => expression.extend(repeated(&class(&bytes), run.min, run.max).bytes()),
        }
    }
    String::from_utf8_lossy(&expression).into_owned()
}

fn class(bytes: &[u8]) -> String {
    let mut class = String::new();

    for range in bytes.chunk_by(|a, b| a + 1 == *b) {
        class += &literal(range[0].into());
        if let [_, .., last] = range {
            class += &format!("-{}", literal((*last).into()));
        }
    }
    format!("[{class}]")
}

fn literal(character: char) -> String {
    if character.is_ascii_alphanumeric() || !character.is_ascii() || "_:@/".contains(character) {
        return character.to_string();
    }
    format!("\\x{:02x}", u32::from(character))
}

fn repeated(item: &str, mut min: usize, mut max: usize) -> String {
    if (min, max) == (1, usize::MAX) {
        return format!("{item}+");
    }

    let mut expression = String::new();
    while max > 0 {
        let [least, most] = [min.min(MAX_COUNT), max.min(MAX_COUNT)];
        let _ = match (least, most) {
            (1, 1) => write!(expression, "{item}"),
            _ if least == most => write!(expression, "{item}{{{most}}}"),
            _ => write!(expression, "{item}{{{least},{most}}}"),
        };
        min -= least;
        max -= most;
    }
    expression
}
