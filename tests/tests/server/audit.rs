//! `keyschema audit` on real servers.

use std::fs;
use std::time::{Duration, Instant};

use keyschema_tests::layouts::User;
use keyschema_tests::tool::{File, Run, command, finish, run};
use keyschema_tests::{Cluster, Server, fill, free_port};
use redis::Cmd;
use serde_json::{Value, json};

const SHOP: &str = "golden/shop.json";

fn audit(url: &str, more: &[&str]) -> Run {
    run(&[&["audit", "--schema", SHOP, "--url", url], more].concat())
}

fn findings(report: &Value) -> Value {
    let brief = |finding: &Value| json!([finding["kind"], finding["subject"], finding["keys"]]);
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

#[test]
#[ignore = "needs a server"]
fn each_planted_fault_is_found_among_300_000_good_keys() {
    let mut cluster = Cluster::start();
    fill::load(
        &cluster,
        fill::good_keys(300_000, &mut fastrand::Rng::with_seed(1)),
    );
    let clean = audit(&cluster.url(), &["--json"]);
    let report = clean.json();
    assert_eq!(
        (clean.status, &report["keys"], &report["warnings"]),
        (0, &json!(300_000), &json!([])),
        "{clean:?}"
    );
    for (primary, counted) in cluster
        .primaries
        .iter()
        .zip(report["primaries"].as_array().unwrap())
    {
        assert_eq!(counted["keys"], primary.run::<u64>("DBSIZE"));
    }

    let faults = [
        Cmd::hset("user:{1}:profile", "a", 1),
        Cmd::set("user:{2}:cart", 1),
        Cmd::set_ex("user:{3}:cart", 1, 31 * 86_400),
        Cmd::set("user:4:cart", 1),
        Cmd::set("user:5:unread", 1),
        Cmd::set("product:{s3cret}:stock", 1),
        Cmd::set("user:{s3cret}:profile", 1),
        Cmd::set("legacy:s3cret:6", 1),
        Cmd::set(b"\xff\x1b[2J<script>s3cret", 1),
        Cmd::set("other-app:1", 1),
        Cmd::set("user:{7}:profile", "x".repeat(500_000)),
    ];
    fill::load(
        &cluster,
        faults
            .into_iter()
            .chain((0..5_000).map(|page| Cmd::rpush(User::keys(777_777).feed(page), "post"))),
    );
    let page = File::new("");
    let planted = audit(
        &cluster.url(),
        &["--json", "--ignore", "other-app:*", "--html", &page],
    );
    let report = planted.json();
    let mut found = findings(&report);
    found.as_array_mut().unwrap()[7..].sort_by_key(Value::to_string);
    assert_eq!(
        found,
        json!([
            ["wrong_type", "user:{id}:profile", 1],
            ["missing_ttl", "user:{id}:cart", 1],
            ["ttl_too_long", "user:{id}:cart", 1],
            ["wrong_value", "user:{<id>}:profile", 1],
            ["earlier_name", "user:<id>:cart", 1],
            ["forgotten_tag", "user:<id>:unread", 1],
            ["wrong_label", "product:{<tag>}:stock", 1],
            ["unknown", "<text>", 1],
            ["unknown", "legacy:<text>:<n>", 1],
        ])
    );
    assert_eq!((planted.status, &report["ignored"]), (1, &json!(1)));
    let slots: Vec<_> = report["tags"].as_array().unwrap()[..2]
        .iter()
        .map(|tag| &tag["slot"])
        .collect();
    assert!(
        slots.contains(&&json!(keyschema::slot("777777")))
            && slots.contains(&&json!(keyschema::slot("7"))),
        "{report:#}"
    );
    assert_eq!(report["warnings"].as_array().unwrap().len(), 1);
    let profile = report["templates"]
        .as_array()
        .unwrap()
        .iter()
        .find(|template| template["entry"] == "User::profile")
        .unwrap();
    assert!(profile["largest_bytes"].as_u64() > Some(500_000));
    for text in [planted.out, fs::read_to_string(&*page).unwrap()] {
        assert!(!text.contains("s3cret") && !text.contains("{777777}"));
    }

    cluster.primaries[2].kill();
    let partial = audit(&cluster.url(), &["--show-values", "--html", &page]);
    assert!(
        partial.status == 2 && partial.out.contains("PARTIAL"),
        "{partial:?}"
    );
    assert!(partial.out.contains(&format!(
        "Problem: 127.0.0.1:{}",
        cluster.primaries[2].port()
    )));
}

#[test]
#[ignore = "needs a server"]
fn a_denied_command_or_a_wrong_password_is_never_a_clean_bill() {
    let server = Server::standalone(&[]);
    server.run::<()>("SET user:{1}:profile x");
    server.run::<()>(
        "ACL SETUSER reader on >hunter2 ~* +scan +type +pttl +memory|usage +cluster|slots",
    );
    server.run::<()>("ACL SETUSER limited on >hunter2 ~* +@all -memory");
    server.run::<()>("ACL SETUSER fenced on >hunter2 ~other:* +@all");
    let as_user = |user: &str, password: &str| {
        let url = server.url().replace("//", &format!("//{user}@"));
        let run = finish(
            command(&["audit", "--schema", SHOP, "--json", "--url", &url])
                .env("KEYSCHEMA_PASSWORD", password),
            b"",
        );
        assert!(!format!("{run:?}").contains("hunter") && !run.out.contains("user:{1}"));
        (run.status, run.json()["partial"].clone())
    };
    assert_eq!(as_user("reader", "hunter2"), (0, json!(false)));
    for (user, password) in [
        ("limited", "hunter2"),
        ("fenced", "hunter2"),
        ("reader", "hunter3"),
    ] {
        assert_eq!(as_user(user, password), (2, json!(true)), "{user}");
    }
    let nameless = run(&[
        "audit",
        "--schema",
        SHOP,
        "--url",
        &server.url().replace("//", "//reader@"),
    ]);
    assert_eq!(
        nameless.status, 2,
        "it must not fall back on the default user"
    );
    for args in [
        &["--url", "redis:/:hunter2@"][..],
        &["--url", "redis://:hunter2@127.0.0.1:x"],
        &["redis://:hunter2@127.0.0.1"],
    ] {
        let run = run(&[&["audit", "--schema", SHOP], args].concat());
        assert!(
            run.status == 2 && !format!("{run:?}").contains("hunter"),
            "{run:?}"
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn a_server_that_does_not_answer_times_out() {
    let server = Server::standalone(&[]);
    server.run::<()>("CLIENT PAUSE 60000");
    let run = audit(&server.url(), &["--timeout", "1"]);
    assert!(run.status == 2 && run.out.contains("timed out"), "{run:?}");
}

#[test]
#[ignore = "needs a server"]
fn the_rate_holds_it_back() {
    let server = Server::standalone(&[]);
    server.run::<()>("DEBUG POPULATE 300");
    let _build_first = command(&["--version"]);
    let start = Instant::now();
    assert_eq!(
        audit(&server.url(), &["--rate", "200", "--json"]).json()["keys"],
        300
    );
    assert!(start.elapsed() > Duration::from_secs(1));
}

#[test]
#[ignore = "needs a server"]
fn tls_checks_the_certificate() {
    let signed = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (certificate, key, port) = (
        File::new(signed.cert.pem()),
        File::new(signed.signing_key.serialize_pem()),
        free_port().to_string(),
    );
    let _server = Server::standalone(&[
        "--tls-port",
        &port,
        "--tls-cert-file",
        &certificate,
        "--tls-key-file",
        &key,
        "--tls-ca-cert-file",
        &certificate,
    ]);
    let url = format!("rediss://127.0.0.1:{port}");
    let trusted = audit(
        &url,
        &[
            "--cacert",
            &certificate,
            "--cert",
            &certificate,
            "--key",
            &key,
        ],
    );
    assert_eq!(trusted.status, 0, "{trusted:?}");
    assert_eq!(
        audit(&url, &["--cert", &certificate, "--key", &key]).status,
        2
    );
}
