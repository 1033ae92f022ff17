//! Renames beside a running application.

use std::ops::Range;
use std::thread;
use std::time::Duration;

use keyschema::Adoption;
use keyschema_tests::{Cluster, Gate, Server, fill, tool};
use redis::cluster::ClusterConnection;
use redis::{Cmd, TypedCommands as _};

use super::fixture::{
    Stage, assert_all_moved, assert_stopped, get, keys, load_prices, migrate, old_price, product,
    run,
};

const KILLS: u32 = 100;
const COUNTERS_PER_ROUND: u32 = 20;

fn counters_of(round: u32) -> Range<u32> {
    round * COUNTERS_PER_ROUND..(round + 1) * COUNTERS_PER_ROUND
}

/// Each round has new counters at 10. The tool is held at one of its steps, and is killed while two
/// writers each add one to every counter. What it had sent still arrives.
#[test]
#[ignore = "needs a server"]
fn counters_stay_exact_through_100_kills() {
    let cluster = Cluster::start();
    let gate = Gate::before_cluster(&cluster);
    let mut writers = [cluster.connect(), cluster.connect()];
    let mut rng = fastrand::Rng::with_seed(1);

    let add_one = |round, connection: &mut ClusterConnection| {
        for sku in counters_of(round) {
            let adoption = product(sku).price_was().adopt(connection).unwrap();
            assert!(adoption <= Adoption::Moved);
            connection.incr(product(sku).price(), 1).unwrap();
        }
    };

    for (round, stage) in (0..KILLS).zip(Stage::ALL.iter().cycle()) {
        fill::load(
            &cluster,
            counters_of(round).map(|sku| Cmd::set(old_price(sku), 10)),
        );

        gate.arm(stage.text(), 0);
        let mut mover = tool::spawn(&mut migrate(&cluster.url(), &["--apply"]));
        gate.wait();

        thread::scope(|scope| {
            for connection in &mut writers {
                scope.spawn(move || add_one(round, connection));
            }

            mover.kill().unwrap();
            mover.wait().unwrap();
            thread::sleep(Duration::from_micros(rng.u64(..20_000)));
            gate.open();
        });
    }

    assert_eq!(run(&cluster.url(), &["--apply"]).status, 0);
    assert_all_moved(&cluster, 0);
    for sku in 0..KILLS * COUNTERS_PER_ROUND {
        assert_eq!(writers[0].get_int(product(sku).price()).unwrap(), Some(12));
    }
}

/// Why a move takes a protocol.
#[test]
#[ignore = "needs a server"]
fn plain_dump_restore_del_loses_a_count() {
    let server = Server::standalone(&[]);
    let mut connection = server.connect();
    let old = old_price(1);
    let new = product(1).price();
    connection.set(&old, 10).unwrap();

    // Two writers find the old key at the same time, and each moves it and adds one.
    let dumps: [Vec<u8>; 2] = [(); 2].map(|()| server.run(&format!("DUMP {old}")));
    for dump in dumps {
        let mut restore = redis::cmd("RESTORE");
        restore.arg((&new, 0, dump, "REPLACE"));
        restore.exec(&mut connection).unwrap();

        connection.del(&old).unwrap();
        connection.incr(&new, 1).unwrap();
    }

    assert_eq!(get(&server, &new).unwrap(), "11");
}

#[test]
#[ignore = "needs a server"]
fn nothing_is_lost_while_slots_move() {
    let cluster = Cluster::start();
    let gate = Gate::before_cluster(&cluster);
    load_prices(&cluster, 5_000);

    let mut rng = fastrand::Rng::with_seed(1);
    let mut move_some_slots = || cluster.move_slots((0..300).map(|_| rng.u16(..16_384)), 1);

    // Slots move under values that are in their stashes, and then while the tool runs freely.
    gate.arm(Stage::Install.text(), 0);
    let options = ["--apply", "--rate", "1000", "--timeout", "120"];
    let mover = tool::spawn(&mut migrate(&cluster.url(), &options));
    gate.wait();
    move_some_slots();
    gate.open();
    move_some_slots();
    move_some_slots();

    let during = tool::wait(mover);
    assert!(cluster.errors("MOVED") > 0);
    assert_all_moved(&cluster, 5_000);

    // On a busy machine the slots still move when the tool is done, and then it cannot vouch for its scan.
    if during.status != 0 {
        assert_stopped(&during, "slots keep moving");
        assert_eq!(run(&cluster.url(), &["--apply"]).status, 0);
    }
}

#[test]
#[ignore = "needs a server"]
fn an_old_name_that_comes_back_during_its_move_stops_the_run() {
    let server = Server::standalone(&[]);
    let (gate, url) = Gate::before_server(&server);
    server.run::<()>("SET product:1:price first");

    gate.arm(Stage::Release.text(), 0);
    let mover = tool::spawn(&mut migrate(
        &url,
        &["--apply", "--on-conflict", "keep-new"],
    ));
    gate.wait();
    server.run::<()>("SET product:1:price again");
    gate.open();

    assert_stopped(&tool::wait(mover), "something still writes it");
    assert_eq!(get(&server, "product:1:price").unwrap(), "again");
    assert_eq!(get(&server, "product:{sku:1}:price").unwrap(), "first");
}

#[test]
#[ignore = "needs a server"]
fn so_does_one_that_comes_back_before_the_next_pass() {
    let moved = "SET product:1:price first";
    let deleted = "MSET product:1:price stale product:{sku:1}:price first";

    for setup in [moved, deleted] {
        let cluster = Cluster::start();
        let gate = Gate::before_cluster(&cluster);
        let mut connection = cluster.connect();
        let words: Vec<&str> = setup.split(' ').collect();
        Cmd::new().arg(words).exec(&mut connection).unwrap();

        // The first pass scans each primary once.
        gate.arm("\nSCAN\r", 3);
        let options = ["--apply", "--on-conflict", "keep-new"];
        let mover = tool::spawn(&mut migrate(&cluster.url(), &options));
        gate.wait();
        assert_eq!(keys(&cluster, "*"), ["product:{sku:1}:price"]);
        connection.set(old_price(1), "again").unwrap();
        gate.open();

        assert_stopped(&tool::wait(mover), "something still writes it");
        assert_eq!(connection.get(old_price(1)).unwrap().unwrap(), "again");
    }
}
