//! What a script's declaration says that every call passes.

/// What a script is given.
#[derive(Default)]
pub(crate) struct Declared {
    pub(crate) keys: Vec<DeclaredKey>,
    /// KEYS ends with a slice, of any length.
    pub(crate) has_more_keys: bool,
    /// For each of ARGV, whether it is a `prefix(..)`.
    pub(crate) args: Vec<bool>,
    /// ARGV ends with a slice, of any length.
    pub(crate) has_more_args: bool,
}

pub(crate) struct DeclaredKey {
    pub(crate) name: String,
    pub(crate) redis_type: Option<&'static str>,
}
