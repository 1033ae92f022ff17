//! What generated code uses. Not public API: it changes with the derive, which is pinned exactly.

pub use std::option::Option::{self, None, Some};
pub use std::string::String;
pub use std::{fmt, vec};

#[cfg(feature = "catalog")]
pub use crate::catalog::{collisions::Template, contract, description::*};
pub use crate::layout::{Entry, Layout, Piece, Shape, ambiguous_format, split};
#[cfg(feature = "cli")]
pub use crate::layout::{Integer, MAX_VALUES, read::without_prefix, value_count};
pub use crate::part::probe::{
    Borrowed, Declared, Displayed, Fallibility, Flag, NoKeyPart, Parse, Probe,
};
#[cfg(feature = "redis")]
pub use crate::rename::{server_type, side_keys::SideKey};
pub use crate::same_slot::Keys;
#[cfg(feature = "lua")]
pub use crate::script::{arguments::Arguments, join, script_call};
pub use crate::slot::portable_slot;
pub use crate::tag::{Tag, earlier_name};
pub use crate::writer::{Parts, Sink, Value, Writer};
use crate::{Error, Key, OldNames, SameSlot};

/// The keys must come from one handle.
#[inline(always)]
pub fn group(keys: Keys) -> SameSlot {
    SameSlot(keys)
}

/// Leaves out any old name that is now a key in use: deleting or moving that would lose data.
pub fn old_names(
    layout: &Layout,
    redis_type: Option<&'static str>,
    current: Key,
    mut old: Vec<Key>,
) -> OldNames {
    old.retain(|name| layout.read(name.as_bytes()).is_none());
    OldNames {
        current,
        old,
        redis_type,
    }
}

/// Reports a refused tag under the template of the key that was asked for.
#[inline(always)]
pub fn tag_for<T>(handle: Result<T, Error>, template: &'static str) -> Result<T, Error> {
    handle.map_err(|error| error.in_template(template))
}

/// `Debug` for a variant of a parsed key.
pub fn debug_variant(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    fields: &[(&str, &dyn fmt::Debug)],
) -> fmt::Result {
    let mut output = f.debug_struct(name);
    for (name, value) in fields {
        output.field(name, value);
    }
    output.finish()
}

#[cfg(feature = "redis")]
pub mod rename {
    pub use crate::rename::protocol::*;
}
