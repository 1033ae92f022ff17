//! The logic of `adopt`, without I/O, so that the sync and the async method share all of it.

use redis::{RedisResult, Value};

use super::driver::{Driver, Message};
use super::protocol::Move;
use super::step::{OnConflict, OnDeleted, Options, Outcome};
use crate::old_names::OldNames;

/// What [`OldNames::adopt`], which has an example, found. In every case, go on with the new name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Adoption {
    /// No old name exists.
    NothingToMove,
    /// The value is under the new name.
    Moved,
    /// An old name holds another type than the entry's, so it is not ours, and was left.
    WrongType,
    /// Both names have been written. The old value is never moved in later, even if the new one is
    /// deleted. It keeps its name, unless the server may evict any key; then it is deleted. If a
    /// server is set to evict any key only afterwards, it may forget the conflict.
    Conflict,
}

/// Drives a `Move` for each old name, in the order of their declaration.
pub(super) struct Adopter<'a> {
    names: &'a OldNames,
    /// The position of the old name to start on next.
    next: usize,
    driver: Option<Driver>,
    /// Each of these happens at most once, since a journal may have to stay.
    has_finished_way_out: bool,
    has_started_again: bool,
    pub(super) adoption: Adoption,
}

impl<'a> Adopter<'a> {
    pub(super) fn new(names: &'a OldNames) -> Self {
        Self {
            names,
            next: 0,
            driver: None,
            has_finished_way_out: false,
            has_started_again: false,
            adoption: Adoption::NothingToMove,
        }
    }

    /// Gives `None` once all old names have been dealt with.
    pub(super) fn next_message(&mut self) -> RedisResult<Option<Message>> {
        loop {
            if let Some(driver) = &mut self.driver
                && let Some(message) = driver.next_message()?
            {
                return Ok(Some(message));
            }

            if let Some(ended) = self.driver.take() {
                self.on_end(&ended)?;
            } else if let Some(old) = self.names.get(self.next) {
                self.next += 1;
                self.start(old, OnConflict::Mark, OnDeleted::Leave);
            } else {
                return Ok(None);
            }
        }
    }

    pub(super) fn on_reply(&mut self, reply: RedisResult<Value>) {
        let Some(driver) = &mut self.driver else {
            return;
        };
        driver.on_reply(reply);

        // After a roll-back, the value may be stuck on its way from the new name to this old one.
        if driver.has_seen_arrival && !self.has_finished_way_out {
            self.has_finished_way_out = true;
            self.next = 0;
            self.driver = Some(Driver::new(Move::finish_from(self.names.current())));
        }
    }

    fn start(&mut self, old: &str, on_conflict: OnConflict, on_deleted: OnDeleted) {
        let new = self.names.current();
        let options = Options {
            redis_type: new.redis_type(),
            on_conflict,
            on_deleted,
            is_urgent: true,
        };
        self.driver = Some(Driver::new(Move::new(old, new, options)));
    }

    fn on_end(&mut self, ended: &Driver) -> RedisResult<()> {
        let mover = &ended.mover;
        let is_for_new_name = mover.new_name() == self.names.current().as_str();

        let adoption = match mover.outcome() {
            Outcome::Failed(error) => return Err(error.clone()),

            Outcome::Moved
            | Outcome::MovedByAnother
            | Outcome::MovedUnconfirmed
            | Outcome::CameBack => {
                if is_for_new_name {
                    Adoption::Moved
                } else {
                    self.start_again();
                    Adoption::NothingToMove
                }
            }

            // This server could evict the mark and keep the key, which would then be moved in.
            Outcome::Conflict if ended.may_evict_any_key && mover.marks_conflicts() => {
                self.start(
                    mover.old_name(),
                    OnConflict::DeleteOld,
                    OnDeleted::DeleteOld,
                );
                Adoption::Conflict
            }
            Outcome::Conflict | Outcome::NewDeleted | Outcome::Deleted | Outcome::Stuck => {
                Adoption::Conflict
            }
            Outcome::WrongType => Adoption::WrongType,

            Outcome::Absent | Outcome::PutBack | Outcome::Declined | Outcome::Unreplicated => {
                Adoption::NothingToMove
            }
        };

        self.adoption = self.adoption.max(adoption);
        Ok(())
    }

    /// An earlier rename has just been finished, and its new name may be one of our old ones.
    fn start_again(&mut self) {
        if self.next > 0 && !self.has_started_again {
            self.has_started_again = true;
            self.next = 0;
        }
    }
}
