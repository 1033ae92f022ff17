//! `keyschema migrate` and `adopt` on real clusters.

mod failures;
mod live;

use std::process::Command;
use std::sync::LazyLock;

use keyschema::{Adoption, KeySchema};
use keyschema_tests::tool::{File, Run, command, finish};
use keyschema_tests::{Cluster, Server, fill};
use redis::{Cmd, TypedCommands as _};
use serde_json::{Value, json};

#[derive(KeySchema)]
#[keys(
    #[was = "product:<sku>:price"]
    #[was = "price/{all}/<sku>"]
    price: string = "product:{sku:<sku>}:price",
    #[was = "product:<sku>:any"]
    any = "product:{sku:<sku>}:any",
    #[was = "either:<sku>"]
    first = "first:{sku:<sku>}",
    #[was = "<sku>:either"]
    second = "second:{sku:<sku>}",
)]
struct Product {
    #[hash_tag]
    sku: String,
}

fn product(sku: impl ToString) -> ProductKeys {
    Product::keys(sku.to_string()).unwrap()
}

fn old_price(sku: impl std::fmt::Display) -> String {
    format!("product:{sku}:price")
}

fn migrate(url: &str, more: &[&str]) -> Command {
    static CONTRACT: LazyLock<String> = LazyLock::new(|| {
        let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/migration.json");
        std::fs::copy(&*File::new(keyschema::catalog![Product].to_json()), path).unwrap();
        path.to_owned()
    });
    command(
        &[
            &["migrate", "--json", "--schema", &CONTRACT, "--url", url],
            more,
        ]
        .concat(),
    )
}

fn run(url: &str, more: &[&str]) -> Run {
    finish(&mut migrate(url, more), b"")
}

fn keys(cluster: &Cluster, pattern: &str) -> Vec<String> {
    cluster
        .primaries
        .iter()
        .flat_map(|primary| primary.run::<Vec<String>>(&format!("KEYS {pattern}")))
        .collect()
}

/// Each old price is its SKU.
fn load_prices(cluster: &Cluster, count: u32) {
    fill::load(cluster, (0..count).map(|sku| Cmd::set(old_price(sku), sku)));
}

#[track_caller]
fn assert_all_moved(cluster: &Cluster, count: u32) {
    let mut connection = cluster.connect();
    for sku in 0..count {
        assert_eq!(
            connection.get_int(product(sku).price()).unwrap(),
            Some(sku as isize)
        );
    }
    assert_eq!(keys(cluster, "product:[0-9]*"), [""; 0]);
    for side_key in keys(cluster, "keyschema:*") {
        assert!(
            matches!(connection.ttl(&side_key).unwrap().raw(), 1..=900),
            "{side_key}"
        );
    }
}

fn outcomes(report: &Value) -> Value {
    report["templates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| json!([line["outcome"], line["keys"]]))
        .collect()
}

#[test]
#[ignore = "needs a server"]
fn every_type_and_expiry_survives_and_a_dry_run_writes_nothing() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    let mut send = |text: &str| {
        Cmd::new()
            .arg(text.split(' ').collect::<Vec<_>>())
            .query::<redis::Value>(&mut connection)
    };
    let cases = [
        ("SET KEY v", "GET KEY"),
        ("SET KEY v PX 3456000123", "GET KEY"),
        ("RPUSH KEY a b", "LRANGE KEY 0 -1"),
        ("SADD KEY 1 2", "SMEMBERS KEY"),
        ("ZADD KEY 1.5 a", "ZRANGE KEY 0 -1 WITHSCORES"),
        (
            "XADD KEY 1-1 a b; XGROUP CREATE KEY g 0; XREADGROUP GROUP g c STREAMS KEY >",
            "XPENDING KEY g",
        ),
        ("HSET KEY a 1 b 2", "HMGET KEY a b"),
        ("SETRANGE KEY 20000 x", "GET KEY"),
        ("SETRANGE KEY 3000000 x", "GET KEY"),
    ];
    let old = |sku: usize| format!("product:{sku}:any");
    let mut before = Vec::new();
    for (sku, (write, read)) in cases.iter().enumerate() {
        write
            .replace("KEY", &old(sku))
            .split("; ")
            .for_each(|write| drop(send(write).unwrap()));
        before.push(
            [read, "PEXPIRETIME KEY"].map(|read| send(&read.replace("KEY", &old(sku))).unwrap()),
        );
    }
    // Servers from before hash fields had TTLs refuse this, under either name.
    let _ = send("HPEXPIRE product:6:any 5000000 FIELDS 1 a");
    let field_expiry = send("HPEXPIRETIME product:6:any FIELDS 2 a b").ok();

    let changes = || {
        cluster
            .primaries
            .iter()
            .map(|primary| primary.info("persistence", "rdb_changes_since_last_save"))
            .collect::<Vec<_>>()
    };
    let (changes_before, dry) = (changes(), run(&cluster.url(), &[]));
    assert_eq!(
        (dry.status, outcomes(&dry.json()), changes()),
        (0, json!([["moved", 9]]), changes_before)
    );
    assert!(!dry.out.contains("product:0"));

    let applied = run(&cluster.url(), &["--apply"]);
    assert_eq!(
        (applied.status, outcomes(&applied.json())),
        (0, json!([["moved", 9]])),
        "{applied:?}"
    );
    for (sku, ((_, read), before)) in cases.iter().zip(before).enumerate() {
        assert_eq!(
            [read, "PEXPIRETIME KEY"]
                .map(|read| send(&read.replace("KEY", &product(sku).any())).unwrap()),
            before
        );
    }
    assert_eq!(
        send("HPEXPIRETIME product:{sku:6}:any FIELDS 2 a b").ok(),
        field_expiry
    );
    assert_all_moved(&cluster, 0);
    assert_eq!(run(&cluster.url(), &["--apply"]).json()["moved"], 0);

    let contract = File::new(keyschema::catalog![Product].to_json());
    let audit = keyschema_tests::tool::run(&[
        "audit",
        "--json",
        "--schema",
        &contract,
        "--url",
        &cluster.url(),
    ]);
    assert_eq!(
        (audit.status, &audit.json()["migration_receipts"]),
        (0, &json!(9))
    );
}

#[test]
#[ignore = "needs a server"]
fn only_what_is_surely_ours_is_moved_and_nothing_is_overwritten() {
    let server = Server::standalone(&[]);
    for write in [
        "SET eu:product:1:price old",
        "SET eu:product:{sku:1}:price new",
        "HSET eu:product:2:price a 1",
        "SET eu:product:8472:variant:3:price 5",
        "SET eu:either:either 6",
        "SET eu:price/{all}/7 7",
        "SET product:8:price another-environment",
    ] {
        server.run::<()>(write);
    }
    let get = |key: &str| server.run::<Option<String>>(&format!("GET {key}"));
    let expected = json!([
        ["conflict", 1],
        ["wrong_type", 1],
        ["holds_separator", 1],
        ["moved", 1],
        ["ambiguous", 1]
    ]);
    for apply in [&[][..], &["--apply"]] {
        let run = run(&server.url(), &[&["--prefix", "eu:"], apply].concat());
        assert_eq!(
            (run.status, &outcomes(&run.json())),
            (1, &expected),
            "{run:?}"
        );
    }
    assert_eq!(
        [
            get("eu:product:1:price"),
            get("eu:product:{sku:1}:price"),
            get("eu:product:{sku:7}:price")
        ],
        ["old", "new", "7"].map(|text| Some(text.to_owned()))
    );

    let run = run(
        &server.url(),
        &[
            "--prefix",
            "eu:",
            "--apply",
            "--loose",
            "--on-conflict",
            "keep-new",
        ],
    );
    assert_eq!(
        outcomes(&run.json()),
        json!([
            ["moved", 1],
            ["dropped", 1],
            ["wrong_type", 1],
            ["ambiguous", 1]
        ])
    );
    let mut left: Vec<String> = server.run("KEYS *[^}]:[pe]*");
    left.retain(|key| !key.starts_with("keyschema:") && !key.contains('{'));
    left.sort();
    assert_eq!(
        left,
        ["eu:either:either", "eu:product:2:price", "product:8:price"]
    );
    assert_eq!(
        [
            get("eu:product:{sku:1}:price"),
            get("eu:product:{sku:8472:variant:3}:price")
        ],
        ["new", "5"].map(|text| Some(text.to_owned()))
    );
}

#[tokio::test]
#[ignore = "needs a server"]
async fn adopt_says_what_it_found() {
    let cluster = Cluster::with_replicas();
    let (mut blocking, mut asynchronous) = (
        cluster.connect(),
        cluster.client().get_async_connection().await.unwrap(),
    );
    load_prices(&cluster, 2);
    assert_eq!(
        product(0).price_was().adopt(&mut blocking).unwrap(),
        Adoption::Moved
    );
    let task =
        tokio::spawn(async move { product(1).price_was().adopt_async(&mut asynchronous).await });
    assert_eq!(task.await.unwrap().unwrap(), Adoption::Moved);
    assert_eq!(
        product(1).price_was().adopt(&mut blocking).unwrap(),
        Adoption::NothingToMove
    );
    assert!(
        keys(&cluster, "*:stash:*").len() < 2 && cluster.calls("wait") <= 4,
        "each wait is for one primary"
    );
    // On a busy machine a replica may answer too late for `adopt`, which leaves the rest to the tool.
    assert_eq!(run(&cluster.url(), &["--apply"]).status, 0);
    assert_all_moved(&cluster, 2);

    blocking.set(old_price(1), "again").unwrap();
    blocking.sadd(old_price(2), "member").unwrap();
    assert_eq!(
        [1, 2].map(|sku| product(sku).price_was().adopt(&mut blocking).unwrap()),
        [Adoption::Conflict, Adoption::WrongType]
    );
    assert_eq!(
        [
            blocking.get(old_price(1)).unwrap(),
            blocking.get(product(1).price()).unwrap()
        ],
        [Some("again".into()), Some("1".into())]
    );
}

/// These are the side keys as the first release stores them. Later ones must finish such a move.
#[test]
#[ignore = "needs a server"]
fn moves_that_a_released_version_left_half_done_are_finished() {
    let cluster = Cluster::start();
    let tag = |key: &str| {
        (0_u32..)
            .find(|number| keyschema::slot(number.to_string()) == keyschema::slot(key))
            .unwrap()
    };
    let side = |kind: &str, key: &str| format!("keyschema:move:{{{}}}:{kind}:{key}", tag(key));
    let mut commands = Vec::new();
    for sku in 0..3 {
        let (old, new) = (old_price(sku), product(sku).price());
        if sku < 2 {
            commands.extend([
                Cmd::set(
                    side("journal", &old),
                    format!("0123456789abcdef-{sku} {new}"),
                ),
                Cmd::set(side("stash", &old), sku),
            ]);
        }
        if sku > 0 {
            commands.extend([
                Cmd::set(
                    side("receipt", &new),
                    format!("0123456789abcdef-{sku} {old}"),
                ),
                Cmd::set(new, sku),
            ]);
        }
    }
    fill::load(&cluster, commands);
    let run = run(&cluster.url(), &["--apply"]);
    assert_eq!(
        (run.status, &run.json()["moved"]),
        (0, &json!(2)),
        "{run:?}"
    );
    assert_all_moved(&cluster, 3);
}

#[test]
#[ignore = "needs a server"]
fn keep_new_never_deletes_the_only_copy() {
    let server = Server::standalone(&[]);
    server.run::<()>("MSET product:1:price first product:2:price one price/{all}/2 other");
    assert_eq!(
        run(&server.url(), &["--apply", "--on-conflict", "keep-new"]).json()["dropped"],
        0
    );
    server.run::<()>("DEL product:{sku:1}:price");
    server.run::<()>("SET product:1:price second");
    for apply in [&[][..], &["--apply"]] {
        let report = run(
            &server.url(),
            &[&["--on-conflict", "keep-new"], apply].concat(),
        )
        .json();
        assert_eq!(
            [&report["dropped"], &report["moved"], &report["conflicts"]],
            [0, 0, 2]
        );
    }
    assert_eq!(server.run::<String>("GET product:1:price"), "second");
}

#[test]
#[ignore = "needs a server"]
fn a_primary_that_owns_no_slot_yet_is_scanned() {
    let (cluster, newcomer) = (Cluster::start(), Server::cluster_node(&[]));
    cluster.meet(&newcomer);
    load_prices(&cluster, 1);
    let slot = keyschema::slot(old_price(0));
    let owner = &cluster.primaries[cluster.owner(slot)];
    newcomer.run::<()>(&format!("CLUSTER SETSLOT {slot} IMPORTING {}", owner.id()));
    owner.run::<()>(&format!(
        "CLUSTER SETSLOT {slot} MIGRATING {}",
        newcomer.id()
    ));
    owner.run::<()>(&format!(
        "MIGRATE 127.0.0.1 {} {} 0 5000",
        newcomer.port(),
        old_price(0)
    ));
    assert_eq!(run(&cluster.url(), &[]).json()["moved"], 1);
    // No script can use its keys until the slot has settled.
    assert_eq!(
        run(&cluster.url(), &["--apply", "--timeout", "1"]).status,
        2
    );
}
