//! `derive(KeyPart)` and `derive(StableId)`.

mod bodies;
mod fields;
mod form;
mod impls;
mod model;

pub(crate) use self::impls::emit;
pub(crate) use self::model::{Part, PartTrait};
