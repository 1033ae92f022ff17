//! `keyschema traffic`

mod counters;
mod errors;
mod line;
mod live;
mod log;
mod monitored;
mod observed;
mod page;
mod report;
mod requests;

use std::path::PathBuf;

use anyhow::Result;

use self::report::Report;
use self::requests::Requests;
use crate::contract;
use crate::output::{Output, Status};
use crate::rules::{self, Rules};
use crate::server::{self, Servers};

/// Show the load by primary, by template and by tag
///
/// It only reads. By default it compares the servers' own counters before and after a wait.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true))]
#[command(after_help = "\
Examples:
  keyschema traffic --schema docs/keys.json --url redis://127.0.0.1:7000 --seconds 30
  keyschema traffic --schema docs/keys.json --log monitor.txt --html traffic.html")]
pub struct Arguments {
    #[command(flatten)]
    contract: contract::Arguments,

    #[arg(long, group = "source", help = server::URL_HELP)]
    url: Option<String>,

    /// A saved `redis-cli monitor`, or - for standard input
    #[arg(long, group = "source", value_name = "FILE")]
    log: Option<PathBuf>,

    /// How long to watch
    #[arg(long, default_value_t = 10, conflicts_with = "log")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,

    /// Also run MONITOR, for templates and tags. It can halve a server's throughput
    #[arg(long, conflicts_with = "log")]
    monitor: bool,

    #[command(flatten)]
    rules: rules::Arguments,

    #[command(flatten)]
    report: crate::report::Arguments,

    #[command(flatten)]
    connection: server::Arguments,
}

pub fn run(arguments: &Arguments, output: &Output) -> Result<Status> {
    let contract = arguments.contract.load()?;
    let rules = Rules::new(&contract, &arguments.rules);
    let requests = Requests::new(&rules);
    let coverage = arguments.contract.coverage();

    let observed = match (&arguments.url, &arguments.log) {
        (Some(url), _) => {
            let servers = Servers::new(url, &arguments.connection)?;
            let requests = arguments.monitor.then_some(requests);
            live::watch(&servers, arguments.seconds, requests, coverage)
        }
        (None, Some(path)) => log::read(path, requests, coverage)?,
        (None, None) => unreachable!("clap requires --url or --log"),
    };

    let slot_map = observed.slot_map();
    let report = Report::new(observed);
    let page = report.page(slot_map);
    arguments
        .report
        .publish(&report, &page, report.status, output)?;
    Ok(report.status)
}
