//! Tells values from constant words by how they vary.
//!
//! `feed:home:<n>` and `feed:list:<n>` stay two shapes. But `ann:inbox:<n>`, `bob:inbox:<n>` and twenty
//! more become `<text>:inbox:<n>`, since so many shapes differ in that one word.

use foldhash::HashMap;

use super::shape::{ANY_TEXT, MAX_WORDS, words, write_outline};
use super::tally::{Shape, Shapes};
use crate::heaviest::outsized;
use crate::mask::Mask;

/// If more different words than this stand in one place, they are values.
const MAX_CONSTANTS: usize = 20;

/// Even among many others, a word with this many keys, and a fair share of them, is a constant.
const MIN_KEYS_OF_A_CONSTANT: u64 = 10;

/// Which shapes are compared with each other. They always agree before the word in question.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Same,
    /// With the same separators, for keys that have several values.
    Alike,
}

/// A shape, cut around one word.
struct Cut<'a> {
    before: &'a [u8],
    word: &'a [u8],
    after: &'a [u8],
}

/// The shapes that are compared with each other.
#[derive(Default)]
struct Family<'a> {
    keys_by_word: HashMap<&'a [u8], u64>,
    keys: u64,
}

/// What some shapes become once their values are known.
pub struct Renaming(HashMap<Shape, Shape>);

impl Renaming {
    /// Each shape comes with a count.
    pub fn new<'s>(counted: impl Iterator<Item = (&'s Shape, u64)>, mask: &Mask) -> Self {
        let mut shapes = Shapes::default();
        for (shape, count) in counted {
            let tally = shapes.entry(shape.clone()).or_default();
            tally.weight.count += count;
            tally.distinct += count;
        }
        merge_values(&mut shapes, mask)
    }

    pub fn apply(&self, mut shape: Shape) -> Shape {
        while let Some(new) = self.0.get(&shape) {
            shape = new.clone();
        }
        shape
    }
}

pub fn merge_values(shapes: &mut Shapes, mask: &Mask) -> Renaming {
    let mut renaming = Renaming(HashMap::default());

    // A masked shape has no word that could be a value.
    if !mask.show_values {
        return renaming;
    }

    let word_counts = shapes.keys().map(|shape| words(shape).count());
    let positions = word_counts.max().unwrap_or(0).min(MAX_WORDS);

    for ending in [Ending::Same, Ending::Alike] {
        for position in 0..positions {
            for (old, new) in renamings(shapes, position, ending, mask) {
                let tally = shapes.remove(&old).unwrap_or_default();
                shapes.entry(new.clone()).or_default().absorb(tally);
                renaming.0.insert(old, new);
            }
        }
    }
    renaming
}

/// Each shape whose word at `position` is a value, with its new shape.
fn renamings(shapes: &Shapes, position: usize, ending: Ending, mask: &Mask) -> Vec<(Shape, Shape)> {
    let cuts = || {
        let shapes = shapes.iter();
        shapes.filter_map(|(shape, tally)| Some((shape, tally, Cut::new(shape, position)?)))
    };

    let mut families: HashMap<Vec<u8>, Family<'_>> = HashMap::default();
    for (_, tally, cut) in cuts() {
        let family = families.entry(cut.family(ending)).or_default();
        *family.keys_by_word.entry(cut.word).or_default() += tally.weight.count;
        family.keys += tally.weight.count;
    }

    let mut renamings = Vec::new();
    for (shape, _, cut) in cuts() {
        let is_settled =
            cut.word.is_empty() || cut.word.starts_with(b"<") && cut.word.ends_with(b">");
        let family = &families[&cut.family(ending)];

        if !is_settled && !mask.is_public(cut.word) && family.is_value(cut.word, ending) {
            let new = [cut.before, ANY_TEXT, cut.after].concat();
            renamings.push((shape.clone(), new.into()));
        }
    }
    renamings
}

impl<'a> Cut<'a> {
    fn new(shape: &'a [u8], position: usize) -> Option<Self> {
        let (word, _) = words(shape).nth(position)?;
        let earlier = words(shape).take(position);
        let start = earlier
            .map(|(word, separator)| word.len() + separator.len())
            .sum();

        Some(Self {
            before: &shape[..start],
            word,
            after: &shape[start + word.len()..],
        })
    }

    fn family(&self, ending: Ending) -> Vec<u8> {
        let mut name = [self.before, ANY_TEXT].concat();
        match ending {
            Ending::Same => name.extend_from_slice(self.after),
            Ending::Alike => write_outline(self.after, &mut name),
        }
        name
    }
}

impl Family<'_> {
    fn is_value(&self, word: &[u8], ending: Ending) -> bool {
        let was_merged_before = ending == Ending::Same && self.keys_by_word.contains_key(ANY_TEXT);
        let varies = was_merged_before || self.keys_by_word.len() > MAX_CONSTANTS;

        varies && outsized(self.keys_by_word[word], self.keys, MIN_KEYS_OF_A_CONSTANT).is_none()
    }
}
