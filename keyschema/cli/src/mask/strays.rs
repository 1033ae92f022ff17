//! Counts the keys that match nothing.

use foldhash::HashMap;

use super::{Mask, Sample, is_separator, show};
use crate::heaviest::{Heaviest, Weight};
use crate::output::shown;

/// More first words than this before one and the same rest are values, and no namespaces.
const MAX_NAMESPACES: usize = 20;

/// Keys that match nothing, by shape.
#[derive(Default)]
pub struct Strays {
    shapes: Heaviest<(Box<[u8]>, Sample)>,
    pub total: Weight,
    buffer: Vec<u8>,
}

impl Strays {
    pub fn add(&mut self, key: &[u8], bytes: u64, mask: &Mask) {
        self.total.add(bytes);
        self.buffer.clear();
        mask.write_shape(key, &mut self.buffer);
        self.shapes.add(&self.buffer, bytes, || {
            (self.buffer[..].into(), mask.sample(key))
        });
    }

    /// The commonest shapes, each with an example, and then one row for all the rest.
    pub fn rows(&self, most: usize, mask: &Mask) -> Vec<(String, Weight, Option<String>)> {
        let shapes = self.shapes.sorted(|(shape, _)| shape.clone());
        let cut = |shape: &[u8]| shape.iter().position(is_separator).unwrap_or(shape.len());
        let mut first_words: HashMap<&[u8], usize> = HashMap::default();
        shapes
            .iter()
            .for_each(|(_, (shape, _))| *first_words.entry(&shape[cut(shape)..]).or_default() += 1);

        let (mut rows, mut row_of) = (Vec::new(), HashMap::default());
        for (weight, (shape, sample)) in shapes {
            let (first, rest) = shape.split_at(cut(shape));
            let is_value = !first.is_empty()
                && first_words[rest] > MAX_NAMESPACES
                && !mask.words.contains(first);
            let name = shown(&[if is_value { b"<text>" } else { first }, rest].concat());
            let row = *row_of.entry(name.clone()).or_insert_with(|| {
                rows.push((name, Weight::default(), show(sample)));
                rows.len() - 1
            });
            rows[row].1.count += weight.count;
            rows[row].1.bytes += weight.bytes;
        }
        rows.sort_by_key(|(_, weight, _)| std::cmp::Reverse(weight.count));
        rows.truncate(most);
        let rest = rows.iter().fold(self.total, |rest, (_, row, _)| Weight {
            count: rest.count - row.count,
            bytes: rest.bytes - row.bytes,
        });
        rows.extend((rest.count > 0).then(|| ("other shapes".to_owned(), rest, None)));
        rows
    }
}
