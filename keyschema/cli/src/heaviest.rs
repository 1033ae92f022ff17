//! Finds the heaviest of any number of things, in bounded memory.

use std::hash::{BuildHasher as _, Hash};
use std::ops::{AddAssign, Sub};

use foldhash::HashMap;
use foldhash::quality::RandomState;

/// Up to this many different things, the counts are exact.
const CAPACITY: usize = 50_000;

/// With fewer keys or requests than this, a large share is no sign of anything.
pub const MIN_TELLING_COUNT: u64 = 100;

/// A number of keys or requests, and their bytes.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub count: u64,
    pub bytes: u64,
}

pub struct Weighed<T> {
    pub weight: Weight,
    pub item: T,
}

/// Weighs things by name. When it is full it forgets the light ones, and a heavy one comes up often
/// enough to stay.
pub struct Heaviest<T> {
    /// By a hash of the name, so that a long name costs nothing.
    items: HashMap<u64, Weighed<T>>,
    hasher: RandomState,
    /// No count is short by more than this.
    pub undercount: u64,
}

impl Weight {
    /// Counts one more, of this size.
    pub fn add(&mut self, bytes: u64) {
        self.count += 1;
        self.bytes += bytes;
    }
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.bytes += other.bytes;
    }
}

impl Sub for Weight {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            count: self.count - other.count,
            bytes: self.bytes - other.bytes,
        }
    }
}

impl<T> Weighed<T> {
    /// With no weight yet.
    pub fn new(item: T) -> Self {
        Self {
            weight: Weight::default(),
            item,
        }
    }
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
    /// Counts one more of `name`, and returns its item, which `new` makes the first time.
    pub fn add(&mut self, name: impl Hash, bytes: u64, new: impl FnOnce() -> T) -> &mut T {
        if self.items.len() >= CAPACITY {
            self.forget_the_light();
        }

        let entry = self.items.entry(self.hasher.hash_one(name));
        let weighed = entry.or_insert_with(|| Weighed::new(new()));
        weighed.weight.add(bytes);
        &mut weighed.item
    }

    /// In the order of `sort_key`, so that a report does not depend on that of a hash table.
    pub fn weights<'a, K: Ord>(&'a self, sort_key: impl Fn(&'a T) -> K) -> Vec<(&'a T, Weight)> {
        let all = self.items.values().map(|each| (&each.item, each.weight));
        let mut all: Vec<_> = all.collect();
        all.sort_by_key(|&(item, _)| sort_key(item));
        all
    }

    /// Keeps at most an eighth by count, and an eighth by bytes.
    fn forget_the_light(&mut self) {
        let count = self.top_eighth_threshold(|weight| weight.count);
        let bytes = self.top_eighth_threshold(|weight| weight.bytes);
        let is_heavy = |weight: Weight| weight.count > count || weight.bytes > bytes;

        // `retain` would leave tombstones in the table, which slow every later lookup.
        let all = self.items.drain();
        let kept: Vec<_> = all.filter(|(_, each)| is_heavy(each.weight)).collect();
        self.items.extend(kept);

        self.undercount += count;
    }

    fn top_eighth_threshold(&self, measure: fn(Weight) -> u64) -> u64 {
        let weights = self.items.values().map(|each| each.weight);
        let mut measures: Vec<u64> = weights.map(measure).collect();

        let (_, threshold, _) = measures.select_nth_unstable(CAPACITY - CAPACITY / 8);
        *threshold
    }
}

/// The share of `total`, if it is 1% or more, which is too much for one tag or slot.
pub fn outsized(part: u64, total: u64, at_least: u64) -> Option<f64> {
    if part < at_least || part.saturating_mul(100) < total {
        return None;
    }
    Some(part as f64 / total as f64)
}
