//! What became of the keys, and the report of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::plan::Plan;
use crate::contract;
use crate::mask::{Mask, show};
use crate::near_miss::NearMisses;
use crate::output::{Status, printable};
use crate::report::{Page, Row, Table, count};

const SAMPLES: usize = 3;
const MAX_PROBLEMS: usize = 10;

/// In a dry run, the first two are what would happen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Moved,
    Dropped,
    Conflict,
    Stashed,
    WrongType,
    Ambiguous,
    HoldsSeparator,
    Unbuildable,
    CameBack,
    Failed,
}

#[derive(Default)]
pub struct Tally {
    /// By the index of the earlier name.
    counts: BTreeMap<(usize, Fate), (u64, Vec<String>)>,
    has_worked: bool,
    pub has_dropped: bool,
    problems: BTreeSet<String>,
    stop: Option<String>,
}

#[derive(Serialize)]
pub struct Report {
    pub status: Status,
    partial: bool,
    problems: Vec<String>,
    applied: bool,
    moved: u64,
    dropped: u64,
    conflicts: u64,
    /// With the conflicts.
    left: u64,
    templates: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    entry: String,
    from: String,
    to: String,
    outcome: Fate,
    keys: u64,
    samples: Vec<String>,
}

impl Fate {
    fn is_left(self) -> bool {
        self > Self::Dropped
    }

    fn explain(self, is_applied: bool) -> &'static str {
        match (self, is_applied) {
            (Self::Moved, true) => "moved",
            (Self::Moved, false) => "would be moved",
            (Self::Dropped, true) => "deleted, since the new name exists",
            (Self::Dropped, false) => "would be deleted, since the new name exists",
            (Self::Conflict, _) => {
                "left: a conflict, since the new name has been written too; see --on-conflict"
            }
            (Self::Stashed, _) => {
                "left: both names are taken, and a third value is in keyschema:move:{N}:stash:OLD"
            }
            (Self::WrongType, _) => "left: of another type than the entry, so not ours",
            (Self::Ambiguous, _) => "left: also fits another earlier name",
            (Self::HoldsSeparator, _) => {
                "left: a text value holds the separator next to it, so it may not be ours; see --loose"
            }
            (Self::Unbuildable, _) => "left: the current template refuses its values",
            (Self::CameBack, _) => "written again under the old name",
            (Self::Failed, _) => "not finished; see the problems below",
        }
    }
}

impl Tally {
    /// Whatever was left or went wrong is met again by the next pass.
    pub fn begin_pass(&mut self) {
        self.counts.retain(|(_, fate), _| !fate.is_left());
        self.problems.clear();
        (self.has_worked, self.has_dropped) = (false, false);
    }

    pub fn record(&mut self, plan: &Plan<'_>, fate: Fate, mask: &Mask) {
        self.has_worked |= !fate.is_left();
        self.has_dropped |= fate == Fate::Dropped;
        let (count, samples) = self.counts.entry((plan.from.position, fate)).or_default();
        *count += 1;
        if samples.len() < SAMPLES {
            let name = |key: &str| {
                show(&mask.sample(key.as_bytes()))
                    .unwrap_or_else(|| format!("a key in slot {}", keyschema::slot(key)))
            };
            let new = plan.new.as_ref().ok().filter(|_| !plan.has_begun());
            samples.push(new.map_or_else(
                || name(plan.old),
                |new| format!("{} -> {}", name(plan.old), name(new)),
            ));
        }
    }

    pub fn problem(&mut self, problem: String) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.insert(problem);
        }
    }

    /// Batches that are under way are still finished.
    pub fn stop(&mut self, reason: String) {
        self.stop.get_or_insert(reason);
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.is_some()
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    pub fn is_idle(&self) -> bool {
        !self.has_worked
    }

    pub fn report(&self, near_misses: &NearMisses, applied: bool) -> Report {
        let line = |(&(index, outcome), (keys, samples)): (_, &(u64, Vec<String>))| {
            let from = near_misses.get(index);
            Line {
                entry: contract::name(from.entry),
                from: printable(from.declared),
                to: contract::template(from.entry),
                outcome,
                keys: *keys,
                samples: samples.clone(),
            }
        };
        let templates: Vec<Line> = self.counts.iter().map(line).collect();
        let total = |test: fn(Fate) -> bool| {
            templates
                .iter()
                .filter(|line| test(line.outcome))
                .map(|line| line.keys)
                .sum()
        };
        let problems: Vec<String> = self
            .stop
            .iter()
            .map(|reason| format!("stopped: {reason}"))
            .chain(self.problems.iter().cloned())
            .collect();
        Report {
            status: Status::of(total(Fate::is_left) > 0).with_problems(&problems),
            partial: !problems.is_empty(),
            problems,
            applied,
            moved: total(|fate| fate == Fate::Moved),
            dropped: total(|fate| fate == Fate::Dropped),
            conflicts: total(|fate| fate == Fate::Conflict),
            left: total(Fate::is_left),
            templates,
        }
    }
}

impl Report {
    pub fn page(&self) -> Page {
        let rows = self.templates.iter().map(|line| {
            let label = format!(
                "{} -> {}  {}",
                line.from,
                line.to,
                line.outcome.explain(self.applied)
            );
            Row {
                note: Some(format!("such as {}", line.samples.join("; "))),
                ..Row::new(line.keys, [], label)
            }
        });
        let [moved, dropped, left] =
            [self.moved, self.dropped, self.left].map(|keys| count(keys).unwrap_or_default());
        let summary = if self.applied {
            format!("Keys moved: {moved}; deleted: {dropped}; left: {left}.")
        } else {
            format!(
                "A dry run, which wrote nothing; add --apply. Keys to move: {moved}; to delete: {dropped}; to leave: {left}."
            )
        };
        let table = Table {
            title: "Keys with earlier names",
            heads: vec!["keys"],
            rows: rows.collect(),
        };
        Page {
            summary,
            problems: self.problems.clone(),
            tables: vec![table],
            ..Page::default()
        }
    }
}
