//! Renames beside a running application.

use std::ops::Range;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use keyschema_tests::{Cluster, fill, wait_for};
use redis::cluster::ClusterConnection;
use redis::{Cmd, TypedCommands as _};

use super::{assert_all_moved, keys, load_prices, migrate, old_price, product, run};

const KILLS: u32 = 100;
const PER_ROUND: u32 = 20;

/// Each round has new counters at 10. `start_mover` returns how to kill it, which happens while two
/// writers each run `before_access` and add one. Returns how many counters are not 12 in the end.
fn wrong_counters<Kill: FnOnce()>(
    cluster: &Cluster,
    mut start_mover: impl FnMut(Range<u32>) -> Kill,
    before_access: fn(u32, &mut ClusterConnection),
) -> usize {
    let mut writers = [cluster.connect(), cluster.connect()];
    for round in 1..=KILLS {
        let skus = round * 100..round * 100 + PER_ROUND;
        fill::load(
            cluster,
            skus.clone().map(|sku| Cmd::set(old_price(sku), 10)),
        );
        let kill = start_mover(skus.clone());
        thread::scope(|scope| {
            for connection in &mut writers {
                scope.spawn(|| {
                    for sku in skus.clone() {
                        before_access(sku, connection);
                        connection.incr(product(sku).price(), 1).unwrap();
                    }
                });
            }
            kill();
        });
    }
    let all = (1..=KILLS).flat_map(|round| round * 100..round * 100 + PER_ROUND);
    all.filter(|sku| writers[0].get_int(product(sku).price()).unwrap() != Some(12))
        .count()
}

#[test]
#[ignore = "needs a server"]
fn counters_stay_exact_through_100_kills() {
    let (cluster, mut rng, mut caught_midway) = (Cluster::start(), fastrand::Rng::with_seed(1), 0);
    let mut nodes: Vec<_> = cluster
        .primaries
        .iter()
        .map(|primary| primary.connect())
        .collect();
    let start_mover = |_| {
        let mut mover = migrate(&cluster.url(), &["--apply"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut has_begun = || {
            nodes
                .iter_mut()
                .any(|node| !node.keys("keyschema:*:journal:*").unwrap().is_empty())
        };
        while mover.try_wait().unwrap().is_none() {
            if has_begun() {
                caught_midway += 1;
                break;
            }
        }
        let delay = Duration::from_micros(rng.u64(..3_000));
        move || {
            thread::sleep(delay);
            mover.kill().unwrap();
            mover.wait().unwrap();
        }
    };
    let adopt = |sku, connection: &mut ClusterConnection| {
        assert!(product(sku).price_was().adopt(connection).unwrap() <= keyschema::Adoption::Moved);
    };
    assert_eq!(wrong_counters(&cluster, start_mover, adopt), 0);
    assert!(caught_midway > KILLS / 2, "{caught_midway}");
    assert_eq!(run(&cluster.url(), &["--apply"]).status, 0);
    assert_all_moved(&cluster, 0);
}

#[test]
#[ignore = "needs a server"]
fn plain_dump_restore_del_loses_counts_in_the_same_test() {
    fn plain_move(sku: u32, connection: &mut ClusterConnection) {
        if let Some(dump) = redis::cmd("DUMP")
            .arg(old_price(sku))
            .query::<Option<Vec<u8>>>(connection)
            .unwrap()
        {
            redis::cmd("RESTORE")
                .arg((product(sku).price(), 0, dump, "REPLACE"))
                .exec(connection)
                .unwrap();
            connection.del(old_price(sku)).unwrap();
        }
    }
    let cluster = Cluster::start();
    let start_mover = |skus: Range<u32>| {
        let mut connection = cluster.connect();
        move || {
            skus.take(5)
                .for_each(|sku| plain_move(sku, &mut connection))
        }
    };
    assert!(wrong_counters(&cluster, start_mover, plain_move) > 0);
}

#[test]
#[ignore = "needs a server"]
fn nothing_is_lost_while_slots_move() {
    let cluster = Cluster::start();
    load_prices(&cluster, 5_000);
    let (mut tool, is_done) = (
        migrate(&cluster.url(), &["--apply", "--rate", "1000"]),
        AtomicBool::new(false),
    );
    let during = thread::scope(|scope| {
        let mover = scope.spawn(|| {
            let _done = crate::OnDrop(|| is_done.store(true, Relaxed));
            keyschema_tests::tool::finish(&mut tool, b"")
        });
        wait_for("the mover", || cluster.calls("restore") > 0);
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in (0..6).take_while(|_| !is_done.load(Relaxed)) {
            cluster.move_slots((0..300).map(|_| rng.u16(..16_384)), 1);
        }
        mover.join().unwrap()
    });
    assert_eq!(during.status, 0, "{during:?}");
    assert!(cluster.errors("MOVED") > 0);
    assert_all_moved(&cluster, 5_000);
}

#[test]
#[ignore = "needs a server"]
fn an_old_name_that_comes_back_stops_the_run() {
    let cluster = Cluster::start();
    load_prices(&cluster, 400);
    let mover = migrate(
        &cluster.url(),
        &["--apply", "--rate", "200", "--on-conflict", "keep-new"],
    )
    .stdout(Stdio::piped())
    .spawn()
    .unwrap();
    wait_for("the first move", || {
        !keys(&cluster, "product:{*").is_empty()
    });
    let new = keys(&cluster, "product:{*").swap_remove(0);
    let old = new.replace("{sku:", "").replace('}', "");
    cluster.connect().set(&old, "written again").unwrap();

    let output = mover.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8(output.stdout)
                .unwrap()
                .contains("something still writes it")
    );
    assert_eq!(
        cluster.connect().get(&old).unwrap().as_deref(),
        Some("written again")
    );
    assert!(cluster.connect().get_int(&new).unwrap().is_some());
}

#[test]
#[ignore = "needs a server"]
fn so_does_one_that_was_deleted_for_its_new_name() {
    let server = keyschema_tests::Server::standalone(&[]);
    let write_both = || {
        (0..20).for_each(|sku| {
            server.run(&format!(
                "MSET {} 1 {} 1",
                old_price(sku),
                product(sku).price()
            ))
        })
    };
    write_both();
    let mover = migrate(
        &server.url(),
        &["--apply", "--rate", "20", "--on-conflict", "keep-new"],
    )
    .stdout(Stdio::piped())
    .spawn()
    .unwrap();
    wait_for("the first deletion", || {
        !server.info("commandstats", "cmdstat_unlink").is_empty()
    });
    write_both();
    let output = mover.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8(output.stdout)
                .unwrap()
                .contains("something still writes")
    );
}
