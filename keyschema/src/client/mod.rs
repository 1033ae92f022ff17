//! Lets clients take keys. Redirects and retries are the client's own business.

#[cfg(feature = "redis")]
pub(crate) mod asynchronous;
#[cfg(feature = "fred")]
mod fred;
#[cfg(all(feature = "redis", feature = "lua"))]
mod invoke;
#[cfg(feature = "redis")]
mod redis;
