//! Each shape's canonical spellings, as an automaton that takes a byte at a time.
//!
//! The reader runs these over keys. The overlap search runs two side by side at compile time,
//! which is why they are `const fn` and keep as little state as they can.

use super::shape::{Integer, Shape, same_start};

/// Progress through one value, packed by the shape that reads it. Zero is the start.
pub(super) type State = u128;

/// Packs small numbers one to a byte, for `to_le_bytes` to take apart.
macro_rules! pack {
    ($last:expr) => { $last as State };
    ($first:expr, $($rest:expr),+) => { $first as State | pack!($($rest),+) << 8 };
}

impl Shape {
    /// The state after `byte`, unless no spelling goes on that way.
    #[inline(always)]
    pub(super) const fn step(&self, state: State, byte: u8) -> Option<State> {
        match self {
            Self::Integer(range) => integer(range, state, byte),
            Self::Uuid => {
                let hyphen = matches!(state, 8 | 13 | 18 | 23);
                count(
                    state,
                    state < 36 && if hyphen { byte == b'-' } else { is_hex(byte) },
                )
            }
            Self::Hex(bytes) => count(state, state < 2 * *bytes as State && is_hex(byte)),
            Self::Ipv4 => ipv4(state, byte),
            Self::Ipv6 => ip(state, byte, false),
            Self::Ip => ip(state, byte, true),
            Self::Date => date(state, byte),
            Self::Words(words) => word(words, state, byte),
            Self::Text if byte != b'{' && byte != b'}' => Some(1),
            Self::Escaped => escaped(state, byte),
            Self::Text | Self::Composite(_) => None,
        }
    }

    /// Whether the bytes that led to `state` are a whole spelling.
    #[inline(always)]
    pub(super) const fn is_complete(&self, state: State) -> bool {
        match self {
            Self::Integer(_) => state as u8 > 0,
            Self::Uuid => state == 36,
            Self::Hex(bytes) => state == 2 * *bytes as State,
            Self::Ipv4 => ipv4_is_complete(state),
            Self::Ipv6 | Self::Ip => ip_is_complete(state),
            Self::Date => state == DATE_COMPLETE,
            Self::Words(words) => {
                let (index, len) = word_position(state);
                len > 0 && word_going_on(words, index, len, None).is_some()
            }
            Self::Text | Self::Escaped => state == 1,
            Self::Composite(_) => false,
        }
    }
}

const fn count(state: State, fits: bool) -> Option<State> {
    if fits { Some(state + 1) } else { None }
}

/// By a mask, since no processor can predict whether a digit or a letter comes next.
#[inline]
pub(super) const fn is_hex(byte: u8) -> bool {
    const DIGITS: u64 = 0x3ff | 0x3f << (b'a' - b'0');
    DIGITS.unbounded_shr(byte.wrapping_sub(b'0') as u32) & 1 == 1
}

#[inline]
const fn integer(range: &Integer, state: State, byte: u8) -> Option<State> {
    // How the digits so far compare with as many digits of the bound.
    const EQUAL: u8 = 0;
    const LESS: u8 = 1;
    const GREATER: u8 = 2;
    const ZERO: u8 = u8::MAX;

    let [digits, order, negative, ..] = state.to_le_bytes();
    let bound = match range.min.as_bytes() {
        [b'-', ..] if state == 0 && byte == b'-' => return Some(pack!(0, EQUAL, 1)),
        [b'-', magnitude @ ..] if negative == 1 => magnitude,
        _ => range.max.as_bytes(),
    };
    if !byte.is_ascii_digit() || digits as usize >= bound.len() {
        return None;
    }
    if digits == 0 && byte == b'0' {
        return if range.allows_zero && negative == 0 {
            Some(ZERO as State)
        } else {
            None
        };
    }
    let order = match order {
        EQUAL if byte < bound[digits as usize] => LESS,
        EQUAL if byte > bound[digits as usize] => GREATER,
        decided => decided,
    };
    if order == GREATER && digits as usize + 1 == bound.len() {
        return None;
    }
    Some(pack!(digits + 1, order, negative))
}

const fn ipv4(state: State, byte: u8) -> Option<State> {
    const OCTET: Integer = Integer {
        min: "0",
        max: "255",
        allows_zero: true,
    };
    let (dots, octet) = (state >> 32, state as u32 as State);
    if byte == b'.' && dots < 3 && octet != 0 {
        return Some((dots + 1) << 32);
    }
    match integer(&OCTET, octet, byte) {
        Some(octet) => Some(dots << 32 | octet),
        None => None,
    }
}

const fn ipv4_is_complete(state: State) -> bool {
    state >> 32 == 3 && state as u8 > 0
}

/// An address is read as hex groups and as dotted octets at once, in the two halves of the state.
/// This marks a half that has failed.
const FAILED: State = u64::MAX as State;

/// What comes before the dotted octets of an IPv4-mapped address.
const MAPPED: &[u8] = b"::ffff:";

const fn ip(state: State, byte: u8, allows_v4: bool) -> Option<State> {
    let (groups, dotted) = (state & FAILED, state >> 64);
    let next_groups = if groups == FAILED {
        FAILED
    } else {
        or_failed(ipv6_groups(groups, byte))
    };
    let next_dotted = if next_groups != FAILED && is_mapped(next_groups) && !is_mapped(groups) {
        0
    } else if dotted == FAILED || (state == 0 && !allows_v4) {
        FAILED
    } else {
        or_failed(ipv4(dotted, byte))
    };
    if next_groups == FAILED && next_dotted == FAILED {
        return None;
    }
    Some(next_dotted << 64 | next_groups)
}

const fn or_failed(half: Option<State>) -> State {
    match half {
        Some(half) => half,
        None => FAILED,
    }
}

const fn is_mapped(groups: State) -> bool {
    groups as u8 as usize == MAPPED.len()
}

/// RFC 5952: no leading zeros, and `::` stands for the first longest run of two or more zero groups.
const fn ipv6_groups(state: State, byte: u8) -> Option<State> {
    const NOT_MAPPED: u8 = MAPPED.len() as u8 + 1;
    let [
        mut mapped,
        mut groups,
        mut digits,
        mut colons,
        mut zeros,
        mut gap,
        mut least_gap,
        ..,
    ] = state.to_le_bytes();
    if (mapped as usize) < MAPPED.len() {
        mapped = if byte == MAPPED[mapped as usize] {
            mapped + 1
        } else {
            NOT_MAPPED
        };
    }
    if byte == b':' {
        match colons {
            0 => {}
            1 if gap == 0 && zeros == 0 => gap = 1,
            _ => return None,
        }
        (digits, colons) = (0, colons + 1);
    } else if !is_hex(byte) {
        return None;
    } else if digits > 0 {
        if digits >= 4 || zeros > 0 {
            return None;
        }
        digits += 1;
    } else {
        if groups >= 8 || (groups == 0 && colons == 1) || (byte == b'0' && colons == 2) {
            return None;
        }
        zeros = if byte == b'0' { zeros + 1 } else { 0 };
        // A run before the gap would win a tie with it.
        let needed = zeros + 1 - gap;
        if needed > 2 && needed > least_gap {
            least_gap = needed;
        }
        (groups, digits, colons) = (groups + 1, 1, 0);
    }
    Some(pack!(mapped, groups, digits, colons, zeros, gap, least_gap))
}

const fn ip_is_complete(state: State) -> bool {
    let [_, groups, _, colons, _, gap, least_gap, ..] = state.to_le_bytes();
    let groups_are_complete = if state & FAILED == FAILED || colons == 1 {
        false
    } else if gap == 0 {
        groups == 8 && least_gap == 0
    } else {
        groups <= 6 && groups + least_gap <= 8 && !(is_mapped(state) && groups == 3)
    };
    groups_are_complete || ipv4_is_complete(state >> 64)
}

const DATE_COMPLETE: State = State::MAX;

/// ISO 8601, where a year outside 0000 to 9999 has a sign and up to six digits.
const fn date(state: State, byte: u8) -> Option<State> {
    const YEAR: u8 = 0;
    const MONTH: u8 = 1;
    const DAY: u8 = 2;

    // Within the month, `extra` says whether it is a leap year; within the day, the month's length.
    let [part, digits, value, extra, ..] = state.to_le_bytes();
    if part == YEAR {
        return match year(state, byte) {
            Year::Partial(next) => Some(next),
            Year::Whole { leap } => Some(pack!(MONTH, 0, 0, leap)),
            Year::Invalid => None,
        };
    }
    let (most, digit) = (
        if part == DAY { extra } else { 12 },
        byte.wrapping_sub(b'0'),
    );
    match (part, digits, byte) {
        (MONTH | DAY, 0, b'0'..=b'3') => Some(pack!(part, 1, digit, extra)),
        (MONTH | DAY, 1, b'0'..=b'9') => match value * 10 + digit {
            0 => None,
            number if number > most => None,
            _ if part == DAY => Some(DATE_COMPLETE),
            month => Some(pack!(MONTH, 2, month, extra)),
        },
        (MONTH, 2, b'-') => {
            let days = match value {
                2 => 28 + extra,
                4 | 6 | 9 | 11 => 30,
                _ => 31,
            };
            Some(pack!(DAY, 0, 0, days))
        }
        _ => None,
    }
}

enum Year {
    Partial(State),
    Whole { leap: bool },
    Invalid,
}

/// Keeps only the remainders that decide a leap year, not the year itself.
const fn year(state: State, byte: u8) -> Year {
    let [
        _,
        digits,
        sign,
        padded,
        non_zero,
        odd,
        by_4,
        by_10,
        by_40,
        leap,
        ..,
    ] = state.to_le_bytes();
    match byte {
        b'+' | b'-' if state == 0 => Year::Partial(pack!(0, 0, byte)),
        b'0'..=b'9' if digits < 4 || (digits < 6 && sign != 0 && padded == 0) => {
            let digit = byte - b'0';
            let zero = digit == 0;
            let padded = padded == 1 || (digits == 0 && zero);
            let non_zero = non_zero == 1 || !zero;
            let now_by_4 = (2 * odd + digit).is_multiple_of(4);
            let now_by_40 = zero && (by_4 == 1 || digits == 0);
            let leap = if zero && by_10 == 1 {
                by_40 == 1
            } else {
                now_by_4
            };
            let remainders = pack!(digit % 2, now_by_4, zero, now_by_40, leap);
            Year::Partial(pack!(0, digits + 1, sign, padded, non_zero, remainders))
        }
        b'-' if digits > 4 || (digits == 4 && (sign == 0 || (sign == b'-' && non_zero == 1))) => {
            Year::Whole { leap: leap == 1 }
        }
        _ => Year::Invalid,
    }
}

/// The first word that fits the bytes so far, and how many those are.
pub(super) const fn word_position(state: State) -> (usize, usize) {
    ((state >> 64) as usize, state as u64 as usize)
}

const fn word(words: &[&str], state: State, byte: u8) -> Option<State> {
    let (index, len) = word_position(state);
    match word_going_on(words, index, len, Some(byte)) {
        Some(index) => Some((index as State) << 64 | (len as State + 1)),
        None => None,
    }
}

/// The first word that starts as `words[index][..len]` does, and then has `next`, or ends.
const fn word_going_on(
    words: &[&str],
    index: usize,
    len: usize,
    next: Option<u8>,
) -> Option<usize> {
    let mut candidate = index;
    while candidate < words.len() {
        let word = words[candidate].as_bytes();
        let goes_on = match next {
            Some(byte) => len < word.len() && word[len] == byte,
            None => len == word.len(),
        };
        if goes_on && same_start(word, words[index].as_bytes(), len) {
            return Some(candidate);
        }
        candidate += 1;
    }
    None
}

/// Percent-encoded UTF-8, in which letters and digits are never encoded. State 1 lies between
/// characters.
const fn escaped(state: State, byte: u8) -> Option<State> {
    // What the next byte must be.
    const PERCENT: u8 = 2;
    const HIGH: u8 = 3;
    const LOW: u8 = 4;

    let [expects, high, pending, least, most, ..] = state.to_le_bytes();
    let digit = match byte {
        b'0'..=b'9' => byte - b'0',
        b'A'..=b'F' => byte - b'A' + 10,
        _ => u8::MAX,
    };
    match expects {
        0 | 1 if byte.is_ascii_alphanumeric() => Some(1),
        0..=PERCENT if byte == b'%' => Some(pack!(HIGH, 0, pending, least, most)),
        HIGH if digit < 16 => Some(pack!(LOW, digit, pending, least, most)),
        LOW if digit < 16 => {
            // How many bytes of the character are left, and the range of the next.
            let (pending, least, most) = match high << 4 | digit {
                decoded if pending > 0 && least <= decoded && decoded <= most => {
                    (pending - 1, 0x80, 0xbf)
                }
                decoded if pending > 0 || decoded.is_ascii_alphanumeric() => return None,
                0x00..=0x7f => (0, 0, 0),
                0xc2..=0xdf => (1, 0x80, 0xbf),
                0xe0 => (2, 0xa0, 0xbf),
                0xed => (2, 0x80, 0x9f),
                0xe1..=0xef => (2, 0x80, 0xbf),
                0xf0 => (3, 0x90, 0xbf),
                0xf1..=0xf3 => (3, 0x80, 0xbf),
                0xf4 => (3, 0x80, 0x8f),
                _ => return None,
            };
            Some(if pending == 0 {
                1
            } else {
                pack!(PERCENT, 0, pending, least, most)
            })
        }
        _ => None,
    }
}
