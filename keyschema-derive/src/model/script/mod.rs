//! A script's KEYS and ARGV, resolved, and its source, checked.

mod args;
mod encoding;
mod keys;
mod params;
mod resolved;
mod source;

pub(crate) use self::args::ScriptArg;
pub(crate) use self::encoding::Encoding;
pub(crate) use self::keys::ScriptKey;
pub(in crate::model) use self::resolved::resolve_all;
pub(crate) use self::resolved::{Checking, Script};
