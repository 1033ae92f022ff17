//! The names that a key had before a rename.

use std::ops::Deref;
use std::slice;

use crate::key::Key;

/// What an entry's `#[was]` templates give for one entity, in the order they are declared.
///
/// It derefs to `[Key]`, for invalidation and fallback reads. The old names need not share a slot,
/// and one that is now a key of the same struct is left out. `Catalog::check` looks at other structs.
///
/// ```
/// #[derive(keyschema::KeySchema)]
/// #[keys(#[was = "user:<id>:cart"] cart = "user:{id}:cart")]
/// struct User { #[hash_tag] id: u64 }
///
/// let old = User::keys(42).cart_was();
/// assert_eq!(old[..], ["user:42:cart"]);
/// assert_eq!(old.to_strs(), ["user:42:cart"]);
/// assert_eq!(old.current(), "user:{42}:cart");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OldNames {
    pub(crate) current: Key,
    pub(crate) old: Vec<Key>,
}

impl OldNames {
    /// The name that the key has now.
    pub fn current(&self) -> &Key {
        &self.current
    }

    /// The old names as plain text, for a client that does not know this type.
    pub fn to_strs(&self) -> Vec<&str> {
        self.iter().map(Key::as_str).collect()
    }
}

impl Deref for OldNames {
    type Target = [Key];

    fn deref(&self) -> &[Key] {
        &self.old
    }
}

impl<'a> IntoIterator for &'a OldNames {
    type Item = &'a Key;
    type IntoIter = slice::Iter<'a, Key>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
