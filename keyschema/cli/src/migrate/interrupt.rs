//! Ctrl-C, and requests to end the process.

use std::io::{self, Write as _};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context as _, Result};

use crate::output::Status;

const FINISHING: &str =
    "Finishing the moves under way. Press Ctrl-C again to leave them to the next run.";

pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// A second signal ends the process at once.
    pub fn install() -> Result<Self> {
        let is_set = Arc::new(AtomicBool::new(false));

        let flag = Arc::clone(&is_set);
        let handler = move || {
            if flag.swap(true, Relaxed) {
                std::process::exit(Status::Incomplete as i32);
            }

            // Unlike `eprintln!`, this does not panic if the terminal has been closed.
            let _ = writeln!(io::stderr(), "{FINISHING}");
        };
        ctrlc::set_handler(handler).context("cannot catch Ctrl-C")?;

        #[cfg(unix)]
        leave_signals_to_the_handler()?;
        Ok(Self(is_set))
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// A signal that reached this thread would cut short a read from a server, and fail the batch. The
/// handler has a thread of its own.
#[cfg(unix)]
fn leave_signals_to_the_handler() -> Result<()> {
    use nix::sys::signal::{SigSet, Signal};

    let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]);
    signals.thread_block().context("cannot catch Ctrl-C")
}
