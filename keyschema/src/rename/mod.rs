//! Moves a key to a name in another slot. `docs/migration.md` explains the protocol.
//!
//! `protocol` decides each step and does no I/O. `adopt` drives it for one key over the user's
//! connection, and the command-line tool for many, pipelined.

mod adopt;
#[doc(hidden)]
pub(crate) mod protocol;
mod scripts;
#[doc(hidden)]
pub(crate) mod side_keys;

pub use self::adopt::Adoption;

/// What TYPE calls a declared type.
pub fn server_type(declared: &str) -> &str {
    if declared == "json" {
        "ReJSON-RL"
    } else {
        declared
    }
}
