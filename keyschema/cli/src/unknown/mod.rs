//! Counts the keys that match no entry, by their shape, in bounded memory.

mod merge;
mod shape;
mod tally;

use std::cmp::Reverse;

use foldhash::HashSet;

pub use self::merge::Renaming;
use self::merge::merge_values;
pub use self::shape::shape_of;
use self::shape::{write_outline, write_shape};
pub use self::tally::Shape;
use self::tally::{Shapes, Tally};
use crate::facts::{Expiry, Facts};
use crate::mask::Mask;
use crate::output::shown;

/// With this many shapes, those that differ in a value are merged, and rare ones are set aside.
const CAPACITY: usize = 10_000;

#[derive(Default)]
pub struct UnknownKeys {
    shapes: Shapes,
    /// The shapes that have been set aside.
    others: Tally,
    /// Kept from key to key, so that a shape which is already known allocates nothing.
    buffer: Vec<u8>,
}

/// The unknown keys of one shape, for a report.
pub struct Group {
    pub shape: String,
    pub tally: Tally,
}

impl UnknownKeys {
    pub fn add_stored(&mut self, key: &[u8], facts: &Facts, mask: &Mask) {
        self.read_shape(key, mask);
        let tally = self.tally_of_shape(key, mask);

        tally.weight.add(facts.bytes.unwrap_or(0));
        tally.distinct += 1;
        if let Some(Expiry::Never) = facts.expiry {
            tally.never_expiring += 1;
        }
        if let Some(redis_type) = &facts.redis_type
            && !tally.types.contains(redis_type)
        {
            tally.types.insert(redis_type.clone());
        }
    }

    /// A request counts once for a shape, however many of its `keys` have that shape.
    pub fn add_request(&mut self, keys: &[&[u8]], mask: &Mask) {
        let mut shapes = HashSet::default();
        let mut outlines = HashSet::default();

        for key in keys {
            self.read_shape(key, mask);

            // Most requests have one key, and need no allocation.
            let mut is_distinct = true;
            if keys.len() > 1 {
                if !shapes.insert(self.buffer.clone()) {
                    continue;
                }
                let mut outline = Vec::new();
                write_outline(&self.buffer, &mut outline);
                is_distinct = outlines.insert(outline);
            }

            let tally = self.tally_of_shape(key, mask);
            tally.weight.add(0);
            tally.distinct += u64::from(is_distinct);
        }
    }

    /// The commonest shapes, up to `limit`, and then one group for all the rest.
    pub fn into_groups(mut self, limit: usize, mask: &Mask) -> Vec<Group> {
        let mut groups = Vec::new();
        for (shape, tally) in self.take_commonest(limit, mask) {
            let shape = shown(&shape);
            groups.push(Group { shape, tally });
        }

        if self.others.weight.count > 0 {
            groups.push(Group {
                shape: "other shapes".to_owned(),
                tally: self.others,
            });
        }
        groups
    }

    fn read_shape(&mut self, key: &[u8], mask: &Mask) {
        self.buffer.clear();
        write_shape(key, mask, &mut self.buffer);
    }

    /// For the shape that has just been read.
    fn tally_of_shape(&mut self, key: &[u8], mask: &Mask) -> &mut Tally {
        if self.shapes.len() >= CAPACITY {
            let commonest = self.take_commonest(CAPACITY / 4, mask);
            self.shapes.extend(commonest);
        }

        let shape = self.buffer.as_slice();
        if !self.shapes.contains_key(shape) {
            let first = Tally {
                example: mask.sample(key),
                ..Tally::default()
            };
            self.shapes.insert(shape.into(), first);
        }
        self.shapes.get_mut(shape).expect("it has been inserted")
    }

    /// Takes all shapes out, and sets aside those that it does not return.
    fn take_commonest(&mut self, limit: usize, mask: &Mask) -> Vec<(Shape, Tally)> {
        merge_values(&mut self.shapes, mask);

        let mut shapes: Vec<_> = self.shapes.drain().collect();
        shapes.sort_unstable_by(|(a_shape, a), (b_shape, b)| {
            let order = |tally: &Tally| Reverse((tally.weight.count, tally.weight.bytes));
            (order(a), a_shape).cmp(&(order(b), b_shape))
        });

        for (_, rare) in shapes.drain(limit.min(shapes.len())..) {
            self.others.absorb(rare);
        }
        shapes
    }
}
