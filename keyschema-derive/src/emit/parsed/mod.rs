//! `parse_key`, and the enum that it returns.

mod parse_key;
mod traits;
mod variants;

pub(super) use self::parse_key::parse_key;
pub(super) use self::traits::trait_impls;
pub(super) use self::variants::{Variant, definition, variants};
