//! All the keys of one entity.

#[cfg(feature = "redis")]
mod earlier;
#[cfg(feature = "redis")]
mod erase;
#[cfg(feature = "redis")]
mod listing;
#[cfg(feature = "redis")]
mod prefixed;
#[cfg(feature = "redis")]
pub(crate) mod scope;
mod traits;

#[cfg(feature = "redis")]
pub use self::prefixed::PrefixedEntity;
pub use self::traits::Entity;
#[cfg(feature = "redis")]
pub use self::traits::Erasable;
