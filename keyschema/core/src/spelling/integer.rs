//! Decimal integers in a range.

use super::state::{State, pack};
use crate::shape::Integer;

// How the digits so far compare with as many digits of the bound.
const EQUAL: u8 = 0;
const LESS: u8 = 1;
const GREATER: u8 = 2;

/// The state after a lone `0`. It has more digits than any bound, so nothing can follow.
const ZERO: State = u8::MAX as State;

#[inline]
pub(super) const fn step(range: &Integer, state: State, byte: u8) -> Option<State> {
    let [digits, order, is_negative, ..] = state.to_le_bytes();
    let bound = match range.min.as_bytes() {
        [b'-', ..] if state == 0 && byte == b'-' => return Some(pack!(0, EQUAL, true)),
        [b'-', magnitude @ ..] if is_negative == 1 => magnitude,
        _ => range.max.as_bytes(),
    };

    if !byte.is_ascii_digit() || digits as usize >= bound.len() {
        return None;
    }
    if digits == 0 && byte == b'0' {
        let is_allowed = range.allows_zero && is_negative == 0;
        return if is_allowed { Some(ZERO) } else { None };
    }

    // The first digit that differs decides, but only for a number as long as the bound.
    let order = match order {
        EQUAL if byte < bound[digits as usize] => LESS,
        EQUAL if byte > bound[digits as usize] => GREATER,
        decided => decided,
    };
    if order == GREATER && digits as usize + 1 == bound.len() {
        return None;
    }

    Some(pack!(digits + 1, order, is_negative))
}

#[inline]
pub(super) const fn is_complete(state: State) -> bool {
    let digits = state as u8;
    digits > 0
}
