//! What stands in the signatures of [typed keys](crate::typed). [`Command`] has an example.

// A method of a typed key (`kinds`) makes one `Step`, and picks a decoder from `reply`. A `Command`
// is a `Request` of some steps, with the decoder of them all. When it is sent, `expiry` adds to each
// step what keeps its TTL, and `request` packs the result into one message.

mod arguments;
mod atomic;
mod errors;
mod expiry;
mod group;
mod kinds;
pub mod mode;
mod raw;
mod reader;
mod reply;
mod request;
mod send;
mod step;
mod value;

pub use self::arguments::{AsValue, Number, Pair, Score, Values};
pub use self::atomic::{IntoCommand, atomic};
pub use self::group::{Members, Whole};
pub use self::reader::Reader;
pub use self::value::Command;
