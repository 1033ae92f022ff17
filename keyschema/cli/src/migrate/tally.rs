//! Counts what becomes of the keys.

use std::collections::{BTreeMap, BTreeSet};

use super::fate::Fate;
use super::matches::Matches;
use super::memory::Memory;
use super::origin::Origin;
use crate::coverage::Coverage;
use crate::mask::{Mask, show};

const SAMPLES: usize = 3;
const LARGEST: usize = 5;
const MAX_PROBLEMS: usize = 10;

#[derive(Default)]
pub struct Tally {
    pub coverage: Coverage,
    /// Why the run is not whole, even though it goes on.
    pub gaps: Vec<String>,
    pub matches: Matches,
    /// By the position of the origin. A move that another contract began has none.
    pub counts: BTreeMap<(Option<usize>, Fate), Count>,
    /// The largest first.
    pub largest: Vec<LargeValue>,
    /// As they were before the first write.
    pub primaries: Vec<Memory>,
    pub pass: PassTally,
    /// Why the run ends early. Moves that are under way are still finished.
    pub stop: Option<String>,
}

/// What starts afresh with each pass.
#[derive(Default)]
pub struct PassTally {
    pub scanned: u64,
    /// Keys with earlier names that `--ignore` matches.
    pub ignored: u64,
    /// Whether another pass could find something else than this one did.
    pub has_worked: bool,
    /// Whether the next pass may move or delete a key that this one could not.
    pub has_freed_keys: bool,
    pub problems: BTreeSet<String>,
}

#[derive(Default)]
pub struct Count {
    pub keys: u64,
    pub samples: Vec<String>,
}

#[derive(PartialEq)]
pub struct LargeValue {
    pub bytes: u64,
    pub origin: Option<usize>,
    pub name: String,
}

/// A key that the run is dealing with.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub origin: Option<&'a Origin>,
    pub old: &'a str,
    /// It is empty if there is none.
    pub new: &'a str,
}

impl Tally {
    /// Whatever was left or went wrong is met again by the next pass, so it is forgotten.
    pub fn begin_pass(&mut self) {
        self.counts.retain(|(_, fate), _| !fate.is_left());
        self.pass = PassTally::default();
    }

    pub fn record(&mut self, key: Subject<'_>, fate: Fate, mask: &Mask) {
        if !fate.is_left() {
            self.pass.has_worked = true;
        }

        let count = self
            .counts
            .entry((key.origin_position(), fate))
            .or_default();
        count.keys += 1;

        if count.samples.len() < SAMPLES {
            let mut sample = name(key.old, mask);
            if !key.new.is_empty() {
                sample += &format!(" -> {}", name(key.new, mask));
            }
            count.samples.push(sample);
        }
    }

    pub fn record_size(&mut self, key: Subject<'_>, bytes: u64, mask: &Mask) {
        let place = self.largest.partition_point(|larger| larger.bytes >= bytes);
        if place == LARGEST {
            return;
        }

        let value = LargeValue {
            bytes,
            origin: key.origin_position(),
            name: name(key.old, mask),
        };
        if !self.largest.contains(&value) {
            self.largest.insert(place, value);
            self.largest.truncate(LARGEST);
        }
    }

    pub fn problem(&mut self, problem: String) {
        if self.pass.problems.len() < MAX_PROBLEMS {
            self.pass.problems.insert(problem);
        }
    }

    /// Only the first reason is kept. Later ones tend to follow from it.
    pub fn stop(&mut self, reason: impl Into<String>) {
        self.stop.get_or_insert_with(|| reason.into());
    }
}

impl Subject<'_> {
    fn origin_position(&self) -> Option<usize> {
        self.origin.map(|origin| origin.position)
    }
}

fn name(key: &str, mask: &Mask) -> String {
    let shown = show(&mask.sample(key.as_bytes()));
    shown.unwrap_or_else(|| format!("a key in slot {}", keyschema::slot(key)))
}
