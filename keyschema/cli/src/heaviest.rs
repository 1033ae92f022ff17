//! Finds the heaviest of any number of things, in bounded memory.

use std::hash::{BuildHasher as _, Hash};

use foldhash::HashMap;
use foldhash::quality::RandomState;

/// Up to this many different things, the counts are exact.
const CAPACITY: usize = 50_000;

/// Keys or requests, and bytes.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub count: u64,
    pub bytes: u64,
}

impl Weight {
    pub fn add(&mut self, bytes: u64) {
        self.count += 1;
        self.bytes += bytes;
    }
}

/// When it is full it forgets the light ones. A heavy one comes up often enough to stay.
pub struct Heaviest<T> {
    /// By a hash, so that a long name costs nothing.
    items: HashMap<u64, (Weight, T)>,
    hasher: RandomState,
    /// No count is short by more than this.
    pub undercount: u64,
}

impl<T> Default for Heaviest<T> {
    fn default() -> Self {
        Self {
            items: HashMap::default(),
            hasher: RandomState::default(),
            undercount: 0,
        }
    }
}

impl<T> Heaviest<T> {
    pub fn add(&mut self, name: impl Hash, bytes: u64, new: impl FnOnce() -> T) -> &mut T {
        if self.items.len() >= CAPACITY {
            self.forget_the_light();
        }
        let (weight, item) = self
            .items
            .entry(self.hasher.hash_one(name))
            .or_insert_with(|| (Weight::default(), new()));
        weight.add(bytes);
        item
    }

    /// Keeps at most an eighth by count, and an eighth by bytes.
    fn forget_the_light(&mut self) {
        let threshold = |of: fn(&Weight) -> u64| {
            let mut all: Vec<u64> = self.items.values().map(|(weight, _)| of(weight)).collect();
            *all.select_nth_unstable(CAPACITY - CAPACITY / 8).1
        };
        let (count, bytes) = (
            threshold(|weight| weight.count),
            threshold(|weight| weight.bytes),
        );
        let kept: Vec<_> = self
            .items
            .drain()
            .filter(|(_, (weight, _))| weight.count > count || weight.bytes > bytes)
            .collect();
        self.items.extend(kept);
        self.undercount += count;
    }

    /// The highest count first.
    pub fn sorted<K: Ord>(&self, tie_break: impl Fn(&T) -> K) -> Vec<(Weight, &T)> {
        let mut all: Vec<_> = self
            .items
            .values()
            .map(|(weight, item)| (*weight, item))
            .collect();
        all.sort_by(|a, b| {
            (b.0.count, b.0.bytes)
                .cmp(&(a.0.count, a.0.bytes))
                .then_with(|| tie_break(a.1).cmp(&tie_break(b.1)))
        });
        all
    }
}

/// The share of `total`, if it is so large that one tag or slot should not have it.
pub fn outsized(part: u64, total: u64, at_least: u64) -> Option<f64> {
    (part >= at_least && part.saturating_mul(100) >= total).then(|| part as f64 / total as f64)
}
