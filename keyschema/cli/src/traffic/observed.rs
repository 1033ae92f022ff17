//! All that a run has seen, live or in a log.

use std::path::Path;

use anyhow::Result;
use keyschema::SLOT_COUNT;

use super::counters::{Counters, SlotCounters};
use super::requests::Requests;
use crate::coverage::Coverage;
use crate::input;
use crate::monitor::read_log;
use crate::report::SlotMap;

#[derive(Default)]
pub struct Observed<'a> {
    pub coverage: Coverage,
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

impl<'a> Observed<'a> {
    pub fn from_log(
        path: &Path,
        mut requests: Requests<'a>,
        mut coverage: Coverage,
    ) -> Result<Self> {
        let problem = read_log(path, |request| requests.record(request))?;

        coverage.file = Some(input::name(path));
        coverage
            .note_unknown("what was refused with CROSSSLOT: a log has only the requests that ran");

        Ok(Self {
            coverage,
            seconds: requests.seconds(),
            primaries: Vec::new(),
            requests: Some(requests),
            problems: Vec::from_iter(problem),
        })
    }

    /// The slots of all primaries, in no order.
    pub fn slot_counters(&self) -> impl Iterator<Item = (&u16, &SlotCounters)> {
        let primaries = self.primaries.iter();
        primaries.flat_map(|primary| &primary.counters.slots)
    }

    /// The best measure of load that there is: requests, or else CPU time, or else keys.
    pub fn slot_map(&self) -> Option<SlotMap> {
        if let Some(requests) = &self.requests {
            return Some(SlotMap {
                unit: "requests",
                amounts: requests.slots.clone(),
            });
        }

        let mut amounts = vec![0; SLOT_COUNT.into()];
        for (slot, counters) in self.slot_counters() {
            amounts[usize::from(slot % SLOT_COUNT)] += counters.load();
        }

        let (_, any_slot) = self.slot_counters().next()?;
        let unit = match any_slot.cpu_microseconds {
            Some(_) => "microseconds of CPU",
            None => "keys",
        };
        Some(SlotMap { unit, amounts })
    }
}
