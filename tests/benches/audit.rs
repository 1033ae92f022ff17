//! `keyschema audit` beside redis-cli and a shell pipeline, and `infer` beside `audit`.
//!
//! Needs a server, `redis-cli` and GNU time.

use std::fs;
use std::io::{BufWriter, Write as _};
use std::process::{Command, Stdio};
use std::time::Duration;

use keyschema_tests::bench::{self, heading, medians, peak_megabytes, row, scaled, time};
use keyschema_tests::keyspace::Keyspace;
use keyschema_tests::tool::{self, File, command};
use keyschema_tests::{Cluster, Server, fill};

fn timed(command: &mut Command) -> Duration {
    command.stdout(Stdio::null());
    time(|| {
        let status = command.status().unwrap();
        // Status 1 only means that the tool has findings.
        assert!(status.code() < Some(2));
    })
}

fn audit(source: &str, value: &str) -> Command {
    command(&["audit", "--schema", "golden/shop.json", source, value])
}

/// A file of `count` keys, one to a line.
fn key_list(count: usize, mut make_key: impl FnMut(&mut fastrand::Rng) -> String) -> File {
    let file = File::new("");
    let mut rng = bench::rng();

    let mut writer = BufWriter::new(fs::File::create(&*file).unwrap());
    for _ in 0..count {
        writeln!(writer, "{}", make_key(&mut rng)).unwrap();
    }
    writer.flush().unwrap();
    file
}

/// Nearly every tag is different, and one key in twenty is a stray.
fn mixed(rng: &mut fastrand::Rng) -> String {
    let id = bench::integer(rng);
    match rng.u8(..20) {
        0 => format!("legacy:{id}:session"),
        1..6 => format!("user:{{{id}}}:feed:{}", rng.u8(..)),
        6..12 => {
            let entry = rng.choice(["cart", "profile", "unread"]).unwrap();
            format!("user:{{{id}}}:{entry}")
        }
        _ => {
            let entry = rng.choice(["price", "stock"]).unwrap();
            format!("product:{{sku:{id}}}:{entry}")
        }
    }
}

/// A stray that shares neither its shape nor its tag with another.
fn unique_stray(rng: &mut fastrand::Rng) -> String {
    let word: String = (0..12).map(|_| rng.lowercase()).collect();
    let tag = rng.u64(..);
    format!("{word}:{{{tag}}}")
}

fn audit_a_cluster() {
    let cluster = Cluster::start();
    let count = scaled(300_000);
    fill::load(&cluster, fill::good_keys(count, &mut bench::rng()));

    let memkeys = |primary: &Server| {
        timed(Command::new("redis-cli").args(["-u", &primary.url(), "--memkeys"]))
    };
    let [ours, theirs] = medians(
        5,
        || timed(&mut audit("--url", &cluster.url())),
        || cluster.primaries.iter().map(memkeys).sum(),
    );

    let name = format!("{count} keys, beside `redis-cli --memkeys` on each primary");
    row(&name, 5.0, "s", ours.as_secs_f64(), theirs.as_secs_f64());
}

fn audit_a_list() {
    let count = scaled(1_000_000);
    let keys = key_list(count, mixed);
    let path: &str = &keys;

    let pipeline = format!("export LC_ALL=C; sed 's/[0-9][0-9]*/N/g' {path} | sort | uniq -c");
    let [ours, theirs] = medians(
        5,
        || timed(&mut audit("--keys", path)),
        || timed(Command::new("sh").args(["-c", &pipeline])),
    );

    let name = format!("a list of {count} keys, beside `sed`, `sort`, `uniq -c`");
    row(&name, 3.0, "s", ours.as_secs_f64(), theirs.as_secs_f64());
}

fn infer_from_a_list(count: usize) {
    let keyspace = Keyspace::random(50, &mut bench::rng());
    let keys = key_list(count, |rng| keyspace.key(rng));
    let contract = File::new(tool::run(&["infer", "--json", "--keys", &keys]).out);

    let [ours, theirs] = medians(
        5,
        || timed(&mut command(&["infer", "--keys", &keys])),
        || {
            timed(&mut command(&[
                "audit", "--keys", &keys, "--schema", &contract,
            ]))
        },
    );

    let name = format!("a list of {count} keys of 50 kinds");
    row(&name, 0.33, "s", ours.as_secs_f64(), theirs.as_secs_f64());
}

/// Each request is across slots, and has names that no other has.
fn request(rng: &mut fastrand::Rng) -> String {
    let name: String = (0..6).map(|_| rng.lowercase()).collect();
    format!(
        r#"1.0 [0 a] "MGET" "user:{name}:cart" "user:{name}:feed:{}""#,
        rng.u32(..)
    )
}

fn memory_without_a_contract() {
    let keyspace = Keyspace::random(50, &mut bench::rng());
    let megabytes = |count| {
        let keys = key_list(count, |rng| keyspace.key(rng));
        let log = key_list(count, request);
        [
            peak_megabytes(&command(&["infer", "--keys", &keys, "--log", &log])),
            peak_megabytes(&command(&["traffic", "--show-values", "--log", &log])),
        ]
    };

    let small = megabytes(1_000_000);
    let large = megabytes(10_000_000);
    println!(
        "| `infer`, with a log as long | {} MB | {} MB |",
        small[0], large[0]
    );
    println!(
        "| `traffic` on that log | {} MB | {} MB |",
        small[1], large[1]
    );
}

fn peak_memory(name: &str, make_key: fn(&mut fastrand::Rng) -> String) {
    let megabytes = |count| {
        let keys = key_list(count, make_key);
        peak_megabytes(audit("--keys", &keys).arg("--show-values"))
    };

    let small = megabytes(1_000_000);
    let large = megabytes(10_000_000);
    println!("| {name} | {small} MB | {large} MB |");
}

fn main() {
    heading("`audit`", "alternative");
    audit_a_cluster();
    audit_a_list();

    heading("`infer`", "`audit`");
    infer_from_a_list(scaled(20_000));
    infer_from_a_list(scaled(1_000_000));

    println!("\n| peak memory | 1 million keys | 10 million keys |\n|---|---|---|");
    peak_memory("every tag different", mixed);
    peak_memory("every stray's shape and tag different", unique_stray);
    memory_without_a_contract();
}
