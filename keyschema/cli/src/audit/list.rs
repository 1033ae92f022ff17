//! Reads a saved list of keys. One thread matches them while another counts.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::{mem, thread};

use anyhow::Result;

use super::census::Census;
use crate::facts::Facts;
use crate::heaviest::Weight;
use crate::progress::Progress;
use crate::rules::{Class, Rules};
use crate::{input, key_list};

const BATCH_BYTES: usize = 64 << 10;

/// Bounds the memory, should counting be slower than matching.
const MAX_WAITING_BATCHES: usize = 4;

/// With so many slots in use, chance leaves such a gap less than once in a billion lists.
const MIN_TELLING_SLOTS: usize = 200;
const TELLING_GAP: usize = 2_048;

/// Keys end to end in one buffer, so that none needs an allocation of its own.
#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    keys: Vec<ListedKey>,
}

struct ListedKey {
    len: usize,
    class: Class,
}

pub fn count(path: &Path, rules: &Rules<'_>, census: &mut Census) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel::<Batch>(MAX_WAITING_BATCHES);

    let padded_keys = thread::scope(|scope| {
        scope.spawn(|| {
            for batch in receiver {
                batch.record(rules, census);
            }
        });
        send_batches(path, rules, sender)
    })?;

    census.inspection.coverage.file = Some(input::name(path));
    census
        .inspection
        .coverage
        .note_unknown("types, expiries and memory: a list has only names");
    census.warnings.extend(warning_of_one_node(census));

    if padded_keys > 0 {
        census.inspection.problems.insert(format!(
            "{padded_keys} lines match an entry only without the white space around them, and were \
             counted so; remove it, or save the list with --no-raw if it is part of the keys"
        ));
    }
    Ok(())
}

/// It owns the sender, so that the counting thread ends with it, even after an error.
///
/// Returns the number of keys that had white space around them.
fn send_batches(path: &Path, rules: &Rules<'_>, sender: SyncSender<Batch>) -> Result<u64> {
    let progress = Progress::new("bytes", None);
    let mut batch = Batch::default();
    let mut padded_keys = 0;

    key_list::for_each_key(path, &progress.bar, |listed| {
        let mut key = listed.key;
        let mut class = rules.classify(key);

        // White space may be part of a key, so it is padding only if the key makes no sense with it.
        let trimmed = key.trim_ascii();
        let may_be_padded = !listed.is_quoted && trimmed.len() < key.len();
        if may_be_padded
            && matches!(class, Class::Unknown)
            && rules.contract.owner(trimmed).is_some()
        {
            key = trimmed;
            class = rules.classify(key);
            padded_keys += 1;
        }

        batch.push(key, class);
        if batch.is_full() {
            sender.send(batch.take())?;
        }
        Ok(())
    })?;

    sender.send(batch)?;
    Ok(padded_keys)
}

/// Keys spread evenly over the slots, so a wide gap is some other node's share.
fn warning_of_one_node(census: &Census) -> Option<String> {
    let is_in_use = |slot: &Weight| slot.count > 0;
    let in_use = census.slots.iter().filter(|slot| is_in_use(slot)).count();
    let widest_gap = census.slots.split(is_in_use).map(<[Weight]>::len).max()?;

    (in_use >= MIN_TELLING_SLOTS && widest_gap >= TELLING_GAP).then(|| {
        format!(
            "the list has no key in {widest_gap} slots in a row, so it may be of only one node of a \
             cluster; `redis-cli --scan` lists no more than that"
        )
    })
}

impl Batch {
    fn push(&mut self, key: &[u8], class: Class) {
        self.bytes.extend_from_slice(key);
        self.keys.push(ListedKey {
            len: key.len(),
            class,
        });
    }

    fn is_full(&self) -> bool {
        // Each key counts for a byte more, so that empty keys fill a batch too.
        self.bytes.len() + self.keys.len() >= BATCH_BYTES
    }

    /// Leaves an empty batch with room for as many keys.
    fn take(&mut self) -> Self {
        let empty = Self {
            bytes: Vec::with_capacity(BATCH_BYTES),
            keys: Vec::with_capacity(self.keys.len()),
        };
        mem::replace(self, empty)
    }

    fn record(&self, rules: &Rules<'_>, census: &mut Census) {
        let no_facts = Facts::default();
        let mut rest = self.bytes.as_slice();

        for key in &self.keys {
            let (name, after) = rest.split_at(key.len);
            census.record(name, key.class, &no_facts, rules);
            rest = after;
        }
    }
}
