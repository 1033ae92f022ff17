//! Lets clients take keys. Redirects and retries are the client's own business.

#[cfg(feature = "fred")]
mod fred;
#[cfg(feature = "redis")]
mod redis;
