//! The values that may stand in a key.

mod builtin;
mod escaped;
#[doc(hidden)]
pub(crate) mod probe;
mod signature;
mod traits;

pub use self::escaped::Escaped;
pub use self::signature::{AsPart, ResultIfText};
pub use self::traits::{KeyPart, OptOuts, StableId, Value};
