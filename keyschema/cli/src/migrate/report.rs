//! The report of a run.

use serde::Serialize;

use super::fate::Fate;
use super::memory::Memory;
use super::origin::Origins;
use super::tally::Tally;
use crate::contract;
use crate::output::{Status, printable};
use crate::report::{Page, Row, Table, bytes, with_commas};

/// Stands for the template of a move that some other contract began.
const UNKNOWN_ORIGIN: &str = "a name that this contract does not have";

#[derive(Serialize)]
pub struct Report {
    pub status: Status,
    partial: bool,
    problems: Vec<String>,
    warnings: Vec<String>,
    applied: bool,
    /// In the last pass.
    scanned: u64,
    moved: u64,
    dropped: u64,
    conflicts: u64,
    /// With the conflicts.
    left: u64,
    templates: Vec<Line>,
    largest: Vec<LargeValue>,
    primaries: Vec<Memory>,
}

/// The keys of one earlier name that met one fate.
#[derive(Serialize)]
struct Line {
    entry: Option<String>,
    from: Option<String>,
    to: Option<String>,
    outcome: Fate,
    keys: u64,
    samples: Vec<String>,
}

#[derive(Serialize)]
struct LargeValue {
    bytes: u64,
    from: Option<String>,
    key: String,
}

impl Report {
    pub fn new(tally: Tally, origins: &Origins, applied: bool) -> Self {
        let origin = |position: Option<usize>| position.map(|position| origins.get(position));
        let from = |position| origin(position).map(|origin| printable(origin.template));

        let mut templates = Vec::new();
        for ((position, outcome), count) in tally.counts {
            let entry = origin(position).map(|origin| origin.entry);
            templates.push(Line {
                entry: entry.map(contract::name),
                from: from(position),
                to: entry.map(contract::template),
                outcome,
                keys: count.keys,
                samples: count.samples,
            });
        }

        // Beside keys that have the prefix, those without it are likely another environment's.
        let is_only_a_hint =
            |line: &mut Line| line.outcome == Fate::Unprefixed && tally.pass.has_known_key;
        let hints = templates.extract_if(.., is_only_a_hint);
        let warnings = hints.map(|line| line.warning(applied)).collect();

        let stop = tally.stop.map(|reason| format!("stopped: {reason}"));
        let problems: Vec<String> = stop.into_iter().chain(tally.pass.problems).collect();

        let largest = tally.largest.into_iter().map(|value| LargeValue {
            bytes: value.bytes,
            from: from(value.origin),
            key: value.name,
        });
        let total = |is_counted: fn(Fate) -> bool| {
            let lines = templates.iter().filter(|line| is_counted(line.outcome));
            lines.map(|line| line.keys).sum()
        };

        Self {
            status: Status::of(total(Fate::is_left) > 0).with_problems(&problems),
            partial: !problems.is_empty(),
            problems,
            warnings,
            applied,
            scanned: tally.pass.scanned,
            moved: total(|fate| fate == Fate::Moved),
            dropped: total(|fate| fate == Fate::Dropped),
            conflicts: total(Fate::is_conflict),
            left: total(Fate::is_left),
            largest: largest.collect(),
            primaries: tally.primaries,
            templates,
        }
    }

    pub fn page(&self) -> Page {
        let mut tables = vec![Table {
            title: "Keys with earlier names",
            heads: vec!["keys"],
            rows: self
                .templates
                .iter()
                .map(|line| line.row(self.applied))
                .collect(),
        }];

        // After a real run, sizes matter only if they may be why something was left.
        let is_about_size = |line: &Line| matches!(line.outcome, Fate::Large | Fate::NoRoom);
        if !self.applied || self.partial || self.templates.iter().any(is_about_size) {
            tables.push(Table {
                title: "Largest values",
                heads: vec!["memory"],
                rows: self.largest.iter().map(LargeValue::row).collect(),
            });
            tables.push(Table {
                title: "Primaries",
                heads: vec!["used", "limit", "room"],
                rows: self.primaries.iter().map(primary_row).collect(),
            });
        }

        Page {
            summary: self.summary(),
            problems: self.problems.clone(),
            warnings: self.warnings.clone(),
            tables,
            ..Page::default()
        }
    }

    fn summary(&self) -> String {
        let scanned = with_commas(self.scanned);
        let moved = with_commas(self.moved);
        let dropped = with_commas(self.dropped);
        let left = with_commas(self.left);

        if self.applied {
            format!("Keys scanned: {scanned}; moved: {moved}; deleted: {dropped}; left: {left}.")
        } else {
            format!(
                "A dry run, which wrote nothing; add --apply. Keys scanned: {scanned}; to move: \
                 {moved}; to delete: {dropped}; to leave: {left}."
            )
        }
    }
}

impl Line {
    fn row(&self, is_applied: bool) -> Row {
        let explanation = self.outcome.explain(is_applied);
        let samples = self.samples.join("; ");

        Row {
            note: Some(format!("{explanation}\nsuch as {samples}")),
            ..Row::new(self.keys, [], self.names())
        }
    }

    fn warning(&self, is_applied: bool) -> String {
        let keys = with_commas(self.keys);
        let explanation = self.outcome.explain(is_applied);
        format!("{keys} keys like {} were {explanation}", self.names())
    }

    fn names(&self) -> String {
        match (&self.from, &self.to) {
            (Some(from), Some(to)) if from != to => format!("{from} -> {to}"),
            (Some(from), _) => from.clone(),
            (None, _) => UNKNOWN_ORIGIN.to_owned(),
        }
    }
}

impl LargeValue {
    fn row(&self) -> Row {
        let from = self.from.as_deref().unwrap_or(UNKNOWN_ORIGIN);
        Row {
            amount: self.bytes,
            figures: vec![bytes(Some(self.bytes))],
            label: format!("{from}, {}", self.key),
            note: None,
        }
    }
}

fn primary_row(primary: &Memory) -> Row {
    let policy = match primary.limit {
        Some(_) => printable(&primary.policy),
        None => "no limit".to_owned(),
    };

    Row {
        amount: primary.used,
        figures: [Some(primary.used), primary.limit, primary.room]
            .map(bytes)
            .into(),
        label: format!("{}, {policy}", primary.address),
        note: None,
    }
}
