//! The command-line tool.

mod diff;
mod input;
mod output;
mod schema;
mod slot;

use std::io::{self, Write as _};
use std::process::ExitCode;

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
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let output = Output { json };
    let status = match command {
        Command::Slot(arguments) => slot::run(arguments, &output),
        Command::Diff(arguments) => diff::run(&arguments, &output),
    };
    ExitCode::from(status.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "keyschema: {}", output::printable(&format!("{error:#}")));
        Status::Incomplete
    }) as u8)
}
