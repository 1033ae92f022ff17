//! Servers with little room, and values that are large.

use keyschema::Adoption;
use keyschema_tests::{Cluster, Server, fill};
use redis::{Cmd, TypedCommands as _};

use super::fixture::{
    assert_all_moved, assert_report, assert_stopped, keys, load_prices, old_price, product, run,
    total, writes,
};

const KEYS: u32 = 60_000;
const MEGABYTE: u64 = 1_000_000;

fn load_sessions(cluster: &Cluster, count: u32) {
    let session = |id| Cmd::set_ex(format!("session:{id}"), "x".repeat(500), 3_600);
    fill::load(cluster, (0..count).map(session));
}

fn used(primary: &Server) -> u64 {
    primary.info("memory", "used_memory").parse().unwrap()
}

/// `limit` takes the bytes that a primary uses now.
fn set_limits(cluster: &Cluster, policy: &str, limit: impl Fn(u64) -> u64) {
    for primary in &cluster.primaries {
        primary.run::<()>(&format!("CONFIG SET maxmemory-policy {policy}"));
        primary.run::<()>(&format!("CONFIG SET maxmemory {}", limit(used(primary))));
    }
}

fn evicted(cluster: &Cluster) -> u64 {
    total(cluster, "stats", "evicted_keys")
}

fn assert_a_cache_loses_nothing(policy: &str, percent_full: u64) {
    let cluster = Cluster::start();
    load_prices(&cluster, KEYS);
    load_sessions(&cluster, KEYS);
    set_limits(&cluster, policy, |used| used * 100 / percent_full);

    let applied = run(&cluster.url(), &["--apply"]);

    assert_report(&applied, 0, &[("moved", KEYS.into())]);
    assert_eq!(evicted(&cluster), 0);

    // Reading them back takes memory too.
    set_limits(&cluster, policy, |_| 0);
    assert_all_moved(&cluster, KEYS);
}

#[test]
#[ignore = "needs a server"]
fn no_session_is_evicted_from_a_cache_that_is_80_percent_full() {
    assert_a_cache_loses_nothing("volatile-lru", 80);
}

#[test]
#[ignore = "needs a server"]
fn no_value_is_lost_from_a_cache_that_is_90_percent_full() {
    assert_a_cache_loses_nothing("allkeys-lfu", 90);
}

/// A server also takes memory for good: statistics for each command, and larger hash tables.
#[test]
#[ignore = "needs a server"]
fn a_cache_with_almost_no_room_loses_nothing() {
    let cluster = Cluster::start();
    load_prices(&cluster, KEYS);

    // How far a run gets with each of these depends on the kind of server.
    for room in [300_000, 450_000, 600_000] {
        set_limits(&cluster, "allkeys-lfu", |used| used + room);
        let applied = run(&cluster.url(), &["--apply"]);

        assert_eq!(evicted(&cluster), 0);
        if applied.status != 0 {
            assert_stopped(&applied, "at its memory limit");
        }
    }

    set_limits(&cluster, "allkeys-lfu", |_| 0);
    assert_eq!(keys(&cluster, "keyschema:*"), [""; 0]);
    assert_eq!(run(&cluster.url(), &["--apply"]).status, 0);
    assert_all_moved(&cluster, KEYS);
}

/// The benchmark does the same with a million.
#[test]
#[ignore = "needs a server"]
fn the_memory_that_a_run_takes_does_not_grow_with_the_keys() {
    let cluster = Cluster::start();
    load_prices(&cluster, 100_000);
    let before: Vec<u64> = cluster.primaries.iter().map(used).collect();

    assert_eq!(run(&cluster.url(), &["--apply"]).status, 0);

    for (primary, before) in cluster.primaries.iter().zip(before) {
        let peak: u64 = primary.info("memory", "used_memory_peak").parse().unwrap();
        assert!(peak < before + 3 * MEGABYTE, "{before} to {peak}");
    }
    assert_all_moved(&cluster, 100_000);
}

#[test]
#[ignore = "needs a server"]
fn a_full_cache_is_left_alone_unless_it_may_lose_keys() {
    let cluster = Cluster::start();
    load_prices(&cluster, 3_000);
    load_sessions(&cluster, 30_000);

    set_limits(&cluster, "volatile-lru", |used| used + 200_000);
    let writes_before = writes(&cluster);

    // Even a scan would take more than that.
    for options in [&[][..], &["--apply"]] {
        let refused = run(&cluster.url(), options);
        assert_stopped(&refused, "--allow-eviction");

        let primary = &refused.json()["primaries"][0];
        assert_eq!(primary["policy"], "volatile-lru");
        assert!(primary["room"].as_u64().unwrap() < 300_000);
    }
    assert_eq!(writes(&cluster), writes_before);
    assert_eq!(evicted(&cluster), 0);

    let allowed = run(&cluster.url(), &["--apply", "--allow-eviction"]);
    assert_report(&allowed, 0, &[("moved", 3_000)]);
    assert_all_moved(&cluster, 3_000);
}

#[test]
#[ignore = "needs a server"]
fn a_target_that_is_out_of_memory_leaves_the_old_names() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    load_prices(&cluster, 300);
    cluster.primaries[1].run::<()>("CONFIG SET maxmemory 1");

    assert_stopped(&run(&cluster.url(), &["--apply"]), "out of memory");

    let owners = cluster.owners();
    let goes_there = |sku: &u32| owners[usize::from(product(sku).price().slot())] == 1;
    let refused = product((0..300).find(goes_there).unwrap());
    let error = refused.price_was().adopt(&mut connection).unwrap_err();
    assert_eq!(error.code(), Some("OOM"));

    for sku in 0..300 {
        let old = connection.get(old_price(sku)).unwrap();
        let new = connection.get(product(sku).price()).unwrap();
        assert_eq!(old.xor(new), Some(sku.to_string()));
    }

    cluster.primaries[1].run::<()>("CONFIG SET maxmemory 0");
    assert_eq!(run(&cluster.url(), &["--apply"]).status, 0);
    assert_all_moved(&cluster, 300);
}

#[test]
#[ignore = "needs a server"]
fn a_value_of_40_mb_evicts_nothing() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    load_sessions(&cluster, 30_000);

    // A dump is compressed, which random bytes defeat.
    let mut value = vec![0; 40 * MEGABYTE as usize];
    fastrand::Rng::with_seed(1).fill(&mut value);
    connection.set(old_price(1), &value).unwrap();
    set_limits(&cluster, "volatile-lru", |used| used + 83 * MEGABYTE);

    let by_default = run(&cluster.url(), &["--apply"]);
    assert_report(&by_default, 1, &[("large", 1)]);
    let asked = run(&cluster.url(), &["--apply", "--move-large"]);
    assert_report(&asked, 1, &[("no_room", 1)]);
    assert_eq!(cluster.calls("dump"), 0);

    set_limits(&cluster, "volatile-lru", |used| used + 400 * MEGABYTE);
    let with_room = run(&cluster.url(), &["--apply", "--move-large"]);
    assert_report(&with_room, 0, &[("moved", 1)]);

    assert_eq!(cluster.calls("dump"), 1);
    assert_eq!(evicted(&cluster), 0);
    assert_eq!(connection.strlen(product(1).price()).unwrap(), value.len());
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_hash_of_2_million_fields_is_left_unless_it_is_asked_for() {
    const FILL: &str = "for n = ARGV[1], ARGV[1] + 99999 do redis.call('HSET', KEYS[1], n, n) end";

    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    for first in (0..2_000_000).step_by(100_000) {
        let mut fill = redis::cmd("EVAL");
        fill.arg((FILL, 1, "product:1:any", first));
        fill.exec(&mut connection).unwrap();
    }
    let writes_before = writes(&cluster);

    let dry_run = run(&cluster.url(), &[]);
    assert_report(&dry_run, 1, &[("large", 1)]);
    assert!(dry_run.json()["largest"][0]["bytes"].as_u64().unwrap() > 40 * MEGABYTE);
    assert_report(&run(&cluster.url(), &["--apply"]), 1, &[("large", 1)]);

    let mut shared = cluster.client().get_async_connection().await.unwrap();
    let refusal = product(1).any_was().adopt_async(&mut shared).await;
    assert!(refusal.unwrap_err().to_string().contains("--move-large"));
    assert_eq!(cluster.calls("dump"), 0);
    assert_eq!(writes(&cluster), writes_before);

    let asked = run(
        &cluster.url(),
        &["--apply", "--move-large", "--timeout", "60"],
    );
    assert_report(&asked, 0, &[("moved", 1)]);
    assert_eq!(cluster.calls("dump"), 1);
    assert_eq!(connection.hlen(product(1).any()).unwrap(), 2_000_000);

    let afterwards = product(1).any_was().adopt_async(&mut shared).await;
    assert_eq!(afterwards.unwrap(), Adoption::NothingToMove);
}

#[test]
#[ignore = "needs a server"]
fn a_value_too_large_to_restore_stays_and_holds_up_no_other() {
    let cluster = Cluster::with(false, &["--proto-max-bulk-len", "1mb"]);
    let mut connection = cluster.connect();
    load_prices(&cluster, 300);

    let mut rng = fastrand::Rng::with_seed(1);
    let mut element = vec![0; 500_000];
    for _ in 0..6 {
        rng.fill(&mut element);
        connection.rpush("product:large:any", &element).unwrap();
    }

    assert_stopped(&run(&cluster.url(), &["--apply"]), "proto-max-bulk-len");
    assert_eq!(connection.llen("product:large:any").unwrap(), 6);
    assert_eq!(keys(&cluster, "*:stash:*"), [""; 0]);
    assert_eq!(keys(&cluster, "product:{*").len(), 300);
}

#[test]
#[ignore = "needs a server"]
fn a_few_huge_fields_among_many_small_ones_are_not_overlooked() {
    const FILL: &str = "for n = 1, 50000 do redis.call('HSET', KEYS[1], n, n) end";

    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    redis::cmd("EVAL")
        .arg((FILL, 1, "product:1:any"))
        .exec(&mut connection)
        .unwrap();
    for field in ["a", "b"] {
        connection
            .hset("product:1:any", field, "x".repeat(9_000_000))
            .unwrap();
    }

    assert_report(&run(&cluster.url(), &["--apply"]), 1, &[("large", 1)]);
}

#[test]
#[ignore = "needs a server"]
fn adopt_leaves_a_value_that_there_is_no_room_for() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    load_sessions(&cluster, 30_000);
    connection
        .set(old_price(1), "x".repeat(12_000_000))
        .unwrap();
    set_limits(&cluster, "volatile-lru", |used| used + 8 * MEGABYTE);

    let refusal = product(1).price_was().adopt(&mut connection).unwrap_err();
    assert!(refusal.to_string().contains("evict"), "{refusal}");
    assert_eq!(cluster.calls("dump"), 0);

    set_limits(&cluster, "volatile-lru", |used| used + 80 * MEGABYTE);
    assert_eq!(
        product(1).price_was().adopt(&mut connection).unwrap(),
        Adoption::Moved
    );
    assert_eq!(evicted(&cluster), 0);
}

#[test]
#[ignore = "needs a server"]
fn adopt_keeps_no_more_stashes_than_there_is_room_for() {
    let mut cluster = Cluster::with_replicas();
    load_sessions(&cluster, 30_000);
    fill::load(
        &cluster,
        (0..3_000).map(|sku| Cmd::set(old_price(sku), "x".repeat(4_000))),
    );
    cluster.kill_replicas();
    set_limits(&cluster, "volatile-lru", |used| used * 100 / 80);

    let mut connection = cluster.connect();
    for sku in 0..3_000 {
        assert_eq!(
            product(sku).price_was().adopt(&mut connection).unwrap(),
            Adoption::Moved
        );
    }

    assert_eq!(evicted(&cluster), 0);
    assert!((1..3_000).contains(&keys(&cluster, "*:stash:*").len()));
}
