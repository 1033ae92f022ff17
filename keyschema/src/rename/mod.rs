//! Moving a key to a name in another slot.

pub(crate) mod side_keys;

/// What TYPE calls a declared type.
pub fn server_type(declared: &str) -> &str {
    if declared == "json" { "ReJSON-RL" } else { declared }
}
