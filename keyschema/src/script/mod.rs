//! Calls of Lua scripts, ready for any client.

mod arguments;
#[doc(hidden)]
pub(crate) mod argv;
mod call;

pub use self::arguments::{ScriptArgument, ScriptText};
pub use self::call::{ScriptCall, join, script_call};
