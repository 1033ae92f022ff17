//! From a schema to tokens. Nothing here can fail.
//!
//! The handle and the parsed enum stand beside the struct. All else is in one `const _: () = {..}`,
//! where `__keyschema` names the runtime's `__private` module and `__KEYSCHEMA_LAYOUT` the layout.

mod accessors;
mod aliases;
pub(crate) mod assertions;
mod checks;
mod context;
#[cfg(feature = "catalog")]
mod description;
mod docs;
mod entity;
mod expressions;
mod forward;
mod handle;
mod layout;
mod methods;
mod parsed;
mod prefix;
mod returns;
mod schema;
#[cfg(feature = "lua")]
mod scripts;
mod typed;
mod values;

pub(crate) use self::schema::schema;
