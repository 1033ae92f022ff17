//! Shows how far a job has got, on a terminal, and holds it to a rate.

use std::num::NonZeroU32;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const MAX_BATCH_SIZE: usize = 1_000;

/// Enough that a low rate does not come in bursts.
const BATCHES_PER_SECOND: usize = 20;

pub struct Progress {
    pub bar: ProgressBar,
    rate: Option<NonZeroU32>,
    /// When the rate allows the next batch to start.
    next_turn: Mutex<Instant>,
}

impl Progress {
    /// `rate` is in keys a second, over all threads.
    pub fn new(unit: &str, rate: Option<NonZeroU32>) -> Self {
        let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit} {{msg}}");
        let style = ProgressStyle::with_template(&template).expect("the template is valid");
        let bar = ProgressBar::new(0)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);

        Self {
            bar,
            rate,
            next_turn: Mutex::new(Instant::now()),
        }
    }

    /// How many keys to handle at a time.
    pub fn batch_size(&self) -> usize {
        match self.rate {
            Some(rate) => (rate.get() as usize / BATCHES_PER_SECOND).clamp(1, MAX_BATCH_SIZE),
            None => MAX_BATCH_SIZE,
        }
    }

    /// Waits until the rate allows `keys` more.
    pub fn pace(&self, keys: usize) {
        let Some(rate) = self.rate else { return };

        let turn = self.reserve(Duration::from_secs(keys as u64) / rate.get());
        thread::sleep(turn.saturating_duration_since(Instant::now()));
    }

    /// Takes the next free stretch of time, and returns its start.
    fn reserve(&self, duration: Duration) -> Instant {
        let mut next_turn = self
            .next_turn
            .lock()
            .expect("no thread panics with the lock");
        let turn = next_turn.max(Instant::now());
        *next_turn = turn + duration;
        turn
    }
}
