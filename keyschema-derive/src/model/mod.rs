//! A schema with its names resolved and its rules checked.
//!
//! Building one always succeeds. After a mistake it holds the best guess at what was meant, so the
//! accessors still exist and their callers raise no further errors.

mod accessor;
mod braces;
mod call;
mod clashes;
mod group;
mod hash_tag;
mod key;
mod key_name;
mod retired;
mod schema;
mod scope;
#[cfg(feature = "lua")]
mod script;
mod stored;
mod tag_field;
mod value;

pub(crate) use self::accessor::Accessor;
pub(crate) use self::call::{Argument, Call};
pub(crate) use self::group::Group;
pub(crate) use self::hash_tag::HashTag;
pub(crate) use self::key::Key;
pub(crate) use self::key_name::EarlierName;
pub(crate) use self::retired::RetiredName;
pub(crate) use self::schema::Schema;
#[cfg(feature = "lua")]
pub(crate) use self::script::{Checking, Encoding, Script, ScriptArg, ScriptKey};
pub(crate) use self::stored::Stored;
pub(crate) use self::value::{Passing, Piece, TemplateView, Value, ValueList};
