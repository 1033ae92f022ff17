//! What all handles with a hash tag have in common.

/// The handle of one entity's keys, such as `UserKeys`. Every struct with a hash tag has one.
///
/// These methods are in a trait so that they never clash with an entry of the same name. If there
/// is such an entry, it wins, and `Entity::slot(&handle)` still works.
///
/// ```
/// use keyschema::{Entity as _, KeySchema};
///
/// #[derive(KeySchema)]
/// #[keys(cart = "user:{id}:cart")]
/// struct User { #[hash_tag] id: u64 }
///
/// assert_eq!(User::keys(42).slot(), 8000);
/// ```
pub trait Entity {
    /// The cluster slot that holds all the entity's keys.
    fn slot(&self) -> u16;
}
