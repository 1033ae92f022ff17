//! Servers that refuse, replicas that are gone, and movers that stall.

use std::process::Stdio;
use std::thread;
use std::time::Duration;

use keyschema::Adoption;
use keyschema::migration::{Move, Options, Outcome, Step};
use keyschema_tests::{Cluster, Server, wait_for};
use redis::{ConnectionLike, TypedCommands as _};

use super::{assert_all_moved, keys, load_prices, migrate, old_price, product, run};

#[track_caller]
fn assert_each_has_one_name(cluster: &Cluster, count: u32) {
    let mut connection = cluster.connect();
    for sku in 0..count {
        let values = [old_price(sku), product(sku).price().into()]
            .map(|key| connection.get_int(key).unwrap());
        assert_eq!(
            values.into_iter().flatten().collect::<Vec<_>>(),
            [sku as isize]
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn a_target_that_is_out_of_memory_leaves_the_old_names() {
    let cluster = Cluster::start();
    load_prices(&cluster, 300);
    cluster.primaries[1].run::<()>("CONFIG SET maxmemory 1");
    let full = run(&cluster.url(), &["--apply"]);
    assert!(
        full.status == 2 && full.out.contains("out of memory"),
        "{full:?}"
    );
    let owners = cluster.owners();
    let refused = (0..300)
        .find(|sku| owners[usize::from(product(sku).price().slot())] == 1)
        .unwrap();
    assert_eq!(
        product(refused)
            .price_was()
            .adopt(&mut cluster.connect())
            .unwrap_err()
            .code(),
        Some("OOM")
    );
    assert_each_has_one_name(&cluster, 300);

    cluster.primaries[1].run::<()>("CONFIG SET maxmemory 0");
    assert_eq!(run(&cluster.url(), &["--apply"]).status, 0);
    assert_all_moved(&cluster, 300);
}

#[test]
#[ignore = "needs a server"]
fn a_value_too_large_to_restore_stays_and_holds_up_no_other() {
    let cluster = Cluster::with(false, &["--proto-max-bulk-len", "1mb"]);
    load_prices(&cluster, 300);
    let (mut connection, mut rng) = (cluster.connect(), fastrand::Rng::with_seed(1));
    for _ in 0..6 {
        connection
            .rpush(
                "product:large:any",
                (0..500_000).map(|_| rng.u8(..)).collect::<Vec<_>>(),
            )
            .unwrap();
    }
    let run = run(&cluster.url(), &["--apply"]);
    assert!(
        run.status == 2 && run.out.contains("proto-max-bulk-len"),
        "{run:?}"
    );
    assert_eq!(connection.llen("product:large:any").unwrap(), 6);
    assert_all_moved(&cluster, 300);
}

#[test]
#[ignore = "needs a server"]
fn nothing_is_deleted_that_a_cut_off_replica_lacks() {
    let mut cluster = Cluster::with_replicas();
    load_prices(&cluster, 600);
    let mover = migrate(
        &cluster.url(),
        &["--apply", "--rate", "300", "--timeout", "2"],
    )
    .stdout(Stdio::piped())
    .spawn()
    .unwrap();
    wait_for("the mover", || cluster.calls("restore") > 0);

    // The replica stays in the cluster, and can be promoted, but gets no more writes.
    cluster.replicas[1].run::<()>("CONFIG SET masterauth wrong masteruser nobody");
    cluster.primaries[1].run::<()>("CLIENT KILL TYPE replica");
    let output = mover.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8(output.stdout)
                .unwrap()
                .contains("replica did not confirm")
    );
    let (restores, refused) = (
        cluster.calls("restore"),
        run(&cluster.url(), &["--apply", "--timeout", "2"]),
    );
    assert!(
        refused.status == 2
            && refused.out.contains("a replica does not answer")
            && cluster.calls("restore") == restores
    );

    let (owners, mut connection) = (cluster.owners(), cluster.connect());
    let owner = |key: &str| owners[usize::from(keyschema::slot(key))];
    let is_exposed = |sku: &u32| {
        owner(&product(sku).price()) == 1
            && owner(&old_price(sku)) != 1
            && connection.exists(old_price(sku)).unwrap()
    };
    let exposed = (0..600).find(is_exposed).unwrap();
    assert_eq!(
        product(exposed).price_was().adopt(&mut connection).unwrap(),
        Adoption::Moved
    );

    cluster.fail_over(1);
    assert_eq!(
        cluster.connect().get(product(exposed).price()).unwrap(),
        None,
        "the failover lost the write"
    );
    // The stale replica also has old names whose moves it never heard of.
    let rerun = run(
        &cluster.url(),
        &["--apply", "--replicas", "0", "--on-conflict", "keep-new"],
    );
    assert_eq!(rerun.status, 0, "{rerun:?}");
    assert_all_moved(&cluster, 600);
}

/// Takes a move through `count` of its commands, or to its end.
fn advance(mover: &mut Move<'_>, count: usize, connection: &mut dyn ConnectionLike) {
    let mut sent = 0;
    while sent < count {
        match mover.step() {
            Step::Send(_, command) => {
                let reply = command.query(connection);
                sent += usize::from(
                    !reply
                        .as_ref()
                        .is_err_and(|error: &redis::RedisError| error.code() == Some("NOSCRIPT")),
                );
                mover.on_reply(reply);
            }
            Step::Replicate => mover.on_replicated(true),
            Step::Done => return,
        }
    }
}

const OPTIONS: Options = Options {
    redis_type: None,
    keeps_new: false,
    most_bytes: usize::MAX,
};

#[test]
#[ignore = "needs a server"]
fn a_stalled_mover_does_not_bring_back_a_deleted_key() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    load_prices(&cluster, 3);
    for (sku, steps_before_the_stall) in [(0, 1), (1, 2), (2, 3)] {
        let (old, new) = (old_price(sku), product(sku).price());
        let mut stalled = Move::new(&old, new.to_string(), OPTIONS);
        advance(&mut stalled, steps_before_the_stall, &mut connection);
        product(sku).price_was().adopt(&mut connection).unwrap();
        assert_eq!(connection.del(&new).unwrap(), 1);
        advance(&mut stalled, usize::MAX, &mut connection);
    }
    assert_eq!(keys(&cluster, "product:*"), [""; 0]);
}

#[test]
#[ignore = "needs a server"]
fn a_mover_that_outlives_its_receipt_finds_its_claim_has_run_out() {
    let server = Server::standalone(&[]);
    let (mut connection, old) = (server.connect(), old_price(1));
    connection.set(&old, 1).unwrap();
    let mut stalled = Move::new(&old, product(1).price().into(), OPTIONS);
    // Its claim is answered as if it had been made a quarter of an hour ago.
    stalled.on_reply(Err(redis::make_extension_error("NOSCRIPT".into(), None)));
    let Step::Send(_, claim) = stalled.step() else {
        panic!()
    };
    let mut reply: Vec<redis::Value> = claim.query(&mut connection).unwrap();
    let now: i64 = redis::from_redis_value(reply.pop().unwrap()).unwrap();
    stalled.on_reply(Ok(redis::Value::Array(
        [reply, vec![redis::Value::Int(now - 901)]].concat(),
    )));

    product(1).price_was().adopt(&mut connection).unwrap();
    server.run::<()>("FLUSHALL");
    advance(&mut stalled, usize::MAX, &mut connection);
    assert!(matches!(stalled.outcome(), Some(Outcome::Absent)));
    assert_eq!(server.run::<u32>("DBSIZE"), 0);
}

#[test]
#[ignore = "needs a server"]
fn a_key_that_expires_on_the_way_does_not_become_eternal() {
    let server = Server::standalone(&[]);
    let mut connection = server.connect();
    let olds = [old_price(1), old_price(2)];
    let mut movers =
        [1, 2].map(|sku| Move::new(&olds[sku - 1], product(sku).price().into(), OPTIONS));
    for (old, mover) in olds.iter().zip(&mut movers) {
        connection.pset_ex(old, 1, 500).unwrap();
        advance(mover, 1, &mut connection);
    }
    thread::sleep(Duration::from_millis(600));
    advance(&mut movers[0], usize::MAX, &mut connection);
    assert_eq!(run(&server.url(), &["--apply"]).status, 0);
    assert_eq!(
        server
            .run::<Vec<String>>("KEYS *")
            .iter()
            .filter(|key| !key.contains(":receipt:"))
            .count(),
        0
    );
}

#[test]
#[ignore = "needs a server"]
fn a_move_that_cannot_be_undone_holds_up_no_other() {
    let server = Server::standalone(&[]);
    let (mut connection, old) = (server.connect(), old_price(1));
    server.run::<()>(
        "MSET product:1:price first product:{sku:1}:price new either:either 2 product:3:price 3",
    );
    advance(
        &mut Move::new(&old, product(1).price().into(), OPTIONS),
        1,
        &mut connection,
    );
    advance(
        &mut Move::new("either:either", product("either").first().into(), OPTIONS),
        1,
        &mut connection,
    );
    connection.set(&old, "second").unwrap();
    let stuck = run(&server.url(), &["--apply"]);
    assert_eq!(
        (stuck.status, super::outcomes(&stuck.json())),
        (
            1,
            serde_json::json!([["moved", 1], ["stashed", 1], ["moved", 1]])
        )
    );

    connection.del(&old).unwrap();
    assert_eq!(run(&server.url(), &["--apply"]).json()["conflicts"], 1);
    assert_eq!(connection.get(&old).unwrap().as_deref(), Some("first"));
}
