//! The command-line tool.

mod audit;
mod contract;
mod diff;
mod heaviest;
mod input;
mod mask;
mod migrate;
mod near_miss;
mod output;
mod progress;
mod report;
mod server;
mod slot;
mod traffic;

use std::io::{self, Write as _};
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};

use crate::output::{Output, Status};

/// Explains, checks and migrates Redis Cluster keys, by the contract that keyschema's catalog writes.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  keyschema slot 'user:{1}:cart' user:1:profile
  keyschema diff released/keys.json docs/keys.json
  keyschema audit --schema docs/keys.json --url redis://127.0.0.1:7000

Exit status: 0 if all is well, 1 for findings, 2 if the job could not be done, or only in part."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// Print the report as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Slot(slot::Arguments),
    Diff(diff::Arguments),
    Audit(audit::Arguments),
    Traffic(traffic::Arguments),
    Migrate(migrate::Arguments),
}

fn main() -> ExitCode {
    let Arguments { command, json } =
        Arguments::try_parse().unwrap_or_else(|error| without_urls(error).exit());
    let output = Output { json };
    let status = match command {
        Command::Slot(arguments) => slot::run(arguments, &output),
        Command::Diff(arguments) => diff::run(&arguments, &output),
        Command::Audit(arguments) => audit::run(&arguments, &output),
        Command::Traffic(arguments) => traffic::run(&arguments, &output),
        Command::Migrate(arguments) => migrate::run(&arguments, &output),
    };
    ExitCode::from(status.unwrap_or_else(|error| {
        let _ = writeln!(
            io::stderr(),
            "keyschema: {}",
            output::printable(&format!("{error:#}"))
        );
        Status::Incomplete
    }) as u8)
}

/// clap quotes an argument that it did not expect, and a misplaced URL may hold a password.
fn without_urls(mut error: clap::Error) -> clap::Error {
    for kind in [
        ContextKind::InvalidArg,
        ContextKind::InvalidValue,
        ContextKind::InvalidSubcommand,
    ] {
        if error
            .get(kind)
            .is_some_and(|value| value.to_string().contains('@'))
        {
            error.insert(kind, ContextValue::String("<a URL>".to_owned()));
        }
    }
    error
}
