//! Movers that are interrupted or stall, replicas that are gone, and servers that refuse.

use std::io::{BufRead as _, BufReader};
use std::process::Command;

use keyschema::{Adoption, catalog};
use keyschema_tests::{Cluster, Gate, Server, tool};
use redis::TypedCommands as _;

use super::fixture::{
    RolledBack, Stage, all_keys, assert_all_moved, assert_report, assert_stopped, contract, get,
    keys, load_prices, migrate, old_price, product, resume, run, run_for, stall,
};

#[test]
#[ignore = "needs a server"]
fn ctrl_c_finishes_the_batch_and_reports() {
    let cluster = Cluster::start();
    let gate = Gate::before_cluster(&cluster);
    load_prices(&cluster, 10_000);

    gate.arm(Stage::Install.text(), 0);
    let mut mover = tool::spawn(&mut migrate(&cluster.url(), &["--apply"]));
    gate.wait();
    assert!(!keys(&cluster, "*:stash:*").is_empty());

    let interrupt = format!("kill -INT {}", mover.id());
    Command::new("sh")
        .args(["-c", &interrupt])
        .status()
        .unwrap();
    let mut messages = BufReader::new(mover.stderr.take().unwrap()).lines();
    assert!(messages.next().unwrap().unwrap().starts_with("Finishing"));

    gate.open();
    let interrupted = tool::wait(mover);
    assert_stopped(&interrupted, "interrupted");
    assert_eq!(keys(&cluster, "keyschema:*"), [""; 0]);

    let moved = keys(&cluster, "product:{*").len() as u64;
    assert!((1..10_000).contains(&moved));
    assert_report(&interrupted, 2, &[("moved", moved)]);
    assert_report(
        &run(&cluster.url(), &["--apply"]),
        0,
        &[("moved", 10_000 - moved)],
    );
    assert_all_moved(&cluster, 10_000);
}

#[test]
#[ignore = "needs a server"]
fn the_reverse_contract_finishes_what_a_killed_run_began() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    load_prices(&cluster, 5);
    for (sku, stage) in Stage::ALL.into_iter().enumerate() {
        stall(
            &old_price(sku),
            &product(sku).price(),
            stage,
            &mut connection,
        );
    }

    let audit = tool::run(&["audit", "--schema", contract(), "--url", &cluster.url()]);
    assert!(audit.out.contains("was cut short"), "{audit:?}");

    let back = |options| run_for(&catalog![RolledBack], &cluster.url(), options);
    assert_eq!(back(&[]).status, 1, "never 0 while a stash exists");
    let applied = back(&["--apply"]);
    assert_eq!(applied.status, 0, "{applied:?}");

    assert_eq!(keys(&cluster, "*").len(), 5);
    for sku in 0..5 {
        assert_eq!(
            connection.get(old_price(sku)).unwrap(),
            Some(sku.to_string())
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn a_contract_without_the_entry_finishes_its_moves_too() {
    let server = Server::standalone(&[]);
    server.run::<()>("MSET legacy:1 value product:{sku:1}:price 1");
    stall(
        "legacy:1",
        "modern:{1}",
        Stage::Install,
        &mut server.connect(),
    );

    assert_report(&run(&server.url(), &[]), 1, &[("unfinished", 1)]);
    assert_report(&run(&server.url(), &["--apply"]), 0, &[("moved", 1)]);
    assert_eq!(all_keys(&server), ["modern:{1}", "product:{sku:1}:price"]);
}

#[test]
#[ignore = "needs a server"]
fn a_stalled_mover_does_not_bring_back_a_deleted_key() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    load_prices(&cluster, 5);

    for (sku, stage) in Stage::ALL.into_iter().enumerate() {
        let new = product(sku).price();
        let mut stalled = stall(&old_price(sku), &new, stage, &mut connection);

        product(sku).price_was().adopt(&mut connection).unwrap();
        assert_eq!(connection.del(&new).unwrap(), 1);

        resume(&mut stalled, &mut connection);
        assert_eq!(keys(&cluster, "keyschema:*"), [""; 0], "{stage:?}");
    }
    assert_eq!(keys(&cluster, "*"), [""; 0]);
}

#[test]
#[ignore = "needs a server"]
fn a_move_that_cannot_be_undone_holds_up_no_other() {
    let server = Server::standalone(&[]);
    let mut connection = server.connect();
    let old = old_price(1);
    server.run::<()>("MSET product:1:price first product:3:price 3");

    // Both names are written while the value is in its stash.
    stall(&old, &product(1).price(), Stage::Install, &mut connection);
    server.run::<()>("MSET product:1:price second product:{sku:1}:price new");
    assert_report(
        &run(&server.url(), &["--apply"]),
        1,
        &[("moved", 1), ("stashed", 1)],
    );

    connection.del(&old).unwrap();
    assert_report(&run(&server.url(), &["--apply"]), 1, &[("conflict", 1)]);
    assert_eq!(get(&server, &old).unwrap(), "first");
}

#[test]
#[ignore = "needs a server"]
fn nothing_is_deleted_that_a_cut_off_replica_lacks() {
    let mut cluster = Cluster::with_replicas();
    let gate = Gate::before_cluster(&cluster);
    load_prices(&cluster, 6_000);
    let options = ["--apply", "--timeout", "6"];

    gate.arm(Stage::Announce.text(), 0);
    let mover = tool::spawn(&mut migrate(&cluster.url(), &options));
    gate.wait();

    // The replica stays in the cluster, and can be promoted, but gets no more writes.
    cluster.replicas[1].run::<()>("CONFIG SET masterauth wrong masteruser nobody");
    cluster.primaries[1].run::<()>("CLIENT KILL TYPE replica");
    gate.open();
    assert_stopped(&tool::wait(mover), "replica did not confirm");

    let dumps_before = cluster.calls("dump");
    assert_stopped(&run(&cluster.url(), &options), "a replica does not answer");
    assert_eq!(cluster.calls("dump"), dumps_before);

    let owners = cluster.owners();
    let owner = |key: &str| owners[usize::from(keyschema::slot(key))];
    let mut connection = cluster.connect();
    let is_exposed = |sku: &u32| {
        let old = old_price(sku);
        owner(&product(sku).price()) == 1 && owner(&old) != 1 && connection.exists(old).unwrap()
    };
    let exposed = product((0..6_000).find(is_exposed).unwrap());
    assert_eq!(
        exposed.price_was().adopt(&mut connection).unwrap(),
        Adoption::Moved
    );

    cluster.fail_over(1);
    let after_failover = cluster.connect().get(exposed.price()).unwrap();
    assert_eq!(after_failover, None, "the failover lost the write");

    let rerun = run(&cluster.url(), &["--apply", "--replicas", "0"]);
    assert_eq!(rerun.status, 0, "{rerun:?}");
    assert_all_moved(&cluster, 6_000);
}

#[test]
#[ignore = "needs a server"]
fn no_key_leaves_its_name_while_a_replica_is_frozen() {
    let cluster = Cluster::with_replicas();
    load_prices(&cluster, 100);
    cluster.replicas[2].run::<()>("CLIENT PAUSE 600000 WRITE");

    let refused = run(&cluster.url(), &["--apply", "--timeout", "3"]);
    assert_stopped(&refused, "a replica does not answer");
    assert_eq!(cluster.calls("dump"), 0);
}

#[test]
#[ignore = "needs a server"]
fn no_key_leaves_its_name_while_its_new_slot_is_being_moved() {
    let cluster = Cluster::start();
    load_prices(&cluster, 1);
    cluster.begin_to_move_slot(product(0).price().slot());

    let refused = run(&cluster.url(), &["--apply", "--timeout", "1"]);
    assert_stopped(&refused, "slot is being moved");
    assert_eq!(keys(&cluster, "*"), [old_price(0)]);
}

#[test]
#[ignore = "needs a server"]
fn redis_6_is_named_as_too_old_from_the_dry_run_on() {
    let server = Server::of_redis_6();
    server.run::<()>("SET product:1:price 1");

    assert_stopped(&run(&server.url(), &[]), "needs Redis 7");
    assert_stopped(&run(&server.url(), &["--apply"]), "needs Redis 7");

    let refusal = product(1).price_was().adopt(&mut server.connect());
    assert!(refusal.unwrap_err().to_string().contains("needs Redis 7"));
    assert_eq!(all_keys(&server), ["product:1:price"]);
}
