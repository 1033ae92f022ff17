//! Turns the keys that SCAN has found into moves.

use foldhash::HashSet;
use keyschema::migration::{Intent, Move, OnConflict, Outcome, SideKey, Step};

use super::drive::drive;
use super::fate::Fate;
use super::job::Job;
use super::origin::Origin;
use super::plan::Plan;
use super::router::Router;
use super::tally::Subject;

/// A move, with the name that it is reported under.
pub struct Task<'a> {
    pub mover: Move,
    pub origin: Option<&'a Origin>,
    /// Whether it began at a side key in the new slot. It learns the old name on the way, and
    /// another task may be dealing with that name too.
    pub is_sweep: bool,
    /// Why the move was declined, once it has been.
    pub declined_as: Option<Fate>,
}

impl Task<'_> {
    pub fn subject(&self) -> Subject<'_> {
        Subject {
            origin: self.origin,
            old: self.mover.old_name(),
            new: self.mover.new_name(),
        }
    }
}

/// Collects the tasks for one round of SCAN, with at most one for each old name.
pub struct Tasks<'a, 'j> {
    job: &'j mut Job<'a>,
    /// Counted from zero.
    pass: usize,
    tasks: Vec<Task<'a>>,
    old_names: HashSet<&'j str>,
}

impl<'a, 'j> Tasks<'a, 'j> {
    pub fn collect(
        job: &'j mut Job<'a>,
        router: &mut Router<'_>,
        pass: usize,
        keys: &'j [Vec<u8>],
    ) -> Vec<Task<'a>> {
        let mut collector = Self {
            job,
            pass,
            tasks: Vec::new(),
            old_names: HashSet::default(),
        };

        // No template gives a name that is not UTF-8.
        let keys = keys.iter().filter_map(|key| str::from_utf8(key).ok());
        let is_side_key = |key: &&str| SideKey::read(key.as_bytes()).is_some();
        let (side_keys, others): (Vec<&str>, Vec<&str>) = keys.partition(is_side_key);

        // These go first, since a move with a plan also finishes one that has begun.
        collector.add_old_keys(&others, router);
        for side_key in side_keys {
            collector.add_side_key(side_key);
        }

        collector.tasks
    }

    fn add_old_keys(&mut self, keys: &[&'j str], router: &mut Router<'_>) {
        let mut contested = Vec::new();

        for &old in keys {
            let Some(plan) = self.plan(old) else { continue };
            if self.job.arguments.rules.ignore.matches(old.as_bytes()) {
                self.job.tally.pass.ignored += 1;
                continue;
            }

            let new = match &plan.new {
                Ok(new) => new,
                Err(fate) => {
                    self.job.record(subject(&plan, old), *fate);
                    continue;
                }
            };

            // Each name waits for a whole pass over those that are declared before it.
            if self.job.arguments.apply && plan.origin.rank > self.pass {
                self.job.tally.pass.has_worked = true;
                continue;
            }

            if !self.old_names.insert(old) {
                continue;
            }
            let rivals = self.rival_moves(&plan, old, new);
            if rivals.is_empty() {
                self.start(&plan, old, new);
            } else {
                contested.push((old, plan, rivals));
            }
        }

        // These moves only look, to learn whether a name that wins is stored too.
        let rivals = contested.iter_mut().flat_map(|(_, _, rivals)| rivals);
        drive(router, rivals);

        for (old, plan, rivals) in &contested {
            match (self.defeat(plan, rivals), &plan.new) {
                (None, Ok(new)) => self.start(plan, old, new),
                (fate, _) => self
                    .job
                    .record(subject(plan, old), fate.unwrap_or(Fate::Failed)),
            }
        }
    }

    fn plan(&mut self, key: &str) -> Option<Plan<'a>> {
        let plan = self.job.planner.plan(key);

        let matches = &mut self.job.tally.matches;
        if !matches.has_heeded_key {
            matches.has_heeded_key = !self.job.arguments.rules.ignore.matches(key.as_bytes());
        }
        if !matches.is_prefix_confirmed {
            let entry = match &plan {
                Some(plan) => plan.origin.doubt.is_none().then_some(plan.origin.entry),
                None => self.job.planner.contract.owner(key),
            };
            matches.note(entry, self.job.planner.contract);
        }
        plan
    }

    fn start(&mut self, plan: &Plan<'a>, old: &str, new: &str) {
        let options = self.job.arguments.options(plan.origin.entry);
        self.tasks.push(Task {
            mover: Move::new(old, new, options),
            origin: Some(plan.origin),
            is_sweep: false,
            declined_as: None,
        });
    }

    fn rival_moves(&self, plan: &Plan<'_>, old: &str, new: &str) -> Vec<Move> {
        let options = self.job.arguments.options(plan.origin.entry);
        let names = self.job.planner.rival_names(plan, old);
        names
            .iter()
            .map(|name| Move::new(name, new, options))
            .collect()
    }

    /// What becomes of a key if one of its rivals has the better claim to the new name.
    fn defeat(&mut self, plan: &Plan<'_>, rivals: &[Move]) -> Option<Fate> {
        let arguments = self.job.arguments;
        let deletes_old = arguments.options(plan.origin.entry).on_conflict == OnConflict::DeleteOld;

        rivals.iter().find_map(|rival| match rival.step() {
            // The rival would be moved first, and this key would then be in conflict with it.
            Step::Ready(Intent::Copy { .. }) if deletes_old && !arguments.apply => {
                Some(Fate::Dropped)
            }
            Step::Ready(Intent::Copy { .. } | Intent::Finish) => Some(Fate::Outranked),
            Step::Done(Outcome::NewDeleted) => Some(Fate::Outranked),
            Step::Done(Outcome::Failed(error)) => {
                self.job.tally.problem(crate::server::describe(error));
                Some(Fate::Failed)
            }
            _ => None,
        })
    }

    /// Any run finishes any move, whichever contract began it.
    fn add_side_key(&mut self, key: &'j str) {
        let mut origin = None;
        let mut is_sweep = true;

        let mover = match SideKey::read(key.as_bytes()) {
            Some((SideKey::Journal | SideKey::Stash, old)) => {
                if !self.old_names.insert(old) {
                    return;
                }
                origin = self.job.planner.plan(old).map(|plan| plan.origin);
                is_sweep = false;

                match self.job.planner.contract.owner(old) {
                    Some(_) => Some(Move::reopen(old)),
                    None => Move::finish(key),
                }
            }
            // A journal may still need it, and the first pass finishes those.
            Some((SideKey::Refusal, _)) if self.pass == 0 => {
                self.job.tally.pass.has_worked = true;
                None
            }
            _ => Move::finish(key),
        };

        self.tasks.extend(mover.map(|mover| Task {
            mover,
            origin,
            is_sweep,
            declined_as: None,
        }));
    }
}

fn subject<'s>(plan: &'s Plan<'_>, old: &'s str) -> Subject<'s> {
    Subject {
        origin: Some(plan.origin),
        old,
        new: plan.new.as_deref().unwrap_or_default(),
    }
}
