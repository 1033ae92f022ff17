//! Loads the contract that a command is given, and names its entries in reports.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use keyschema::contract::Entry;
use keyschema::{Contract, Prefix};

use crate::input;
use crate::output::printable;

const MAX_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
#[group(id = "contract")]
pub struct Arguments {
    /// The contract, from `Catalog::to_json`
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,

    /// The environment's prefix, for the structs that have one
    #[arg(long, default_value = "", hide_default_value = true)]
    prefix: Prefix,
}

impl Arguments {
    pub fn load(&self) -> Result<Contract> {
        load(&self.schema, &self.prefix)
    }
}

pub fn load(path: &Path, prefix: &Prefix) -> Result<Contract> {
    let source = input::open(path)?;
    read(source, prefix).with_context(|| format!("{} is not a usable contract", path.display()))
}

fn read(source: impl Read, prefix: &Prefix) -> Result<Contract> {
    let mut json = Vec::new();
    source.take(MAX_BYTES).read_to_end(&mut json)?;
    ensure!(
        (json.len() as u64) < MAX_BYTES,
        "it is over the limit of 256 MiB"
    );

    Ok(Contract::from_json(json, prefix)?)
}

/// `User::cart`, safe to print.
pub fn name(entry: Entry) -> String {
    printable(&entry.to_string())
}

/// `user:{id}:cart`, safe to print.
pub fn template(entry: Entry) -> String {
    printable(entry.template())
}

/// `User::cart, user:{id}:cart`, safe to print.
pub fn name_and_template(entry: Entry) -> String {
    format!("{}, {}", name(entry), template(entry))
}
