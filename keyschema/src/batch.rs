//! Keys of many entities, split by slot.

use std::collections::HashMap;
use std::ops::Deref;
use std::slice;

use crate::key::Key;
use crate::same_slot::{Keys, SameSlot};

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
    let mut batches: Vec<OpenBatch> = Vec::new();
    let mut batch_of_slot = HashMap::new();

    for (position, key) in keys.into_iter().enumerate() {
        let key: Key = key.into();
        let index = *batch_of_slot.entry(key.slot()).or_insert(batches.len());
        if index == batches.len() {
            batches.push(OpenBatch::new());
        }

        batches[index].keys.push(key);
        batches[index].positions.push(position);
    }

    batches.into_iter().map(OpenBatch::close).collect()
}

/// A batch that may still get more keys.
struct OpenBatch {
    keys: Vec<Key>,
    positions: Vec<usize>,
}

impl OpenBatch {
    fn new() -> Self {
        Self {
            // Most slots get one key, and a `Vec` would make room for four.
            keys: Vec::with_capacity(1),
            positions: Vec::new(),
        }
    }

    fn close(self) -> Batch {
        Batch {
            keys: SameSlot(Keys::Many(self.keys)),
            positions: self.positions,
        }
    }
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

impl<'a> IntoIterator for &'a Batch {
    type Item = &'a Key;
    type IntoIter = slice::Iter<'a, Key>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
