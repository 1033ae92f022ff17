//! The first half of a move: finding out what there is to do, and dealing with conflicts.
//!
//! The old name is read before its journal. A claim writes the journal as it takes the name away, so
//! if neither is found, the move is over or there never was one. A value that is put back could slip
//! between the two reads, so putting it back always leaves a word in the journal.

use redis::{ErrorKind, RedisResult};

use super::commands::{Precision, Resolution, Target};
use super::mover::{Attempt, Job, Mover};
use super::side_keys::{MARK, RETURNED};
use super::state::{Awaited, Mark, OldKey, State};
use super::step::{Intent, LARGE_VALUE_BYTES, OnConflict, OnDeleted, Outcome};

/// Each new look follows some other mover's progress, so a few are always enough.
const MAX_LOOKS: u8 = 50;

/// A smaller value has fewer elements than a sample takes.
const MAY_BE_SAMPLED_BYTES: u64 = 16 << 10;

impl Mover {
    /// `found` is the reply to TYPE.
    pub(super) fn on_old(&mut self, found: &str) -> RedisResult<State> {
        self.attempt = Attempt::default();
        self.looks += 1;
        if self.looks > MAX_LOOKS {
            return Err((
                ErrorKind::Client,
                "other movers keep starting this move again",
            )
                .into());
        }

        Ok(State::ReadJournal(self.judge_type(found)))
    }

    pub(super) fn confirm_conflict(&self, found: &str) -> State {
        match self.judge_type(found) {
            OldKey::Ours => State::Done(Outcome::Conflict),
            OldKey::Missing | OldKey::WrongType => State::FindOld,
        }
    }

    pub(super) fn on_journal(&mut self, old: OldKey, journal: Option<&str>) -> RedisResult<State> {
        let mark = match journal {
            None | Some(RETURNED) => Mark::Unmarked,
            Some(MARK) => Mark::Marked,
            Some(entry) => return self.join(entry, old),
        };

        Ok(match (&self.job, old, mark) {
            (_, OldKey::Missing, _) if journal.is_some() => {
                resolve(Intent::Record, Resolution::Tidy)
            }
            (Job::Reopen, _, Mark::Marked) => resolve(Intent::ForgetConflict, Resolution::Unmark),
            (Job::Finish | Job::Reopen, ..) => State::FindStash(mark),

            (_, OldKey::Missing, _) => State::Done(Outcome::Absent),
            (_, OldKey::WrongType, _) => State::Done(Outcome::WrongType),
            (.., Mark::Marked) if self.options.on_conflict == OnConflict::Mark => {
                State::Done(Outcome::Conflict)
            }
            (Job::MoveTo(new), OldKey::Ours, _) => {
                self.target = Target::new(&self.token(), new);
                State::FindNew(mark)
            }
        })
    }

    pub(super) fn on_new(&self, has_new: bool, mark: Mark) -> State {
        if has_new {
            return match self.options.on_conflict {
                OnConflict::Leave => State::ConfirmConflict,
                OnConflict::Mark => resolve(Intent::Record, Resolution::Mark),
                OnConflict::DeleteOld => State::ready(Intent::Delete, State::ConfirmNew),
            };
        }

        match (mark, self.options.on_deleted) {
            (Mark::Unmarked, _) | (_, OnDeleted::MoveOld) => {
                State::Measure(mark, Precision::Sampled)
            }
            (Mark::Marked, OnDeleted::Leave) => State::Done(Outcome::NewDeleted),
            (Mark::Marked, OnDeleted::DeleteOld) => resolve(Intent::Delete, Resolution::Delete),
        }
    }

    /// A stash without a journal, which eviction has taken. Nobody knows whether its value was
    /// installed and then deleted, so it goes back to its old name with a mark.
    pub(super) fn on_stash(&self, has_stash: bool, mark: Mark) -> State {
        match mark {
            _ if !has_stash => State::Done(Outcome::Absent),
            Mark::Marked => State::Done(Outcome::Stuck),
            Mark::Unmarked => State::ready(Intent::Finish, State::Recover),
        }
    }

    /// `bytes` is the reply to MEMORY USAGE.
    pub(super) fn on_size(&self, bytes: Option<u64>, mark: Mark, precision: Precision) -> State {
        match bytes {
            // A sample can miss a few huge elements. Its result bounds the time of an exact count.
            Some(MAY_BE_SAMPLED_BYTES..=LARGE_VALUE_BYTES) if precision == Precision::Sampled => {
                State::Measure(mark, Precision::Exact)
            }
            Some(bytes) => ready_to_copy(Some(bytes), mark),
            // The stash has expired, and the claim will remove its journal.
            None if self.attempt.has_begun => State::ready(Intent::Record, State::Claim),
            None => State::FindOld,
        }
    }

    /// `word` is the reply of `confirm.lua`.
    pub(super) fn on_confirmed(word: &str) -> State {
        match word {
            "exists" => State::AwaitReplicas(Awaited::NewKey),
            "stale" => State::Done(Outcome::Conflict),
            _ => State::FindOld,
        }
    }

    pub(super) fn on_resolved(&self, resolution: Resolution, is_done: bool) -> State {
        match resolution {
            Resolution::Mark if is_done => State::AwaitReplicas(Awaited::Mark),
            Resolution::Delete if is_done => State::Done(Outcome::Deleted),
            _ => State::FindOld,
        }
    }

    /// Takes up a move that has begun. It may have its verdict, and then the value need not travel.
    fn join(&mut self, entry: &str, old: OldKey) -> RedisResult<State> {
        self.target = Target::from_entry(entry)?;
        self.attempt.has_begun = true;

        if self.options.is_urgent && old != OldKey::Missing {
            return Ok(State::ConfirmReuse);
        }
        Ok(self.find_verdict())
    }

    /// `found` is the reply to TYPE.
    pub(super) fn on_reuse(&mut self, found: &str) -> State {
        self.attempt.is_old_reused = found != "none";
        self.find_verdict()
    }

    fn find_verdict(&self) -> State {
        let first_step = if self.target.is_of_first_release() {
            State::ReadReceipt
        } else {
            State::Ask(None)
        };
        State::ready(Intent::Finish, first_step)
    }

    fn judge_type(&self, found: &str) -> OldKey {
        let wanted = self.wanted_type();
        if found == "none" {
            OldKey::Missing
        } else if wanted.is_empty() || wanted == found {
            OldKey::Ours
        } else {
            OldKey::WrongType
        }
    }
}

pub(super) fn ready_to_copy(bytes: Option<u64>, mark: Mark) -> State {
    let next = match mark {
        Mark::Unmarked => State::Announce,
        Mark::Marked => State::Resolve(Resolution::Unmark),
    };
    State::ready(Intent::Copy { bytes }, next)
}

fn resolve(intent: Intent, resolution: Resolution) -> State {
    State::ready(intent, State::Resolve(resolution))
}
