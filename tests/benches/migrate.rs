//! `keyschema migrate` beside the usual loop. Needs a server and GNU time.

use std::process::{Command, Stdio};
use std::time::Duration;

use keyschema_tests::bench::{self, heading, medians, peak_megabytes, row, scaled, time};
use keyschema_tests::layouts::Product;
use keyschema_tests::{Cluster, fill, tool};
use redis::{Cmd, TypedCommands as _};

fn reset(cluster: &Cluster, count: usize, value_bytes: usize) {
    cluster
        .primaries
        .iter()
        .for_each(|primary| primary.run("FLUSHALL"));
    let mut rng = bench::rng();
    let set = |_| {
        Cmd::set_ex(
            format!("product:{:x}:price", rng.u64(..)),
            (0..value_bytes).map(|_| rng.u8(..)).collect::<Vec<_>>(),
            86_400,
        )
    };
    fill::load(cluster, (0..count).map(set));
}

fn migrate(cluster: &Cluster) -> Command {
    tool::command(&[
        "migrate",
        "--apply",
        "--schema",
        "golden/shop.json",
        "--url",
        &cluster.url(),
    ])
}

/// It is given the list of keys, and waits for no replica.
fn one_at_a_time(cluster: &Cluster) -> Duration {
    let keys: Vec<String> = cluster
        .primaries
        .iter()
        .flat_map(|primary| primary.run::<Vec<String>>("KEYS *"))
        .collect();
    let mut connection = cluster.connect();
    time(|| {
        for old in &keys {
            let dump: Vec<u8> = redis::cmd("DUMP").arg(old).query(&mut connection).unwrap();
            let expiry: i64 = redis::cmd("PEXPIRETIME")
                .arg(old)
                .query(&mut connection)
                .unwrap();
            let new = Product::keys(old.split(':').nth(1).unwrap())
                .unwrap()
                .price();
            redis::cmd("RESTORE")
                .arg((new, expiry.max(0), dump, "ABSTTL"))
                .exec(&mut connection)
                .unwrap();
            connection.del(old).unwrap();
        }
    })
}

fn main() {
    let cluster = Cluster::start();
    heading("`migrate --apply`", "DUMP, PEXPIRETIME, RESTORE, DEL");
    for (count, value_bytes, goal) in [(scaled(50_000), 100, 3.0), (scaled(2_000), 20_000, 0.0)] {
        let ours = || {
            reset(&cluster, count, value_bytes);
            let mut tool = migrate(&cluster);
            time(|| assert!(tool.stdout(Stdio::null()).status().unwrap().success()))
        };
        let theirs = || {
            reset(&cluster, count, value_bytes);
            one_at_a_time(&cluster)
        };
        let [ours, theirs] = medians(3, ours, theirs);
        row(
            &format!("{count} values of {value_bytes} bytes"),
            goal,
            "s",
            ours.as_secs_f64(),
            theirs.as_secs_f64(),
        );
    }

    println!("\n| peak memory | |\n|---|---|");
    for (count, value_bytes) in [(100_000, 100), (1_000_000, 100), (30, 10_000_000)] {
        reset(&cluster, count, value_bytes);
        println!(
            "| {count} values of {value_bytes} bytes | {} MB |",
            peak_megabytes(&migrate(&cluster))
        );
    }
}
