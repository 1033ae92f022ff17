//! What a [`Command`](crate::Command) may do, as its second parameter.
//!
//! ```
//! use keyschema::command::mode::{Read, Write};
//! use keyschema::{Command, KeySchema};
//!
//! #[derive(KeySchema)]
//! #[keys(name: string<String> = "user:{id}:name")]
//! struct User { #[hash_tag] id: u64 }
//!
//! let name = User::keys(42).name();
//! let get: Command<Option<String>, Read> = name.get();
//! let set: Command<(), Write> = name.set("Ann");
//! let either: [Command<()>; 2] = [set.ignore(), get.ignore()];
//! ```

/// It changes nothing.
pub enum Read {}

/// It may change a key, and can be told how to treat the key's life.
pub enum Write {}

/// It is from `command`, and takes more arguments.
pub enum Raw {}

/// It may be anything, and is ready to send.
pub enum Any {}

/// [`Write`] or [`Raw`].
#[diagnostic::on_unimplemented(
    message = "this command is no single write, so it has no life to set",
    note = "in `atomic`, call this on each write"
)]
pub trait Writes {}

#[diagnostic::do_not_recommend]
impl Writes for Write {}

#[diagnostic::do_not_recommend]
impl Writes for Raw {}
