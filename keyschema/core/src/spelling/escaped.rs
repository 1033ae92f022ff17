//! Percent-encoded UTF-8, in which letters and digits are never encoded.

use super::state::{State, pack};

// What the next byte must be, in the lowest byte of the state.
const FIRST_CHARACTER: u8 = 0;
const ANY_CHARACTER: u8 = 1;
const PERCENT: u8 = 2;
const HIGH_DIGIT: u8 = 3;
const LOW_DIGIT: u8 = 4;

pub(super) const COMPLETE: State = ANY_CHARACTER as State;

pub(super) const fn step(state: State, byte: u8) -> Option<State> {
    // `pending` bytes of the current character are left, and the next lies in `least..=most`.
    let [expects, high, pending, least, most, ..] = state.to_le_bytes();
    let digit = match byte {
        b'0'..=b'9' => Some(byte - b'0'),
        b'A'..=b'F' => Some(byte - b'A' + 10),
        _ => None,
    };

    match (expects, digit) {
        (FIRST_CHARACTER | ANY_CHARACTER, _) if byte.is_ascii_alphanumeric() => Some(COMPLETE),
        (FIRST_CHARACTER | ANY_CHARACTER | PERCENT, _) if byte == b'%' => {
            Some(pack!(HIGH_DIGIT, 0, pending, least, most))
        }
        (HIGH_DIGIT, Some(high)) => Some(pack!(LOW_DIGIT, high, pending, least, most)),
        (LOW_DIGIT, Some(low)) if pending == 0 => start_character(high << 4 | low),
        (LOW_DIGIT, Some(low)) => match high << 4 | low {
            decoded if decoded < least || decoded > most => None,
            _ => Some(expect(pending - 1, 0x80, 0xbf)),
        },
        _ => None,
    }
}

/// The ranges are those of well-formed UTF-8, in table 3-7 of the Unicode Standard.
const fn start_character(decoded: u8) -> Option<State> {
    Some(match decoded {
        _ if decoded.is_ascii_alphanumeric() => return None,
        0x00..=0x7f => COMPLETE,
        0xc2..=0xdf => expect(1, 0x80, 0xbf),
        0xe0 => expect(2, 0xa0, 0xbf),
        0xed => expect(2, 0x80, 0x9f),
        0xe1..=0xef => expect(2, 0x80, 0xbf),
        0xf0 => expect(3, 0x90, 0xbf),
        0xf1..=0xf3 => expect(3, 0x80, 0xbf),
        0xf4 => expect(3, 0x80, 0x8f),
        _ => return None,
    })
}

const fn expect(pending: u8, least: u8, most: u8) -> State {
    if pending == 0 {
        COMPLETE
    } else {
        pack!(PERCENT, 0, pending, least, most)
    }
}
