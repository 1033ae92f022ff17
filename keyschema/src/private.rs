//! What generated code uses. Not public API: it changes with the derive, which is pinned exactly.

pub use std::option::Option::{self, None, Some};
pub use std::string::String;
pub use std::{fmt, vec};

use keyschema_core::Reading;
use keyschema_core::bytes::without_prefix;
pub use keyschema_core::{Entry, Layout, Piece, RedisType, Shape, ambiguous_format, split};

#[cfg(feature = "catalog")]
pub use crate::catalog::description::*;
use crate::error::Error;
use crate::key::Key;
use crate::old_names::OldNames;
pub use crate::part::probe::{
    Borrowed, Declared, Displayed, Fallibility, Flag, NoKeyPart, Parse, Probe,
};
pub use crate::part::{OptOuts, Value};
pub use crate::pattern::pattern;
pub use crate::same_slot::Keys;
use crate::same_slot::SameSlot;
#[cfg(feature = "lua")]
pub use crate::script::{arguments::Arguments, join, script_call};
pub use crate::slot::portable_slot;
pub use crate::tag::{Tag, earlier_name};
pub use crate::writer::{Parts, Writer};
pub use crate::{__keyschema_with_catalog as with_catalog, __keyschema_with_lua as with_lua};

// Cargo builds the derive once, with every feature that anything asks for, even a build script. So
// the derive may have a feature that this build of the runtime lacks, and it wraps all that needs
// one in these macros.

#[cfg(feature = "catalog")]
#[doc(hidden)]
#[macro_export]
macro_rules! __keyschema_with_catalog {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "catalog"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __keyschema_with_catalog {
    ($($items:tt)*) => {};
}

#[cfg(feature = "lua")]
#[doc(hidden)]
#[macro_export]
macro_rules! __keyschema_with_lua {
    ({ $($items:tt)* } else { $($error:tt)* }) => { $($items)* };
}

#[cfg(not(feature = "lua"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __keyschema_with_lua {
    ({ $($items:tt)* } else { $($error:tt)* }) => { $($error)* };
}

/// Reads a key as it is stored.
#[inline]
pub fn read<'k>(layout: &Layout, prefix: &str, key: &'k [u8]) -> Option<Reading<'k>> {
    let key = str::from_utf8(key).ok()?;
    layout.read(without_prefix(key, prefix)?)
}

/// The keys must come from one handle.
#[inline(always)]
pub fn group(keys: Keys) -> SameSlot {
    SameSlot(keys)
}

/// Leaves out any old name that is now a key in use: deleting or moving that would lose data.
pub fn old_names(layout: &Layout, prefix: &str, current: Key, mut old: Vec<Key>) -> OldNames {
    old.retain(|name| read(layout, prefix, name.as_bytes()).is_none());
    OldNames { current, old }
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
