//! `keyschema slot`

mod reason;
mod report;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use indicatif::ProgressBar;
use keyschema::Prefix;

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

    /// Also show each key's entry and values, by this contract
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,

    #[arg(long, requires = "schema", help = contract::PREFIX_HELP)]
    prefix: Option<Prefix>,

    /// Has no effect here: keys that you give are always shown
    #[arg(long, hide = true)]
    show_values: bool,
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let contract = match &arguments.schema {
        Some(path) => Some(contract::load_for_keys(path, arguments.prefix.as_ref())?),
        None => None,
    };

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
