//! What a value can look like in a key.

use super::Piece;
use super::spelling::is_hex;

/// The set of spellings that a type has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Integer(Integer),
    Uuid,
    Ipv4,
    Ipv6,
    Ip,
    /// This many bytes, in hex.
    Hex(usize),
    Date,
    Words(&'static [&'static str]),
    Text,
    Escaped,
    Composite(&'static [Piece]),
}

/// A range of integers. The bounds are decimal, since matching compares digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integer {
    pub min: &'static str,
    pub max: &'static str,
    pub allows_zero: bool,
}

impl Shape {
    /// Whether a value can be refused.
    pub const fn has_text(&self) -> bool {
        match self {
            Self::Text | Self::Escaped => true,
            Self::Composite(pieces) => super::has_text(pieces),
            _ => false,
        }
    }

    /// `false` only if no value of this shape holds `byte`.
    pub(super) const fn may_hold(&self, byte: u8) -> bool {
        let hex = is_hex(byte);
        match self {
            Self::Integer(range) => {
                byte.is_ascii_digit() || (byte == b'-' && range.min.as_bytes()[0] == b'-')
            }
            Self::Uuid => hex || byte == b'-',
            Self::Ipv4 => byte.is_ascii_digit() || byte == b'.',
            Self::Ipv6 | Self::Ip => hex || byte == b'.' || byte == b':',
            Self::Hex(_) => hex,
            Self::Date => byte.is_ascii_digit() || byte == b'-' || byte == b'+',
            Self::Words(words) => {
                let mut words = *words;
                while let [word, rest @ ..] = words {
                    if holds(word.as_bytes(), byte) {
                        return true;
                    }
                    words = rest;
                }
                false
            }
            Self::Escaped => byte.is_ascii_alphanumeric() || byte == b'%',
            Self::Text | Self::Composite(_) => byte != b'{' && byte != b'}',
        }
    }

    /// One valid spelling: this text, this many times. A composite has none of its own.
    pub(crate) const fn example(&self) -> (&'static str, usize) {
        match self {
            Self::Integer(_) => ("42", 1),
            Self::Uuid => ("67e55044-10b1-426f-9247-bb680e5fe0c8", 1),
            Self::Ipv4 | Self::Ip => ("192.0.2.1", 1),
            Self::Ipv6 => ("2001:db8::1", 1),
            Self::Hex(bytes) => ("c0", *bytes),
            Self::Date => ("2027-01-31", 1),
            Self::Words([first, ..]) => (first, 1),
            Self::Text | Self::Escaped => ("abc", 1),
            Self::Words([]) | Self::Composite(_) => ("", 0),
        }
    }
}

const fn holds(mut bytes: &[u8], byte: u8) -> bool {
    while let [first, rest @ ..] = bytes {
        if *first == byte {
            return true;
        }
        bytes = rest;
    }
    false
}

/// `a[..len] == b[..len]`, which a `const fn` cannot write.
pub(super) const fn same_start(a: &[u8], b: &[u8], len: usize) -> bool {
    if a.len() < len || b.len() < len {
        return false;
    }
    let mut at = 0;
    while at < len && a[at] == b[at] {
        at += 1;
    }
    at == len
}
