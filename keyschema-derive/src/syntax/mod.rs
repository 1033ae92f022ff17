//! Attributes as they are written. Nothing here knows what a name refers to.

pub(crate) mod attributes;
pub(crate) mod entries;
pub(crate) mod key_type;
mod list;
pub(crate) mod options;
pub(crate) mod params;
#[cfg(feature = "lua")]
pub(crate) mod scripts;
pub(crate) mod template;
pub(crate) mod ttl;
pub(crate) mod was;
