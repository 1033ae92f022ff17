//! Loads the contract that a command is given, and names its entries in reports.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use indicatif::ProgressBar;
use keyschema::contract::Entry;
use keyschema::{Contract, Prefix};

use crate::coverage::Coverage;
use crate::input;
use crate::output::printable;

const MAX_BYTES: u64 = 256 << 20;

const PREFIX_HELP: &str =
    "The environment's prefix. It is required if a struct has one; '' says that it is empty";

#[derive(clap::Args)]
#[group(id = "contract")]
pub struct Arguments {
    /// The contract, from `Catalog::to_json`
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,

    #[arg(long, help = PREFIX_HELP)]
    prefix: Option<Prefix>,
}

/// For a command that can do without a contract.
#[derive(clap::Args)]
#[group(id = "contract")]
pub struct OptionalArguments {
    /// The contract, from `Catalog::to_json`, to check keys against and to name them by
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,

    #[arg(long, requires = "schema", help = PREFIX_HELP)]
    prefix: Option<Prefix>,
}

impl OptionalArguments {
    pub fn load(&self) -> Result<Option<Contract>> {
        let load = |path| load_for_keys(path, self.prefix.as_ref());
        self.schema.as_deref().map(load).transpose()
    }

    /// With nothing covered yet.
    pub fn coverage(&self) -> Coverage {
        Coverage::new(&self.prefix.clone().unwrap_or_default())
    }
}

impl Arguments {
    pub fn load(&self) -> Result<Contract> {
        load_for_keys(&self.schema, self.prefix.as_ref())
    }

    /// With nothing covered yet.
    pub fn coverage(&self) -> Coverage {
        Coverage::new(&self.prefix.clone().unwrap_or_default())
    }
}

/// One that knows no key.
pub fn empty() -> Contract {
    let json = r#"{"version": 1, "schemas": []}"#;
    Contract::from_json(json, &Prefix::default()).expect("this is a contract")
}

/// For a command that reads real keys, and so has to know their prefix.
fn load_for_keys(path: &Path, prefix: Option<&Prefix>) -> Result<Contract> {
    let contract = load(path, &prefix.cloned().unwrap_or_default())?;

    let mut schemas = contract.schemas().iter();
    if prefix.is_none()
        && let Some(schema) = schemas.find(|schema| schema.is_prefixed())
    {
        bail!(
            "the keys of {} have a prefix; give it with --prefix, or write --prefix '' if it is \
             empty here",
            schema.name()
        );
    }
    Ok(contract)
}

pub fn load(path: &Path, prefix: &Prefix) -> Result<Contract> {
    Ok(load_with_json(path, prefix)?.0)
}

pub fn load_with_json(path: &Path, prefix: &Prefix) -> Result<(Contract, Vec<u8>)> {
    let source = input::open(path, &ProgressBar::hidden())?;
    read(source, prefix).with_context(|| format!("{} is not a usable contract", input::name(path)))
}

fn read(source: impl Read, prefix: &Prefix) -> Result<(Contract, Vec<u8>)> {
    let mut json = Vec::new();
    source.take(MAX_BYTES).read_to_end(&mut json)?;
    ensure!(
        (json.len() as u64) < MAX_BYTES,
        "it is over the limit of 256 MiB"
    );

    Ok((Contract::from_json(&json, prefix)?, json))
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
