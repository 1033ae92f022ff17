//! What all passes of one run share.

use anyhow::Result;

use super::arguments::Arguments;
use super::fate::Fate;
use super::interrupt::Interrupt;
use super::plan::Planner;
use super::room::Room;
use super::router::Router;
use super::tally::{Subject, Tally};
use crate::mask::Mask;
use crate::progress::Progress;
use crate::server::Servers;

pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub planner: Planner<'a>,
    pub servers: &'a Servers,
    pub mask: Mask,
    pub progress: Progress,
    pub interrupt: Interrupt,
    pub tally: Tally,
    pub has_copied: bool,
}

impl Job<'_> {
    pub fn record(&mut self, key: Subject<'_>, fate: Fate) {
        self.tally.record(key, fate, &self.mask);
    }

    pub fn measure_room(&self, router: &mut Router<'_>) -> Result<Room> {
        Room::measure(router, !self.has_copied, self.arguments.allow_eviction)
    }

    /// Whether no more moves may begin.
    pub fn is_stopped(&mut self) -> bool {
        if self.interrupt.is_set() {
            self.tally
                .stop("interrupted, after finishing the moves under way; run again for the rest");
        }
        self.tally.stop.is_some()
    }
}
