//! `keyschema migrate` and `adopt` on real servers.

mod adopt;
mod failures;
mod first_release;
pub mod fixture;
mod live;
mod memory;
mod names;
mod recipes;
mod values;
