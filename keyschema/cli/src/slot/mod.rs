//! `keyschema slot`

mod report;

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context as _, Result};
use indicatif::ProgressBar;

use self::report::Report;
use crate::output::{Output, Status};
use crate::{contract, key_list};

/// Show each key's slot and hashed part, and why keys do not share one
///
/// The first thing to run on a CROSSSLOT error. Keys that share a slot only by luck are a finding
/// too, as is a key that the contract does not know.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  keyschema slot 'product:{sku:8472}:price' 'promo:{8472}:state'
  keyschema slot --schema docs/keys.json < keys-of-the-failed-command.txt")]
pub struct Arguments {
    /// The keys; without any, one a line from standard input, raw or quoted
    #[arg(value_name = "KEY")]
    keys: Vec<OsString>,

    #[command(flatten)]
    contract: contract::OptionalArguments,

    /// Has no effect here: keys that you give are always shown
    #[arg(long, hide = true)]
    show_values: bool,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let contract = arguments.contract.load()?;

    let keys = if arguments.keys.is_empty() {
        keys_from_stdin().context("no keys were given as arguments")?
    } else {
        let keys = arguments.keys.into_iter();
        keys.map(OsString::into_encoded_bytes).collect()
    };

    let report = Report::new(&keys, contract.as_ref());
    output.print(&report, || report.to_string())?;
    Ok(report.status)
}

fn keys_from_stdin() -> Result<Vec<Vec<u8>>> {
    let mut keys = Vec::new();
    key_list::for_each_key(Path::new("-"), &ProgressBar::hidden(), |listed| {
        keys.push(listed.key.to_vec());
        Ok(())
    })?;
    Ok(keys)
}
