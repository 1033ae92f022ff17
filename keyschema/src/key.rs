//! A finished key.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::time::Duration;

use keyschema_core::{Entry, RedisType};

use crate::buffer::Buffer;
use crate::hash_tag::hashed_part;

/// A Redis key that was built from a declared template.
///
/// It displays, compares, hashes and converts as its text does. Up to 80 bytes it allocates
/// nothing.
///
/// ```
/// use std::time::Duration;
/// use keyschema::RedisType;
///
/// #[derive(keyschema::KeySchema)]
/// #[keys(#[ttl = "30m"] cart: hash = "user:{id}:cart")]
/// struct User { #[hash_tag] id: u64 }
///
/// let key = User::keys(42).cart();
/// assert_eq!(key, "user:{42}:cart");
/// assert_eq!(key.slot(), 8000);
/// assert_eq!(key.template(), "user:{id}:cart");
/// assert_eq!(key.entry_name(), "cart");
/// assert_eq!(key.redis_type(), Some(RedisType::Hash));
/// assert_eq!(key.ttl(), Some(Duration::from_secs(1800)));
/// ```
#[derive(Clone)]
pub struct Key {
    pub(crate) text: Buffer,
    pub(crate) entry: &'static Entry,
    pub(crate) slot: u16,
}

impl Key {
    /// The key as it is stored.
    #[inline]
    pub fn as_str(&self) -> &str {
        self.text.as_str()
    }

    /// The cluster slot that holds the key.
    #[inline]
    pub fn slot(&self) -> u16 {
        self.slot
    }

    /// The longest life that the entry's `#[ttl]` allows. A typed write sets it, and the client's own
    /// commands do not.
    pub fn ttl(&self) -> Option<Duration> {
        self.entry.ttl_ms.map(Duration::from_millis)
    }

    /// The template as it was declared. It holds no values, so it suits logs and metric labels.
    pub fn template(&self) -> &'static str {
        self.entry.template
    }

    /// The name of its entry, which is also that of its accessor.
    pub fn entry_name(&self) -> &'static str {
        self.entry.name
    }

    /// The type that its entry declares.
    pub fn redis_type(&self) -> Option<RedisType> {
        self.entry.redis_type
    }

    /// The bytes that Redis hashes.
    pub(crate) fn hashed(&self) -> &[u8] {
        hashed_part(self.as_bytes())
    }

    /// What an error may say of it.
    pub(crate) fn template_and_slot(&self) -> (&'static str, u16) {
        (self.template(), self.slot)
    }
}

impl Deref for Key {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Key {
    #[inline]
    fn as_ref(&self) -> &str {
        self
    }
}

impl AsRef<[u8]> for Key {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl Borrow<str> for Key {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl Eq for Key {}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other)
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

macro_rules! equal_as_text {
    ($($left:ty, $right:ty;)*) => {$(
        impl PartialEq<$right> for $left {
            #[inline]
            fn eq(&self, other: &$right) -> bool {
                self.as_bytes() == other.as_bytes()
            }
        }
    )*};
}

equal_as_text! {
    Key, Key;
    Key, str;
    Key, &str;
    Key, String;
    str, Key;
    &str, Key;
    String, Key;
}

impl From<&Key> for Key {
    fn from(key: &Key) -> Self {
        key.clone()
    }
}

macro_rules! convert_as_text {
    ($($target:ty),*) => {$(
        impl From<Key> for $target {
            fn from(key: Key) -> Self {
                key.as_str().into()
            }
        }

        impl From<&Key> for $target {
            fn from(key: &Key) -> Self {
                key.as_str().into()
            }
        }
    )*};
}

convert_as_text!(String, Box<str>, Vec<u8>);
