//! The names that a key had before a rename.

use std::ops::Deref;
use std::{ptr, slice};

use keyschema_core::bytes::without_prefix;
use keyschema_core::{Entry, Layout, RedisType, Shape, read_values};

use crate::key::Key;
use crate::part::Escaped;
use crate::slot::slot;
use crate::writer::{Parts, write};

/// What an entry's `#[was]` templates give for one entity, in the order they are declared.
///
/// It derefs to `[Key]`, for invalidation and fallback reads. The old names need not share a slot.
/// One is left out if it is now a key of the same struct, or if another of its `#[was]` templates
/// fits it at least as exactly. `Catalog::check` looks at other structs.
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

/// An earlier name. It is what older code would have built, so nothing in it is refused.
pub fn earlier_name(entry: &'static Entry, parts: impl Parts) -> Key {
    let text = write(&parts, |writer| writer.text.finish());
    Key {
        slot: slot(text.as_str()),
        text,
        entry,
    }
}

/// A value of this shape, as it was written before it became `Escaped`.
pub fn unescaped(shape: &Shape, value: impl Parts) -> String {
    let written = write(&value, |writer| writer.text.finish());

    match Escaped::decode(written.as_str()) {
        Some(text) if *shape == Shape::Escaped => text.unescaped().to_owned(),
        _ => written.as_str().to_owned(),
    }
}

/// Leaves out any name that may be another key's: deleting or moving that would lose data.
pub fn old_names(layout: &Layout, prefix: &str, current: Key, declared: &[Key]) -> OldNames {
    let is_in_use = |name: &Key| {
        without_prefix(name, prefix)
            .and_then(|key| layout.read(key))
            .is_some()
    };

    let mut old = Vec::new();
    for name in declared {
        if !is_in_use(name) && !is_contested(layout, prefix, name, declared) {
            old.push(name.clone());
        }
    }
    OldNames { current, old }
}

/// Whether `name` is retired, or another `#[was]` has as good a claim to it, as `user:<id>:cart`
/// has to what `user:<id>:<field>` gives for the field `cart`.
fn is_contested(layout: &Layout, prefix: &str, name: &Key, declared: &[Key]) -> bool {
    let is_channel = |entry: &Entry| entry.redis_type == Some(RedisType::Channel);

    // A template that gives this name for the same values is no rival. Its own is one of those.
    let agrees = |other: &Entry| {
        let mut same_names = declared.iter().filter(|key| *key == name);
        same_names.any(|key| ptr::eq(key.entry, other))
    };
    let fits = |other: &Entry| {
        let key = without_prefix(name, other.prefix(prefix));
        key.and_then(|key| read_values(other.after, key)).is_some()
    };

    if without_prefix(name, prefix).is_some_and(|key| layout.retires(key, name.entry.after)) {
        return true;
    }

    let mut others = layout.entries.iter().flat_map(|entry| entry.was);
    others.any(|other| {
        !agrees(other)
            && is_channel(other) == is_channel(name.entry)
            && fits(other)
            && other.rank() >= name.entry.rank()
    })
}
