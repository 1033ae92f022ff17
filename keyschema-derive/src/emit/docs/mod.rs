//! The key layout as rustdoc.

mod items;
mod page;
mod phrases;
#[cfg(feature = "lua")]
mod scripts;

pub(super) use self::items::{
    PARSE_KEY, constructor, group, key, old_names, parsed_enum, pattern, with_result_note,
};
pub(super) use self::page::handle_page;
#[cfg(feature = "lua")]
pub(super) use self::scripts::script;
