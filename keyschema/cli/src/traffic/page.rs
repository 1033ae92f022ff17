//! The report as a summary and tables.

use keyschema::SLOT_COUNT;

use super::observed::Observed;
use super::report::{Monitored, Report};
use crate::report::{Page, Row, SlotMap, Table, bytes, count, percent, share, with_commas};

impl Report {
    pub fn page(&self, observed: &Observed<'_>) -> Page {
        let mut tables = vec![self.primaries_table()];
        if let Some(monitored) = &self.monitored {
            tables.push(monitored.templates_table());
            tables.push(monitored.tags_table());
        }
        tables.push(self.slots_table());

        let requests = with_commas(self.requests);
        Page {
            title: "Key traffic",
            summary: format!("{requests} requests in {:.1} seconds.", self.seconds),
            problems: self.problems.clone(),
            warnings: self.warnings.clone(),
            tables,
            slot_map: self.slot_map(observed),
        }
    }

    fn primaries_table(&self) -> Table {
        let mut rows = Vec::new();
        for primary in &self.primaries {
            let figures = [
                share(primary.requests, self.requests),
                Some(percent(primary.cpu_seconds / self.seconds)),
                count(primary.crossslot),
                count(primary.moved),
                count(primary.ask),
            ];
            rows.push(Row::new(primary.requests, figures, &primary.address));
        }

        Table {
            title: "Primaries",
            heads: vec!["requests", "share", "CPU", "CROSSSLOT", "MOVED", "ASK"],
            rows,
        }
    }

    fn slots_table(&self) -> Table {
        let mut rows = Vec::new();
        for load in &self.slots {
            let figures = [
                load.cpu_microseconds.and_then(count),
                bytes(load.network_bytes),
            ];
            let mut row = Row::new(load.keys, figures, format!("slot {}", load.slot));

            // The bar shows what the rows are sorted by.
            row.amount = load.cpu_microseconds.unwrap_or(load.keys);
            rows.push(row);
        }

        Table {
            title: "Slots, by the servers' statistics",
            heads: vec!["keys", "CPU us", "network"],
            rows,
        }
    }

    /// The best measure of load that there is: requests, or else CPU time, or else keys.
    fn slot_map(&self, observed: &Observed<'_>) -> Option<SlotMap> {
        if let Some(requests) = &observed.requests {
            return Some(SlotMap {
                unit: "requests",
                amounts: requests.slots.clone(),
            });
        }
        if self.slots.is_empty() {
            return None;
        }

        let mut amounts = vec![0; SLOT_COUNT.into()];
        for (slot, counters) in observed.slot_counters() {
            let amount = counters.cpu_microseconds.unwrap_or(counters.keys);
            amounts[usize::from(slot % SLOT_COUNT)] += amount;
        }

        let has_cpu = self
            .slots
            .iter()
            .any(|load| load.cpu_microseconds.is_some());
        let unit = if has_cpu {
            "microseconds of CPU"
        } else {
            "keys"
        };
        Some(SlotMap { unit, amounts })
    }
}

impl Monitored {
    fn templates_table(&self) -> Table {
        let mut rows = Vec::new();
        for load in &self.templates {
            let entry = load.entry.as_deref().unwrap_or("(matches no entry)");
            let label = format!("{}  {entry}", load.template);
            let figures = [share(load.requests, self.monitored_requests)];
            rows.push(Row::new(load.requests, figures, label));
        }

        Table {
            title: "Templates",
            heads: vec!["requests", "share"],
            rows,
        }
    }

    fn tags_table(&self) -> Table {
        let mut rows = Vec::new();
        for load in &self.tags {
            let figures = [
                share(load.requests, self.monitored_requests),
                count(load.peak_per_second),
            ];
            rows.push(Row::new(load.requests, figures, load.name()));
        }

        Table {
            title: "Hottest tags",
            heads: vec!["requests", "share", "peak/s"],
            rows,
        }
    }
}
