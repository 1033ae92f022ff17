//! What is counted for each shape.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::heaviest::Weight;
use crate::mask::Sample;

pub type Shape = Box<[u8]>;
pub type Shapes = HashMap<Shape, Tally>;

#[derive(Default)]
pub struct Tally {
    /// Keys, or requests.
    pub weight: Weight,
    /// The count that it adds to another shape. A request with `ann:inbox` and `bob:inbox` counts
    /// for both, but only once for `<text>:inbox`.
    pub distinct: u64,
    pub never_expiring: u64,
    pub types: BTreeSet<String>,
    pub example: Sample,
}

impl Tally {
    pub fn absorb(&mut self, other: Self) {
        self.weight.count += other.distinct;
        self.weight.bytes += other.weight.bytes;
        self.distinct += other.distinct;
        self.never_expiring += other.never_expiring;
        self.types.extend(other.types);

        // The least, so that a report does not depend on the order of a hash table.
        self.example = [self.example.take(), other.example]
            .into_iter()
            .flatten()
            .min();
    }
}
