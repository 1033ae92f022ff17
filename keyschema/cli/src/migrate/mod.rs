//! `keyschema migrate`

mod mover;
mod plan;
mod receipts;
mod router;
mod tally;

use std::num::NonZeroU32;
use std::sync::Mutex;

use anyhow::Result;
use keyschema::Contract;

use self::mover::Mover;
use self::router::Router;
use self::tally::Tally;
use crate::contract;
use crate::mask::Mask;
use crate::near_miss::NearMisses;
use crate::output::{Output, Status};
use crate::progress::Progress;
use crate::server::{self, Servers, Topology};

/// Enough for resharding to settle; past it, something is still writing old names.
const MAX_PASSES: usize = 10;

/// Move keys from their #[was] names to their current ones
///
/// Without --apply it writes nothing. With it, it never overwrites, keeps types and expiries, and can
/// be killed at any moment and run again. Nothing may write the old names meanwhile.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  keyschema migrate --schema docs/keys.json --url redis://127.0.0.1:7000
  keyschema migrate --schema docs/keys.json --url redis://127.0.0.1:7000 --apply --rate 5000")]
pub struct Arguments {
    #[command(flatten)]
    contract: contract::Arguments,

    #[arg(long, help = server::URL_HELP)]
    url: String,

    /// Really move the keys
    #[arg(long)]
    apply: bool,

    /// What to do where both names exist
    #[arg(long, value_enum, default_value = "keep-both")]
    on_conflict: OnConflict,

    /// Also move keys whose text value holds the separator next to it
    #[arg(long)]
    loose: bool,

    /// Move no more than this many keys a second
    #[arg(long, value_name = "KEYS")]
    rate: Option<NonZeroU32>,

    /// Wait for this many replicas, in place of all that each primary should have
    #[arg(long, value_name = "COUNT")]
    replicas: Option<u32>,

    /// Show keys as they are; they may hold secrets
    #[arg(long)]
    show_values: bool,

    #[command(flatten)]
    connection: server::Arguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum OnConflict {
    /// Leave each value under its own name
    KeepBoth,
    /// Delete the old one, for applications that wrote both
    KeepNew,
}

/// What the threads of a run share.
struct Job<'a> {
    arguments: &'a Arguments,
    contract: &'a Contract,
    near_misses: NearMisses,
    mask: Mask,
    servers: Servers,
    progress: Progress,
    tally: Mutex<Tally>,
    /// Held while values of a megabyte or more are in memory.
    large_values: Mutex<()>,
}

pub fn run(arguments: &Arguments, output: &Output) -> Result<Status> {
    let contract = arguments.contract.load()?;
    let job = Job {
        arguments,
        contract: &contract,
        near_misses: NearMisses::new(&contract),
        mask: Mask::new(&contract, arguments.show_values),
        servers: Servers::new(&arguments.url, &arguments.connection)?,
        progress: Progress::new("keys", arguments.rate),
        tally: Mutex::default(),
        large_values: Mutex::default(),
    };
    if let Err(error) = job.passes() {
        job.tally().stop(error.to_string());
    }
    job.progress.bar.finish_and_clear();
    let report = job.tally().report(&job.near_misses, arguments.apply);
    output.print(&report, || report.page().text(report.status))?;
    Ok(report.status)
}

impl Job<'_> {
    fn tally(&self) -> std::sync::MutexGuard<'_, Tally> {
        self.tally.lock().expect("no thread panics with the lock")
    }

    /// Scans until a pass finds nothing to do, since SCAN can miss a key whose slot is moving.
    fn passes(&self) -> Result<()> {
        let mut topology = self.servers.topology(&self.servers.seed())?;
        let (mut was_idle, mut was_whole) = (false, false);
        for pass in 1..=MAX_PASSES {
            if let Some(gaps) = topology.gaps() {
                anyhow::bail!(gaps);
            } else if self.arguments.apply {
                self.router(&topology).check_replicas()?;
            }
            self.tally().begin_pass();
            self.progress.bar.set_length(0);
            self.progress.bar.set_position(0);
            self.progress.bar.set_message(format!("in pass {pass}"));
            topology.side_by_side(|_, node| Mover::new(self, self.router(&topology)).walk(node));
            if !self.arguments.apply || self.tally().is_stopped() {
                return Ok(());
            }
            // A deleted old name leaves no receipt, so this is the only sign of its return.
            if was_whole && self.tally().has_dropped {
                anyhow::bail!(
                    "old names came back after they were deleted, so something still writes them; stop that, and run again"
                );
            }
            let (now, is_idle) = (
                self.servers.any_topology(&topology)?,
                self.tally().is_idle(),
            );
            if is_idle && (was_idle || now == topology) {
                return Ok(());
            }
            was_whole = now == topology && !self.tally().has_problems();
            (topology, was_idle) = (now, is_idle);
        }
        anyhow::bail!(
            "keys with old names still appear after {MAX_PASSES} passes: something still writes them"
        )
    }

    fn router(&self, topology: &Topology) -> Router<'_> {
        Router::new(
            &self.servers,
            topology.clone(),
            self.arguments.apply,
            self.arguments.replicas,
        )
    }
}
