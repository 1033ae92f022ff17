//! The six kinds of typed key. Their commands are in `command/kinds`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use crate::key::Key;

/// What all kinds share. None derefs to `str`, whose `len` would be taken for a command.
macro_rules! typed_key {
    ($(#[$docs:meta])* $name:ident<$($value:ident),+>) => {
        $(#[$docs])*
        pub struct $name<$($value),+> {
            pub(crate) key: Key,
            values: PhantomData<fn() -> ($($value,)+)>,
        }

        impl<$($value),+> $name<$($value),+> {
            /// The plain key, which takes any command of the client, with no check and no TTL.
            pub fn key(&self) -> Key {
                self.key.clone()
            }

            /// The cluster slot that holds the key.
            pub fn slot(&self) -> u16 {
                self.key.slot()
            }

            /// The template as it was declared. It holds no values, so it suits logs.
            pub fn template(&self) -> &'static str {
                self.key.template()
            }

            #[doc(hidden)]
            #[inline(always)]
            pub fn __declared(key: Key) -> Self {
                Self { key, values: PhantomData }
            }
        }

        impl<$($value),+> From<$name<$($value),+>> for Key {
            #[inline(always)]
            fn from(typed: $name<$($value),+>) -> Self {
                typed.key
            }
        }

        impl<$($value),+> From<&$name<$($value),+>> for Key {
            fn from(typed: &$name<$($value),+>) -> Self {
                typed.key()
            }
        }

        impl<$($value),+> Clone for $name<$($value),+> {
            fn clone(&self) -> Self {
                Self::__declared(self.key())
            }
        }

        impl<$($value),+> fmt::Debug for $name<$($value),+> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.key, f)
            }
        }

        impl<$($value),+> fmt::Display for $name<$($value),+> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.key, f)
            }
        }

        impl<$($value),+> PartialEq for $name<$($value),+> {
            fn eq(&self, other: &Self) -> bool {
                self.key == other.key
            }
        }

        impl<$($value),+> PartialEq<&str> for $name<$($value),+> {
            fn eq(&self, other: &&str) -> bool {
                self.key == *other
            }
        }

        impl<$($value),+> Eq for $name<$($value),+> {}

        impl<$($value),+> Hash for $name<$($value),+> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.key.hash(state);
            }
        }
    };
}

typed_key! {
    /// The key of a `string<V>`, which holds one value.
    ///
    /// ```
    /// #[derive(keyschema::KeySchema)]
    /// #[keys(#[ttl = "1m"] requests: string<i64> = "user:{id}:requests")]
    /// struct User { #[hash_tag] id: u64 }
    ///
    /// # #[cfg(feature = "redis")]
    /// fn count(connection: &mut redis::Connection) -> redis::RedisResult<i64> {
    ///     User::keys(42).requests().incr(1).query(connection)
    /// }
    /// ```
    StringKey<V>
}

typed_key! {
    /// The key of a `hash<F, V>`, which holds a value for each field.
    ///
    /// ```
    /// #[derive(keyschema::KeySchema)]
    /// #[keys(cart: hash<String, u32> = "user:{id}:cart")]
    /// struct User { #[hash_tag] id: u64 }
    ///
    /// # #[cfg(feature = "redis")]
    /// fn teas(connection: &mut redis::Connection) -> redis::RedisResult<Option<u32>> {
    ///     User::keys(42).cart().hget("tea").query(connection)
    /// }
    /// ```
    HashKey<F, V>
}

typed_key! {
    /// The key of a `list<V>`.
    ///
    /// ```
    /// #[derive(keyschema::KeySchema)]
    /// #[keys(feed: list<u64> = "user:{id}:feed")]
    /// struct User { #[hash_tag] id: u64 }
    ///
    /// # #[cfg(feature = "redis")]
    /// fn newest(connection: &mut redis::Connection) -> redis::RedisResult<Vec<u64>> {
    ///     User::keys(42).feed().lrange(0, 9).query(connection)
    /// }
    /// ```
    ListKey<V>
}

typed_key! {
    /// The key of a `set<V>`.
    ///
    /// ```
    /// #[derive(keyschema::KeySchema)]
    /// #[keys(roles: set<String> = "user:{id}:roles")]
    /// struct User { #[hash_tag] id: u64 }
    ///
    /// # #[cfg(feature = "redis")]
    /// fn promote(connection: &mut redis::Connection) -> redis::RedisResult<usize> {
    ///     User::keys(42).roles().sadd(["editor", "admin"]).query(connection)
    /// }
    /// ```
    SetKey<V>
}

typed_key! {
    /// The key of a `zset<V>`, whose members are in the order of their scores.
    ///
    /// ```
    /// #[derive(keyschema::KeySchema)]
    /// #[keys(scores: zset<String> = "game:{id}:scores")]
    /// struct Game { #[hash_tag] id: u64 }
    ///
    /// # #[cfg(feature = "redis")]
    /// fn best(connection: &mut redis::Connection) -> redis::RedisResult<Vec<(String, f64)>> {
    ///     Game::keys(7).scores().zrevrange_withscores(0, 2).query(connection)
    /// }
    /// ```
    ZsetKey<V>
}

typed_key! {
    /// The name of a `channel<V>`.
    ///
    /// ```
    /// #[derive(keyschema::KeySchema)]
    /// #[keys(events: channel<String> = "game:{id}:events")]
    /// struct Game { #[hash_tag] id: u64 }
    ///
    /// # #[cfg(feature = "redis")]
    /// fn announce(connection: &mut redis::Connection) -> redis::RedisResult<usize> {
    ///     Game::keys(7).events().publish("over").query(connection)
    /// }
    /// ```
    ChannelKey<V>
}
