//! Calls of Lua scripts, ready for any client.

pub(crate) mod arguments;
mod call;

pub use self::arguments::{ScriptArgument, ScriptText};
pub use self::call::{ScriptCall, join, script_call};
