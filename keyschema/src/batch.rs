//! Keys of many entities, split by slot.

use std::collections::HashMap;
use std::ops::Deref;

use crate::same_slot::Keys;
use crate::{Key, SameSlot};

/// Splits keys into one batch for each slot, in the order in which the slots first appear.
///
/// Each batch is one command. Separate commands are not atomic together.
///
/// ```
/// #[derive(keyschema::KeySchema)]
/// #[keys(name = "user:{id}:name", mail = "user:{id}:mail")]
/// struct User { #[hash_tag] id: u64 }
///
/// let (one, two) = (User::keys(1), User::keys(2));
/// let batches = keyschema::by_slot([one.name(), two.name(), one.mail()]);
///
/// assert_eq!(batches[0].keys()[..], ["user:{1}:name", "user:{1}:mail"]);
/// assert_eq!(batches[0].positions(), [0, 2]);
/// assert_eq!(batches[1].positions(), [1]);
/// ```
pub fn by_slot(keys: impl IntoIterator<Item: Into<Key>>) -> Vec<Batch> {
    let mut batches: Vec<(Vec<Key>, Vec<usize>)> = Vec::new();
    let mut batch_of_slot = HashMap::new();
    for (position, key) in keys.into_iter().map(Into::into).enumerate() {
        let index = *batch_of_slot.entry(key.slot()).or_insert_with(|| {
            batches.push((Vec::with_capacity(1), Vec::new()));
            batches.len() - 1
        });
        batches[index].0.push(key);
        batches[index].1.push(position);
    }
    let batch = |(keys, positions)| Batch {
        keys: SameSlot(Keys::Many(keys)),
        positions,
    };
    batches.into_iter().map(batch).collect()
}

/// The keys of one slot, with where each stood in the input of [`by_slot`], which has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    keys: SameSlot,
    positions: Vec<usize>,
}

impl Batch {
    /// The keys, in input order. The batch also derefs to them.
    pub fn keys(&self) -> &SameSlot {
        &self.keys
    }

    /// Each key's index in the input, which is where its reply belongs.
    pub fn positions(&self) -> &[usize] {
        &self.positions
    }
}

impl Deref for Batch {
    type Target = SameSlot;

    fn deref(&self) -> &SameSlot {
        &self.keys
    }
}
