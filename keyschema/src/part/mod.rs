//! The values that may stand in a key.

pub(crate) mod as_part;
mod builtin;
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
mod dates;
pub(crate) mod displayed;
mod escaped;
#[doc(hidden)]
pub(crate) mod probe;
pub mod signatures;
mod traits;

pub use self::as_part::AsPart;
pub use self::escaped::Escaped;
pub use self::traits::{KeyPart, OptOuts, Spelled, StableId, Text, Value};
