//! Counts the keys that match no entry, by their shape.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::heaviest::{Heaviest, Weighed, Weight};
use crate::mask::{ANY_TEXT, Mask, Sample, is_separator, show};
use crate::output::shown;

/// If more first words than this come before the same rest, they are values and not namespaces.
const MAX_NAMESPACES: usize = 20;

#[derive(Default)]
pub struct UnknownKeys {
    shapes: Heaviest<KeyShape>,
    /// Exact, even if some shapes have been forgotten.
    total: Weight,
    /// Kept from key to key, so that a shape which is already known allocates nothing.
    buffer: Vec<u8>,
}

struct KeyShape {
    text: Box<[u8]>,
    example: Sample,
}

/// The unknown keys of one shape, for a report.
pub struct Group {
    pub shape: String,
    pub weight: Weight,
    pub example: Option<String>,
}

impl UnknownKeys {
    pub fn add(&mut self, key: &[u8], bytes: u64, mask: &Mask) {
        self.total.add(bytes);

        self.buffer.clear();
        mask.write_shape(key, &mut self.buffer);
        self.shapes.add(&self.buffer, bytes, || KeyShape {
            text: self.buffer.as_slice().into(),
            example: mask.sample(key),
        });
    }

    /// The commonest shapes, up to `limit`, and then one group for all the rest.
    pub fn groups(&self, limit: usize, mask: &Mask) -> Vec<Group> {
        let shapes = self.shapes.sorted(|shape| &shape.text);
        let mut groups = merge_first_words(&shapes, mask);
        groups.sort_by_key(|group| Reverse(group.weight.count));
        groups.truncate(limit);

        let mut listed = Weight::default();
        for group in &groups {
            listed += group.weight;
        }

        let rest = self.total - listed;
        if rest.count > 0 {
            groups.push(Group {
                shape: "other shapes".to_owned(),
                weight: rest,
                example: None,
            });
        }
        groups
    }
}

impl KeyShape {
    /// The first word, and the rest from its separator on.
    fn split(&self) -> (&[u8], &[u8]) {
        let separator = self.text.iter().position(is_separator);
        self.text.split_at(separator.unwrap_or(self.text.len()))
    }
}

/// Makes one `<text>:inbox:<n>` of `ann:inbox:<n>`, `bob:inbox:<n>` and so on, if there are many.
fn merge_first_words(shapes: &[&Weighed<KeyShape>], mask: &Mask) -> Vec<Group> {
    let mut first_words_before: HashMap<&[u8], usize> = HashMap::default();
    for shape in shapes {
        let (_, rest) = shape.item.split();
        *first_words_before.entry(rest).or_default() += 1;
    }

    let mut groups: Vec<Group> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::default();
    for Weighed { weight, item } in shapes {
        let (first, rest) = item.split();
        let is_one_of_many = first_words_before[rest] > MAX_NAMESPACES;
        let is_value = is_one_of_many && !first.is_empty() && !mask.is_public(first);
        let first = if is_value { ANY_TEXT } else { first };
        let shape = shown(&[first, rest].concat());

        if let Some(&position) = positions.get(&shape) {
            groups[position].weight += *weight;
        } else {
            positions.insert(shape.clone(), groups.len());
            groups.push(Group {
                shape,
                weight: *weight,
                example: show(&item.example),
            });
        }
    }

    groups
}
