//! Dates of ISO 8601, where a year outside 0000 to 9999 has a sign and up to six digits.

use super::state::{State, pack};

pub(super) const COMPLETE: State = State::MAX;

// The part that is being read, in the lowest byte of the state.
const YEAR: u8 = 0;
const MONTH: u8 = 1;
const DAY: u8 = 2;

pub(super) const fn step(state: State, byte: u8) -> Option<State> {
    match state as u8 {
        YEAR => step_year(state, byte),
        MONTH => step_month(state, byte),
        DAY => step_day(state, byte),
        _ => None,
    }
}

/// The state keeps only the remainders that decide a leap year, and not the year itself.
const fn step_year(state: State, byte: u8) -> Option<State> {
    let [
        _,
        digits,
        sign,
        starts_with_zero,
        is_non_zero,
        is_odd,
        // Whether the digits so far are a multiple of each.
        by_4,
        by_10,
        by_40,
        is_leap,
        ..,
    ] = state.to_le_bytes();

    match byte {
        b'+' | b'-' if state == 0 => Some(pack!(YEAR, 0, byte)),

        b'0'..=b'9' if digits < 4 || (digits < 6 && sign != 0 && starts_with_zero == 0) => {
            let digit = byte - b'0';
            let starts_with_zero = starts_with_zero == 1 || (digits == 0 && digit == 0);
            let is_non_zero = is_non_zero == 1 || digit != 0;

            // Ten times an odd number leaves 2 when divided by 4.
            let now_by_4 = (2 * is_odd + digit).is_multiple_of(4);
            let now_by_10 = digit == 0;
            let now_by_40 = now_by_10 && (by_4 == 1 || digits == 0);
            let is_century = now_by_10 && by_10 == 1;
            let is_leap = if is_century { by_40 == 1 } else { now_by_4 };

            let remainders = pack!(digit % 2, now_by_4, now_by_10, now_by_40, is_leap);
            Some(pack!(
                YEAR,
                digits + 1,
                sign,
                starts_with_zero,
                is_non_zero,
                remainders
            ))
        }

        // With four digits, only a year before 0000 has a sign.
        b'-' if digits > 4
            || (digits == 4 && (sign == 0 || (sign == b'-' && is_non_zero == 1))) =>
        {
            Some(pack!(MONTH, 0, 0, is_leap))
        }

        _ => None,
    }
}

const fn step_month(state: State, byte: u8) -> Option<State> {
    let [_, digits, month, is_leap, ..] = state.to_le_bytes();

    match (digits, byte) {
        (0, b'0'..=b'1') => Some(pack!(MONTH, 1, byte - b'0', is_leap)),
        (1, b'0'..=b'9') => match month * 10 + (byte - b'0') {
            month @ 1..=12 => Some(pack!(MONTH, 2, month, is_leap)),
            _ => None,
        },
        (2, b'-') => {
            let days = match month {
                2 => 28 + is_leap,
                4 | 6 | 9 | 11 => 30,
                _ => 31,
            };
            Some(pack!(DAY, 0, 0, days))
        }
        _ => None,
    }
}

const fn step_day(state: State, byte: u8) -> Option<State> {
    let [_, digits, tens, days, ..] = state.to_le_bytes();

    match (digits, byte) {
        (0, b'0'..=b'3') => Some(pack!(DAY, 1, byte - b'0', days)),
        (1, b'0'..=b'9') => match tens * 10 + (byte - b'0') {
            day if day >= 1 && day <= days => Some(COMPLETE),
            _ => None,
        },
        _ => None,
    }
}
