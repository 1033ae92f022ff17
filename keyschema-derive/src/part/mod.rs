//! `derive(KeyPart)` and `derive(StableId)`.

mod bodies;
mod fields;
mod form;
mod impls;
mod model;
mod pattern;

pub(crate) use self::impls::emit;
pub(crate) use self::model::{Part, PartTrait};
