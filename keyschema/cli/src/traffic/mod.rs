//! `keyschema traffic`

mod counters;
mod findings;
mod monitor;
mod requests;

use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use redis::RedisResult;

use self::counters::Counters;
use self::findings::Report;
use self::requests::Requests;
use crate::mask::Mask;
use crate::output::{Output, Status};
use crate::progress::Progress;
use crate::server::{self, Node, Servers, describe};
use crate::{contract, input, report};

/// Show the load by primary, by template and by tag
///
/// It only reads. By default it compares the servers' own counters before and after a wait.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true), after_help = "\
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
    #[arg(long, default_value_t = 10, conflicts_with = "log", value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,

    /// Also run MONITOR, for templates and tags. It can halve a server's throughput
    #[arg(long, conflicts_with = "log")]
    monitor: bool,

    #[command(flatten)]
    report: report::Arguments,

    #[command(flatten)]
    connection: server::Arguments,
}

/// All that was seen.
#[derive(Default)]
struct Seen<'a> {
    seconds: f64,
    primaries: Vec<(String, Counters)>,
    requests: Option<Requests<'a>>,
    problems: Vec<String>,
}

pub fn run(arguments: &Arguments, output: &Output) -> Result<Status> {
    let contract = arguments.contract.load()?;
    let mask = Mask::new(&contract, arguments.report.show_values);
    let mut seen = Seen::default();
    if let Some(url) = &arguments.url {
        let requests = arguments
            .monitor
            .then(|| Mutex::new(Requests::new(&contract, &mask)));
        watch(
            &Servers::new(url, &arguments.connection)?,
            arguments.seconds,
            requests.as_ref(),
            &mut seen,
        );
        seen.requests = requests.map(|requests| {
            requests
                .into_inner()
                .expect("no thread panics with the lock")
        });
    } else if let Some(path) = &arguments.log {
        let mut requests = Requests::new(&contract, &mask);
        // The last line is often cut short by whatever ended the recording.
        let (mut unread, mut is_last_unread) = (0, false);
        input::for_each_line(path, &Progress::new("bytes", None).bar, |line| {
            is_last_unread = !requests.record(line);
            unread += u64::from(is_last_unread);
            Ok(())
        })?;
        ensure!(
            unread == 0 || requests.has_lines(),
            "{} is no MONITOR log: no line starts with a time and a client",
            path.display()
        );
        let unread = unread - u64::from(is_last_unread);
        seen.problems.extend((unread > 0).then(|| {
            format!(
                "{unread} lines of {} are not MONITOR output",
                path.display()
            )
        }));
        (seen.seconds, seen.requests) = (requests.seconds(), Some(requests));
    }
    let report = Report::new(&seen, &contract, &mask);
    arguments
        .report
        .publish(&report, &report.page(&seen), report.status, output)
}

fn watch(
    servers: &Servers,
    seconds: u32,
    requests: Option<&Mutex<Requests<'_>>>,
    seen: &mut Seen<'_>,
) {
    seen.seconds = seconds.into();
    let topology = match servers.topology(&servers.seed()) {
        Ok(topology) => topology,
        Err(error) => return seen.problems.push(error.to_string()),
    };
    seen.problems.extend(topology.gaps());
    let progress = Progress::new("seconds", None);
    progress.bar.set_length(seconds.into());

    let outcomes = topology.side_by_side(|_, node| {
        let start = Instant::now();
        let end = start + Duration::from_secs(seconds.into());
        thread::scope(|scope| {
            let monitor = requests
                .map(|requests| scope.spawn(move || monitor::follow(servers, node, end, requests)));
            let counters = count(servers, node, || {
                progress.bar.set_position(start.elapsed().as_secs());
                thread::sleep(
                    end.saturating_duration_since(Instant::now())
                        .min(Duration::from_millis(500)),
                );
                Instant::now() < end
            });
            (
                counters,
                monitor
                    .and_then(|monitor| monitor.join().expect("the monitor does not panic").err()),
            )
        })
    });
    for (node, (counters, monitor_error)) in topology.primaries.iter().zip(outcomes) {
        seen.problems.extend(
            counters
                .as_ref()
                .err()
                .into_iter()
                .chain(&monitor_error)
                .map(|error| format!("{node}: {}", describe(error))),
        );
        seen.primaries
            .extend(counters.map(|counters| (node.to_string(), counters)));
    }
    seen.problems.dedup();
}

/// The counters' growth while `wait` says to go on.
fn count(servers: &Servers, node: &Node, wait: impl Fn() -> bool) -> RedisResult<Counters> {
    let mut connection = servers.connect(node)?;
    let before = Counters::before(&mut connection)?;
    let (mut own_requests, mut goes_on) = (1, true);
    while goes_on {
        goes_on = wait();
        // On an idle node, this is what wakes the monitor to see that its time is up.
        redis::cmd("PING")
            .arg(monitor::HEARTBEAT)
            .exec(&mut connection)?;
        own_requests += 1;
    }
    before.growth(&mut connection, own_requests)
}
