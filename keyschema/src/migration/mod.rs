//! Moves a key to a name in another slot, for tools that move many.
//!
//! An application needs only [`OldNames::adopt`](crate::OldNames::adopt). That and `keyschema
//! migrate` both drive a [`Move`], which has an example.

mod adopt;
mod adopter;
mod commands;
mod driver;
mod leftovers;
mod look;
mod mover;
mod protocol;
mod replicas;
mod scripts;
mod side_keys;
mod state;
mod step;
mod transfer;
mod turn;
mod watch;

pub use self::adopter::Adoption;
pub use self::protocol::Move;
pub use self::replicas::expected_replicas;
pub use self::scripts::scripts;
pub use self::side_keys::SideKey;
pub use self::step::{
    Intent, LARGE_VALUE_BYTES, OnConflict, OnDeleted, Options, Outcome, Request, Step,
};
