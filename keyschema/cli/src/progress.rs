//! Shows how far a job has got, on a terminal, and holds it to a rate.

use std::num::NonZeroU32;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Progress {
    pub bar: ProgressBar,
    rate: Option<NonZeroU32>,
    /// When the work that has been let through so far is due to be over.
    next_turn: Mutex<Instant>,
}

impl Progress {
    /// `rate` is in keys a second, over all threads.
    pub fn new(unit: &str, rate: Option<NonZeroU32>) -> Self {
        let style = ProgressStyle::with_template(&format!(
            "{{wide_bar}} {{human_pos}}/{{human_len}} {unit} {{msg}}"
        ));
        let bar = ProgressBar::new(0)
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        Self {
            bar,
            rate,
            next_turn: Mutex::new(Instant::now()),
        }
    }

    /// Small enough that a low rate does not come in bursts.
    pub fn batch_size(&self) -> usize {
        self.rate
            .map_or(1_000, |rate| (rate.get() as usize / 20).clamp(1, 1_000))
    }

    /// Waits until the rate allows `keys` more.
    pub fn pace(&self, keys: usize) {
        let Some(rate) = self.rate else { return };
        let mut next_turn = self
            .next_turn
            .lock()
            .expect("no thread panics with the lock");
        let turn = next_turn.max(Instant::now());
        *next_turn = turn + Duration::from_secs(keys as u64) / rate.get();
        drop(next_turn);
        thread::sleep(turn.saturating_duration_since(Instant::now()));
    }
}
