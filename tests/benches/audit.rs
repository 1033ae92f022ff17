//! `keyschema audit` beside redis-cli and a shell pipeline. Needs a server, `redis-cli` and GNU time.

use std::fs;
use std::io::{BufWriter, Write as _};
use std::process::{Command, Stdio};
use std::time::Duration;

use keyschema_tests::bench::{self, heading, medians, peak_megabytes, row, scaled, time};
use keyschema_tests::tool::{File, command};
use keyschema_tests::{Cluster, fill};

fn timed(command: &mut Command) -> Duration {
    time(|| assert!(command.stdout(Stdio::null()).status().unwrap().code() < Some(2)))
}

fn audit(source: &str, value: &str) -> Command {
    command(&["audit", "--schema", "golden/shop.json", source, value])
}

fn list(count: usize, mut key: impl FnMut(&mut fastrand::Rng) -> String) -> File {
    let (file, mut rng) = (File::new(""), bench::rng());
    let mut writer = BufWriter::new(fs::File::create(&*file).unwrap());
    (0..count).for_each(|_| writeln!(writer, "{}", key(&mut rng)).unwrap());
    writer.flush().unwrap();
    file
}

/// Nearly every tag is different, and one key in twenty is a stray.
fn mixed(rng: &mut fastrand::Rng) -> String {
    let id = bench::integer(rng);
    match rng.u8(..20) {
        0 => format!("legacy:{id}:session"),
        1..6 => format!("user:{{{id}}}:feed:{}", rng.u8(..)),
        6..12 => format!(
            "user:{{{id}}}:{}",
            rng.choice(["cart", "profile", "unread"]).unwrap()
        ),
        _ => format!(
            "product:{{sku:{id}}}:{}",
            rng.choice(["price", "stock"]).unwrap()
        ),
    }
}

fn main() {
    heading("`audit`", "alternative");
    let (cluster, count) = (Cluster::start(), scaled(300_000));
    fill::load(&cluster, fill::good_keys(count, &mut bench::rng()));
    let memkeys = |primary: &keyschema_tests::Server| {
        timed(Command::new("redis-cli").args(["-u", &primary.url(), "--memkeys"]))
    };
    let [ours, theirs] = medians(
        5,
        || timed(&mut audit("--url", &cluster.url())),
        || cluster.primaries.iter().map(memkeys).sum(),
    );
    row(
        &format!("{count} keys, beside `redis-cli --memkeys` on each primary"),
        5.0,
        "s",
        ours.as_secs_f64(),
        theirs.as_secs_f64(),
    );
    drop(cluster);

    let keys = list(scaled(1_000_000), mixed);
    let pipeline = format!(
        "export LC_ALL=C; sed 's/[0-9][0-9]*/N/g' {} | sort | uniq -c",
        &*keys
    );
    let [ours, theirs] = medians(
        5,
        || timed(&mut audit("--keys", &keys)),
        || timed(Command::new("sh").args(["-c", &pipeline])),
    );
    row(
        &format!(
            "a list of {} keys, beside `sed`, `sort`, `uniq -c`",
            scaled(1_000_000)
        ),
        3.0,
        "s",
        ours.as_secs_f64(),
        theirs.as_secs_f64(),
    );

    let own_shape = |rng: &mut fastrand::Rng| {
        format!(
            "{}:{{{}}}",
            (0..12).map(|_| rng.lowercase()).collect::<String>(),
            rng.u64(..)
        )
    };
    println!("\n| peak memory | 1 million keys | 10 million keys |\n|---|---|---|");
    for (name, key) in [
        ("every tag different", mixed as fn(&mut _) -> _),
        ("every stray's shape and tag different", own_shape),
    ] {
        let [small, large] = [1_000_000, 10_000_000].map(|count| {
            let keys = list(count, key);
            peak_megabytes(audit("--keys", &keys).arg("--show-values"))
        });
        println!("| {name} | {small} MB | {large} MB |");
    }
}
