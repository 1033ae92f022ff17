//! The state of any automaton, as one number that the overlap search can compare and hash.

/// Progress through one value, packed by the shape that reads it. Zero is the start.
pub(crate) type State = u128;

/// Packs small numbers one to a byte, the first lowest, for `to_le_bytes` to take apart.
macro_rules! pack {
    ($last:expr) => { $last as State };
    ($first:expr, $($rest:expr),+) => { $first as State | pack!($($rest),+) << 8 };
}

pub(super) use pack;
