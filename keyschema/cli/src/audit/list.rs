//! Reads a saved list of keys. One thread matches them while another counts.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::{mem, thread};

use anyhow::Result;

use super::census::{Census, Facts};
use super::rules::{Class, Rules};
use crate::progress::Progress;
use crate::{input, quoted};

const BATCH_BYTES: usize = 64 << 10;

/// Bounds the memory, should counting be slower than matching.
const MAX_WAITING_BATCHES: usize = 4;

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

    thread::scope(|scope| {
        scope.spawn(|| {
            for batch in receiver {
                batch.record(rules, census);
            }
        });
        send_batches(path, rules, sender)
    })
}

/// It owns the sender, so that the counting thread ends with it, even after an error.
fn send_batches(path: &Path, rules: &Rules<'_>, sender: SyncSender<Batch>) -> Result<()> {
    let progress = Progress::new("bytes", None);
    let mut batch = Batch::default();

    input::for_each_line(path, &progress.bar, |line| {
        let key = quoted::listed_key(line);
        batch.push(&key, rules.classify(&key));
        if batch.is_full() {
            sender.send(batch.take())?;
        }
        Ok(())
    })?;

    sender.send(batch)?;
    Ok(())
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
