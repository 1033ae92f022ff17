//! What all handles with a hash tag have in common.

#[cfg(feature = "redis")]
use {
    super::erase::{erase, scan},
    super::scope::Scope,
    crate::client::connection::{AsyncConnection, Blocking, block_on},
    crate::error::Error,
    crate::key::Key,
    redis::{ConnectionLike, RedisResult},
};

/// The handle of one entity's keys, such as `UserKeys`. Every struct with a hash tag has one.
///
/// Where a template holds a field besides the tag's, the handle does not know which keys are the
/// entity's. Then the struct itself is an `Entity` too, and has `scan` and `erase`.
///
/// These methods are in a trait so that they never clash with an entry of the same name. If there
/// is such an entry, it wins, and `Entity::slot(&handle)` still works.
///
/// ```
/// use keyschema::{Entity as _, KeySchema};
///
/// #[derive(KeySchema)]
/// #[keys(cart = "user:{id}:cart", feed(page: u32) = "user:{id}:feed:<page>")]
/// struct User { #[hash_tag] id: u64 }
///
/// assert_eq!(User::keys(42).slot(), 8000);
///
/// # #[cfg(feature = "redis")]
/// fn forget(id: u64, connection: &mut redis::Connection) -> redis::RedisResult<u64> {
///     User::keys(id).erase(connection)
/// }
/// ```
pub trait Entity {
    /// The cluster slot that holds all the entity's keys.
    fn slot(&self) -> u16;

    /// The stored keys of all its entries, with any parameters, in order.
    ///
    /// # Errors
    ///
    /// Those of the client. While the slot is half moved it waits as the client does, and then
    /// fails; it never gives only some of the keys.
    #[cfg(feature = "redis")]
    fn scan(&self, connection: &mut dyn ConnectionLike) -> RedisResult<Vec<Key>>
    where
        Self: Erasable,
    {
        block_on(scan(self.scope(), &mut Blocking(connection)))
    }

    /// As [`scan`](Self::scan).
    #[cfg(feature = "redis")]
    fn scan_async(
        &self,
        connection: &mut (impl AsyncConnection + Send),
    ) -> impl Future<Output = RedisResult<Vec<Key>>> + Send
    where
        Self: Erasable,
    {
        scan(self.scope(), connection)
    }

    /// Deletes what [`scan`](Self::scan) finds, what is under its earlier names, and what a migration
    /// holds of it. It gives the number of values that it has deleted.
    ///
    /// It is not atomic, so stop the entity's writers first. It is safe to repeat.
    ///
    /// # Errors
    ///
    /// As for `scan`. Also if a key with an earlier name could as well be another entity's: that is
    /// left, and all else is deleted.
    #[cfg(feature = "redis")]
    fn erase(&self, connection: &mut dyn ConnectionLike) -> RedisResult<u64>
    where
        Self: Erasable,
    {
        block_on(erase(self.scope(), &mut Blocking(connection)))
    }

    /// As [`erase`](Self::erase).
    #[cfg(feature = "redis")]
    fn erase_async(
        &self,
        connection: &mut (impl AsyncConnection + Send),
    ) -> impl Future<Output = RedisResult<u64>> + Send
    where
        Self: Erasable,
    {
        erase(self.scope(), connection)
    }
}

/// An [`Entity`] that knows all the fields in its keys. Only generic code needs to name it.
///
/// ```
/// use keyschema::Erasable;
///
/// fn is_known(entity: impl Erasable, connection: &mut redis::Connection) -> redis::RedisResult<bool> {
///     Ok(!entity.scan(connection)?.is_empty())
/// }
/// ```
#[cfg(feature = "redis")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` has only the tag, and a template holds another field, such as a tenant",
    label = "it would also take the keys of other values of that field",
    note = "call this on the struct itself; with `#[keyschema(prefix)]`, import `keyschema::PrefixedEntity`"
)]
pub trait Erasable: Entity {
    #[doc(hidden)]
    fn scope(&self) -> Result<Scope, Error>;
}
