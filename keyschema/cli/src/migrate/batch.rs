//! Decides which moves go on, in batches that the primaries have room for, and records their ends.

use anyhow::{Result, bail};
use keyschema::migration::{Intent, LARGE_VALUE_BYTES, Outcome, Step};
use keyschema::slot;
use redis::RedisError;

use super::drive::drive;
use super::fate::Fate;
use super::job::Job;
use super::memory::Cost;
use super::room::{Admission, Room};
use super::router::Router;
use super::task::Task;
use crate::server::describe;

const CAME_BACK: &str = "an old name came back after its key was dealt with, so something still \
                         writes it; stop that, and run again";

const UNCONFIRMED: &str = "a replica did not confirm the last writes, so the old values were kept; \
                           mend it, and run again";

pub struct Batches<'a, 'j, 'r> {
    pub job: &'j mut Job<'a>,
    pub router: &'j mut Router<'r>,
    /// Earlier passes have dealt with every key whose origin has a lower rank than this.
    pub finished_ranks: usize,
}

impl<'a> Batches<'a, '_, '_> {
    /// Takes all tasks to their ends, or as far as a dry run or a stop allows.
    pub fn run(&mut self, mut tasks: Vec<Task<'a>>) -> Result<()> {
        loop {
            drive(self.router, tasks.iter_mut().map(|task| &mut task.progress));
            tasks.retain_mut(|task| !self.record_end(task));
            if tasks.is_empty() || self.job.is_stopped() {
                return Ok(());
            }

            let mut room = self.job.measure_room(self.router)?;
            if !self.job.arguments.apply {
                return tasks.iter().try_for_each(|task| self.rehearse(task, &room));
            }

            for task in &mut tasks {
                self.decide(task, &mut room)?;
            }
        }
    }

    /// Records what a move that is ready would do.
    fn rehearse(&mut self, task: &Task<'_>, room: &Room) -> Result<()> {
        let fate = match task.progress.step() {
            Step::Ready(Intent::Copy { bytes }) => match self.weigh(task, bytes, room)? {
                None => Fate::Large,
                Some((cost, source, target)) => match room.judge(&cost, source, target) {
                    Admission::Now | Admission::Later => Fate::Moved,
                    Admission::Never | Admission::Full(_) => Fate::NoRoom,
                },
            },
            Step::Ready(Intent::Delete) => Fate::Dropped,
            Step::Ready(Intent::Finish) => Fate::Unfinished,
            _ => return Ok(()),
        };

        self.job.record(task.subject(), fate);
        Ok(())
    }

    /// Lets a move that is ready go on, declines it, or leaves it for the next batch.
    fn decide(&mut self, task: &mut Task<'_>, room: &mut Room) -> Result<()> {
        let bytes = match task.progress.step() {
            Step::Ready(Intent::Copy { bytes }) => bytes,
            // An earlier pass has deleted or moved this key, so this is a newer value.
            Step::Ready(Intent::Delete) if self.was_dealt_with(task) => {
                self.job.tally.stop(CAME_BACK);
                return decline(task, Fate::CameBack);
            }
            _ => {
                task.progress.proceed();
                return Ok(());
            }
        };

        let Some((cost, source, target)) = self.weigh(task, bytes, room)? else {
            return decline(task, Fate::Large);
        };
        match room.admit(&cost, source, target) {
            Admission::Now => {
                self.job.has_copied = true;
                task.progress.proceed();
                Ok(())
            }
            Admission::Later => Ok(()),
            Admission::Never => decline(task, Fate::NoRoom),
            Admission::Full(primary) => {
                self.job.tally.stop(room.primaries[primary].why_full());
                decline(task, Fate::NoRoom)
            }
        }
    }

    /// The cost of a copy, with its two primaries. It gives `None` for a value that is too large.
    fn weigh(
        &mut self,
        task: &Task<'_>,
        bytes: Option<u64>,
        room: &Room,
    ) -> Result<Option<(Cost, usize, usize)>> {
        let may_be_large = self.job.arguments.move_large;
        let key = task.subject();

        match bytes {
            Some(bytes) => self.job.tally.record_size(key, bytes, &self.job.mask),
            None if room.is_limited() => bail!(
                "a server refuses MEMORY USAGE, so a batch could exceed its memory limit; allow \
                 that command, or add --move-large and --allow-eviction if this is a cache that \
                 may lose keys"
            ),
            None if !may_be_large => bail!(
                "a server refuses MEMORY USAGE, so a large value could stall it; allow that \
                 command, or add --move-large"
            ),
            None => {}
        }

        let bytes = bytes.unwrap_or(0);
        if bytes > LARGE_VALUE_BYTES && !may_be_large {
            return Ok(None);
        }

        let source = self.router.owner(slot(key.old));
        let target = self.router.owner(slot(key.new));
        Ok(Some((Cost::new(bytes, key.old, key.new), source, target)))
    }

    fn was_dealt_with(&self, task: &Task<'_>) -> bool {
        task.origin
            .is_some_and(|origin| origin.rank < self.finished_ranks)
    }

    /// Returns whether the task has ended.
    fn record_end(&mut self, task: &mut Task<'a>) -> bool {
        let Step::Done(outcome) = task.progress.step() else {
            return false;
        };

        if task.is_sweep {
            let plan = self.job.planner.plan(task.progress.old_name());
            task.origin = plan.map(|plan| plan.origin);
        }

        if let Some(fate) = self.judge(outcome, task) {
            self.job.record(task.subject(), fate);
        }
        true
    }

    fn judge(&mut self, outcome: &Outcome, task: &Task<'_>) -> Option<Fate> {
        let tally = &mut self.job.tally;

        Some(match outcome {
            Outcome::Moved => Fate::Moved,
            Outcome::Deleted => Fate::Dropped,
            Outcome::Conflict => Fate::Conflict,
            Outcome::NewDeleted => Fate::NewDeleted,
            Outcome::WrongType => Fate::WrongType,
            // The scan finds the stash too, and counts it then.
            Outcome::Stuck if task.is_sweep => return None,
            Outcome::Stuck => Fate::Stashed,
            Outcome::Declined => task.declined_as?,
            Outcome::PutBack => {
                tally.pass.has_worked = true;
                tally.pass.has_put_back = true;
                return None;
            }
            Outcome::CameBack => {
                tally.stop(CAME_BACK);
                Fate::CameBack
            }
            Outcome::MovedUnconfirmed | Outcome::Unreplicated => {
                tally.stop(UNCONFIRMED);
                Fate::Failed
            }
            Outcome::Failed(error) if error.code() == Some("OOM") => {
                tally.stop(
                    "a server is out of memory; the keys that it refused have their old names",
                );
                Fate::Failed
            }
            Outcome::Failed(error) => {
                tally.problem(why_failed(error));
                Fate::Failed
            }
            _ => return None,
        })
    }
}

fn decline(task: &mut Task<'_>, fate: Fate) -> Result<()> {
    task.declined_as = Some(fate);
    task.progress.decline();
    Ok(())
}

fn why_failed(error: &RedisError) -> String {
    let cause = describe(error);

    // That is how a server answers a value that it finds too long.
    let was_cut_off = error.is_connection_dropped() || cause.contains("invalid bulk length");
    let hint = if was_cut_off {
        "; is the server down, or the value over its proto-max-bulk-len?"
    } else {
        ""
    };
    format!("a key could not be moved: {cause}{hint}")
}
