//! Lets clients take keys. Redirects and retries are the client's own business.

#[cfg(all(feature = "redis", feature = "lua"))]
pub(crate) mod asynchronous;
#[cfg(feature = "fred")]
mod fred;
#[cfg(all(feature = "redis", feature = "lua"))]
mod invoke;
#[cfg(feature = "redis")]
mod redis;
