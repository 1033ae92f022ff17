//! From any number of keys to a few kinds of keys, in bounded memory.
//!
//! ```text
//! user:ann:feed:7     a key
//! user:ann:feed:*     its form: what is surely a value is cut out       form.rs, words.rs
//! user:*:feed:*       so is a word with too many others in its place    segments.rs and what it calls
//! user:<text>:feed:<u64>   a kind: keys of one form, with types         kind.rs
//! ```
//!
//! That is done for a batch of keys at a time. A key that fits a kind is only counted.

mod alternatives;
mod carve;
mod crowd;
mod form;
mod kind;
mod learner;
mod mail;
mod segments;
mod strays;
mod words;

pub use self::kind::Kind;
pub use self::learner::Learner;
