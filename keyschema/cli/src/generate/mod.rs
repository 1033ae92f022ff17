//! `keyschema generate`
//!
//! `walk` turns the contract into a `model`, which is the same for every language but for its names. A
//! template in `languages/` writes that out, and `runtime` adds the hand-written code that it calls.

mod declared;
mod forced;
mod language;
mod model;
mod names;
mod render;
mod runtime;
mod spellings;
mod templates;
mod text;
mod walk;

use std::io::Read as _;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use indicatif::ProgressBar;
use keyschema::Prefix;
use serde::Serialize;

use self::language::Language;
use crate::output::{Output, Status, printable};
use crate::{contract, input};

/// Print key builders for a service in another language, as one file with no dependencies
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  keyschema generate --schema docs/keys.json --lang python > keys.py
  keyschema generate --schema docs/keys.json --lang go --package keys --check keys/keys.go")]
pub struct Arguments {
    /// The contract, from `Catalog::to_json`
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,

    #[arg(long)]
    lang: Language,

    /// The name of the Go package
    #[arg(long, value_name = "NAME", default_value = "keys")]
    package: String,

    /// Print nothing but a diff, with status 1, if this file is not what would be printed
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    status: Status,
    /// The file, or with `--check` the diff.
    text: String,
}

pub fn run(arguments: &Arguments, output: &Output) -> Result<Status> {
    let language = arguments.lang;
    ensure!(
        names::is_go_package(&arguments.package),
        "--package takes a Go identifier, such as `keys`"
    );

    let (contract, json) = contract::load_with_json(&arguments.schema, &Prefix::default())?;
    let file = declared::read(&json)
        .and_then(|declared| walk::file(&contract, &declared, language))
        .with_context(|| {
            format!(
                "{} is not a usable contract",
                input::name(&arguments.schema)
            )
        })?;
    let source = render::source(file, language, &arguments.package)?;

    let report = match &arguments.check {
        Some(path) => compare(path, &source)?,
        None => Report {
            status: Status::Ok,
            text: source,
        },
    };
    output.print(&report, || report.text.clone())?;
    Ok(report.status)
}

/// Line ends are no difference.
fn compare(path: &Path, wanted: &str) -> Result<Report> {
    let mut found = String::new();
    let mut file = input::open(path, &ProgressBar::hidden())?;
    file.read_to_string(&mut found)
        .with_context(|| input::cannot_read(path))?;

    let found = found.replace("\r\n", "\n");
    if found == wanted {
        return Ok(Report {
            status: Status::Ok,
            text: String::new(),
        });
    }

    let name = input::name(path);
    let diff = similar::TextDiff::from_lines(&*found, wanted);
    let diff = diff.unified_diff().header(&name, "generated").to_string();

    // The file may be any file, so its text must not steer a terminal.
    let safe = |line: &str| Vec::from_iter(line.split('\t').map(printable)).join("\t") + "\n";
    let text = diff.lines().map(safe).collect::<String>()
        + &format!("{name} is stale; generate it again.\n");
    Ok(Report {
        status: Status::Findings,
        text,
    })
}
