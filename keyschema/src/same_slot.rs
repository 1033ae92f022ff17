//! Keys that one command may use together.

use std::ops::Deref;
use std::{fmt, slice, vec};

use crate::error::Error;
use crate::key::Key;

/// One or more keys that are known to share a slot, so one MGET, MULTI or script can use them all.
///
/// A group in a schema makes one with no check at run time. It derefs to `[Key]`.
///
/// ```
/// #[derive(keyschema::KeySchema)]
/// #[keys(meta = "order:{id}:meta", items = "order:{id}:items", all = [meta, items])]
/// struct Order { #[hash_tag] id: u64 }
///
/// let keys = Order::keys(42).all();
/// assert_eq!(keys.slot(), 8000);
/// assert_eq!(keys[..], ["order:{42}:meta", "order:{42}:items"]);
/// ```
#[derive(Clone)]
pub struct SameSlot(pub(crate) Keys);

/// Small groups stay off the heap, and move only as many bytes as they have keys.
#[derive(Clone)]
#[doc(hidden)]
pub enum Keys {
    One([Key; 1]),
    Two([Key; 2]),
    Three([Key; 3]),
    Four([Key; 4]),
    Many(Vec<Key>),
}

impl SameSlot {
    /// Checks that Redis hashes the same text for every key. The keys may be of different structs.
    ///
    /// # Errors
    ///
    /// If there are no keys, or the hashed texts differ. Keys that land in one slot by luck are
    /// refused too, since the next ID would not be so lucky.
    ///
    /// ```
    /// use keyschema::{KeySchema, SameSlot};
    ///
    /// #[derive(KeySchema)]
    /// #[keys(cart = "cart:{id}")]
    /// struct User { #[hash_tag] id: u64 }
    ///
    /// #[derive(KeySchema)]
    /// #[keys(balance = "wallet:{owner}")]
    /// struct Wallet { #[hash_tag] owner: u64 }
    ///
    /// assert!(SameSlot::new([User::keys(7).cart(), Wallet::keys(7).balance()]).is_ok());
    /// assert!(SameSlot::new([User::keys(7).cart(), Wallet::keys(8).balance()]).is_err());
    /// ```
    pub fn new(keys: impl IntoIterator<Item: Into<Key>>) -> Result<Self, Error> {
        let keys: Vec<Key> = keys.into_iter().map(Into::into).collect();
        if keys.is_empty() {
            return Err(Error::no_keys());
        }

        ensure_same_tag(keys.iter())?;
        Ok(Self(Keys::Many(keys)))
    }

    /// The keys as plain text, for a client that does not know this type.
    ///
    /// ```
    /// # #[derive(keyschema::KeySchema)]
    /// # #[keys(meta = "order:{id}:meta", items = "order:{id}:items", all = [meta, items])]
    /// # struct Order { #[hash_tag] id: u64 }
    /// fn mget(keys: Vec<&str>) -> String {
    ///     format!("MGET {}", keys.join(" "))
    /// }
    ///
    /// assert_eq!(mget(Order::keys(42).all().to_strs()), "MGET order:{42}:meta order:{42}:items");
    /// ```
    pub fn to_strs(&self) -> Vec<&str> {
        self.iter().map(Key::as_str).collect()
    }

    /// The slot that holds all the keys.
    #[inline]
    pub fn slot(&self) -> u16 {
        self[0].slot()
    }
}

pub(crate) fn ensure_same_tag<'k>(
    keys: impl Iterator<Item = &'k Key> + Clone,
) -> Result<(), Error> {
    let mut hashed = keys.clone().map(Key::hashed);
    let first = hashed.next();

    if hashed.any(|other| Some(other) != first) {
        let places = keys.map(Key::template_and_slot);
        return Err(Error::cross_slot(places.collect()));
    }
    Ok(())
}

impl Deref for SameSlot {
    type Target = [Key];

    #[inline]
    fn deref(&self) -> &[Key] {
        match &self.0 {
            Keys::One(keys) => keys,
            Keys::Two(keys) => keys,
            Keys::Three(keys) => keys,
            Keys::Four(keys) => keys,
            Keys::Many(keys) => keys,
        }
    }
}

impl AsRef<[Key]> for SameSlot {
    fn as_ref(&self) -> &[Key] {
        self
    }
}

impl From<Key> for SameSlot {
    fn from(key: Key) -> Self {
        Self(Keys::One([key]))
    }
}

impl From<SameSlot> for Vec<Key> {
    fn from(keys: SameSlot) -> Self {
        match keys.0 {
            Keys::Many(keys) => keys,
            _ => keys.to_vec(),
        }
    }
}

impl IntoIterator for SameSlot {
    type Item = Key;
    type IntoIter = vec::IntoIter<Key>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from(self).into_iter()
    }
}

impl<'a> IntoIterator for &'a SameSlot {
    type Item = &'a Key;
    type IntoIter = slice::Iter<'a, Key>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for SameSlot {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}

impl Eq for SameSlot {}

impl fmt::Debug for SameSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
