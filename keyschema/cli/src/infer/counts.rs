//! What is counted for a kind of keys.

use keyschema_core::RedisType;

use crate::facts::{Expiry, Facts};

const SECOND: u64 = 1_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// The lives that people choose. Some of one has passed by the time that we see it.
const USUAL_TTLS: [u64; 18] = [
    10 * SECOND,
    30 * SECOND,
    MINUTE,
    2 * MINUTE,
    5 * MINUTE,
    10 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    7 * DAY,
    14 * DAY,
    30 * DAY,
    90 * DAY,
    365 * DAY,
];

#[derive(Clone, Default)]
pub struct Counts {
    pub stored: u64,
    /// How often the log has such a key.
    pub used: u64,
    /// What TYPE has replied, and how often. It is sorted.
    pub types: Vec<(String, u64)>,
    pub expiring: u64,
    pub longest_life_ms: u64,
}

impl Counts {
    #[inline]
    pub fn add_stored(&mut self, facts: &Facts) {
        self.stored += 1;

        if let Some(name) = &facts.redis_type {
            self.add_type(name, 1);
        }
        if let Some(Expiry::InMilliseconds(left)) = facts.expiry {
            self.expiring += 1;
            self.longest_life_ms = self.longest_life_ms.max(left);
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.stored += other.stored;
        self.used += other.used;
        self.expiring += other.expiring;
        self.longest_life_ms = self.longest_life_ms.max(other.longest_life_ms);

        for (name, count) in &other.types {
            self.add_type(name, *count);
        }
    }

    pub fn total(&self) -> u64 {
        self.stored + self.used
    }

    /// Only if all keys have the same.
    pub fn redis_type(&self) -> Option<RedisType> {
        let [(name, _)] = &self.types[..] else {
            return None;
        };
        RedisType::ALL
            .iter()
            .copied()
            .find(|each| each.type_reply() == Some(name))
    }

    /// Only if all keys expire. It is at least the longest life that any has left.
    pub fn ttl_ms(&self) -> Option<u64> {
        if self.expiring == 0 || self.expiring < self.stored {
            return None;
        }

        let usual = USUAL_TTLS
            .into_iter()
            .find(|&ttl| ttl >= self.longest_life_ms);
        usual.or(self.longest_life_ms.checked_next_multiple_of(365 * DAY))
    }

    fn add_type(&mut self, name: &str, count: u64) {
        match self
            .types
            .binary_search_by(|(known, _)| known.as_str().cmp(name))
        {
            Ok(position) => self.types[position].1 += count,
            Err(position) => self.types.insert(position, (name.to_owned(), count)),
        }
    }
}

/// As `#[ttl]` takes it.
pub fn written_ttl(milliseconds: u64) -> String {
    let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")];
    let exact = units
        .into_iter()
        .find(|(size, _)| milliseconds.is_multiple_of(*size));

    let (size, unit) = exact.unwrap_or((1, "ms"));
    format!("{}{unit}", milliseconds / size)
}
