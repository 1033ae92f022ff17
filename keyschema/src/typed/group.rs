//! A group whose members are all typed.

use std::fmt;
use std::marker::PhantomData;

use crate::same_slot::SameSlot;

/// A group of typed keys. `Members` is the tuple of their types.
///
/// ```
/// #[derive(keyschema::KeySchema)]
/// #[keys(
///     name: string<String> = "user:{id}:name",
///     feed: list<u64> = "user:{id}:feed",
///     home = [name, feed],
/// )]
/// struct User { #[hash_tag] id: u64 }
///
/// # #[cfg(feature = "redis")]
/// fn home(connection: &mut redis::Connection) -> redis::RedisResult<(Option<String>, Vec<u64>)> {
///     User::keys(42).home().get().query(connection)
/// }
///
/// assert_eq!(User::keys(42).home().keys()[..], ["user:{42}:name", "user:{42}:feed"]);
/// ```
pub struct TypedGroup<Members> {
    pub(crate) keys: SameSlot,
    members: PhantomData<fn() -> Members>,
}

impl<Members> TypedGroup<Members> {
    /// The plain keys.
    pub fn keys(&self) -> SameSlot {
        self.keys.clone()
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn __declared(keys: SameSlot) -> Self {
        Self {
            keys,
            members: PhantomData,
        }
    }
}

impl<Members> Clone for TypedGroup<Members> {
    fn clone(&self) -> Self {
        Self::__declared(self.keys())
    }
}

impl<Members> fmt::Debug for TypedGroup<Members> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.keys.fmt(f)
    }
}
