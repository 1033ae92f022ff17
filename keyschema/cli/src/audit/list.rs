//! Reads a saved list of keys. One thread matches them while another counts.

use std::path::Path;
use std::sync::mpsc;
use std::{mem, thread};

use anyhow::Result;

use super::census::{Census, Class, Facts, Rules};
use crate::input;
use crate::progress::Progress;

const BATCH_BYTES: usize = 64 << 10;

/// Keys end to end, with the length of each.
#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    keys: Vec<(usize, Class)>,
}

pub fn all(path: &Path, rules: &Rules<'_>, census: &mut Census) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel::<Batch>(4);
    thread::scope(|scope| {
        scope.spawn(|| {
            receiver
                .into_iter()
                .for_each(|batch| batch.record(rules, census))
        });
        // Moved in, so that an early return ends the other thread too.
        let (sender, mut batch) = (sender, Batch::default());
        input::for_each_line(path, &Progress::new("bytes", None).bar, |line| {
            let key = crate::quoted::listed_key(line);
            batch.bytes.extend_from_slice(&key);
            batch.keys.push((key.len(), rules.classify(&key)));
            if batch.bytes.len() + batch.keys.len() >= BATCH_BYTES {
                let next = Batch {
                    bytes: Vec::with_capacity(BATCH_BYTES),
                    keys: Vec::with_capacity(batch.keys.len()),
                };
                sender.send(mem::replace(&mut batch, next))?;
            }
            Ok(())
        })?;
        Ok(sender.send(batch)?)
    })
}

impl Batch {
    fn record(&self, rules: &Rules<'_>, census: &mut Census) {
        let mut rest = &self.bytes[..];
        for &(len, class) in &self.keys {
            let key;
            (key, rest) = rest.split_at(len);
            census.record(key, class, &Facts::default(), rules);
        }
    }
}
