//! All that a run has seen, live or in a log.

use super::counters::{Counters, SlotCounters};
use super::requests::Requests;

#[derive(Default)]
pub struct Observed<'a> {
    pub seconds: f64,
    /// Empty for a log.
    pub primaries: Vec<PrimaryCounters>,
    /// `None` without MONITOR.
    pub requests: Option<Requests<'a>>,
    pub problems: Vec<String>,
}

pub struct PrimaryCounters {
    pub address: String,
    pub counters: Counters,
}

impl Observed<'_> {
    /// The slots of all primaries, in no order.
    pub fn slot_counters(&self) -> impl Iterator<Item = (&u16, &SlotCounters)> {
        let primaries = self.primaries.iter();
        primaries.flat_map(|primary| &primary.counters.slots)
    }
}
