//! Moves a key to a name in another slot. The manual's page on renaming keys explains the protocol.
//!
//! [`Move`] decides each step and does no I/O. `adopt` drives it for one key over the user's
//! connection, and the command-line tool for many, pipelined.

#![allow(missing_docs)]

mod adopt;
mod protocol;
mod scripts;
mod side_keys;

pub use self::adopt::Adoption;
pub use self::protocol::{
    KEEP_SECONDS, Move, Options, Outcome, Step, count_replicas, may_drop, read_entry,
};
pub use self::side_keys::SideKey;
