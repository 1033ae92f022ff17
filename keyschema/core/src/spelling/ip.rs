//! IP addresses, as the standard library displays them.
//!
//! `12` could start `12.0.0.1` or `12::1`, and `::ffff:1` could start `::ffff:1.2.3.4`. So an
//! address is read in two ways at once: as hex groups in the low half of the state, and as dotted
//! octets in the high half.

use super::integer;
use super::state::{State, pack};
use crate::bytes::is_hex;
use crate::shape::Integer;

/// Marks a half of the state whose way of reading has failed.
const FAILED: State = u64::MAX as State;

/// What comes before the dotted octets of an IPv4-mapped address.
const MAPPED: &[u8] = b"::ffff:";

const OCTET: Integer = Integer {
    min: "0",
    max: "255",
    allows_zero: true,
};

#[derive(Clone, Copy)]
pub(super) enum Versions {
    OnlyV6,
    Both,
}

/// The state holds the current octet in its low 32 bits, and the number of dots above them.
pub(super) const fn step_v4(state: State, byte: u8) -> Option<State> {
    let dots = state >> 32;
    let octet = state as u32 as State;

    if byte == b'.' && dots < 3 && octet != 0 {
        return Some((dots + 1) << 32);
    }
    match integer::step(&OCTET, octet, byte) {
        Some(octet) => Some(dots << 32 | octet),
        None => None,
    }
}

pub(super) const fn is_complete_v4(state: State) -> bool {
    state >> 32 == 3 && integer::is_complete(state)
}

pub(super) const fn step(state: State, byte: u8, versions: Versions) -> Option<State> {
    let groups = state & FAILED;
    let next_groups = match groups {
        FAILED => FAILED,
        _ => or_failed(step_groups(groups, byte)),
    };

    let dotted = state >> 64;
    let ends_mapped_start = next_groups != FAILED && is_mapped(next_groups) && !is_mapped(groups);
    let next_dotted = if ends_mapped_start {
        0
    } else if dotted == FAILED || (state == 0 && matches!(versions, Versions::OnlyV6)) {
        FAILED
    } else {
        or_failed(step_v4(dotted, byte))
    };

    if next_groups == FAILED && next_dotted == FAILED {
        return None;
    }
    Some(next_dotted << 64 | next_groups)
}

pub(super) const fn is_complete(state: State) -> bool {
    let [_, groups, _, colons, _, has_gap, least_gap, ..] = state.to_le_bytes();

    let groups_are_complete = if state & FAILED == FAILED || colons == 1 {
        false
    } else if has_gap == 0 {
        groups == 8 && least_gap == 0
    } else {
        // `::ffff:1:2` is a mapped address, which is displayed with dots.
        let is_mapped_in_hex = is_mapped(state) && groups == 3;
        groups <= 6 && groups + least_gap <= 8 && !is_mapped_in_hex
    };

    groups_are_complete || is_complete_v4(state >> 64)
}

/// RFC 5952: a group has no leading zeros, and the gap, `::`, stands for the first of the longest
/// runs of two or more zero groups.
const fn step_groups(state: State, byte: u8) -> Option<State> {
    const NOT_MAPPED: u8 = MAPPED.len() as u8 + 1;

    let [
        // How many bytes of `MAPPED` the address has started with.
        mut mapped,
        mut groups,
        // Those of the current group.
        mut digits,
        // Those since the last digit.
        mut colons,
        // The length of the current run of zero groups.
        mut zeros,
        mut has_gap,
        // How many groups the gap must stand for, to beat the runs that are written out.
        mut least_gap,
        ..,
    ] = state.to_le_bytes();

    if (mapped as usize) < MAPPED.len() {
        let goes_on = byte == MAPPED[mapped as usize];
        mapped = if goes_on { mapped + 1 } else { NOT_MAPPED };
    }

    if byte == b':' {
        match colons {
            0 => {}
            // A zero group beside the gap would be part of it.
            1 if has_gap == 0 && zeros == 0 => has_gap = 1,
            _ => return None,
        }
        digits = 0;
        colons += 1;
    } else if !is_hex(byte) {
        return None;
    } else if digits > 0 {
        if digits >= 4 || zeros > 0 {
            return None;
        }
        digits += 1;
    } else {
        let starts_with_one_colon = groups == 0 && colons == 1;
        let is_zero_after_gap = byte == b'0' && colons == 2;
        if groups >= 8 || starts_with_one_colon || is_zero_after_gap {
            return None;
        }

        // A run before the gap would win a tie with it.
        zeros = if byte == b'0' { zeros + 1 } else { 0 };
        let needed = zeros + 1 - has_gap;
        if needed > 2 && needed > least_gap {
            least_gap = needed;
        }

        groups += 1;
        digits = 1;
        colons = 0;
    }

    Some(pack!(
        mapped, groups, digits, colons, zeros, has_gap, least_gap
    ))
}

const fn is_mapped(groups: State) -> bool {
    groups as u8 as usize == MAPPED.len()
}

const fn or_failed(half: Option<State>) -> State {
    match half {
        Some(half) => half,
        None => FAILED,
    }
}
