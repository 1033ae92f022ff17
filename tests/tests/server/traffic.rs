//! `keyschema traffic` on real servers.

use std::process::Stdio;

use keyschema_tests::layouts::User;
use keyschema_tests::tool::command;
use keyschema_tests::{Cluster, wait_for};
use redis::TypedCommands as _;
use serde_json::{Value, json};

#[test]
#[ignore = "needs a server"]
fn it_counts_what_was_sent_and_finds_the_hot_tag() {
    let cluster = Cluster::start();
    let mut tool = command(&[
        "traffic",
        "--schema",
        "golden/shop.json",
        "--url",
        &cluster.url(),
        "--seconds",
        "4",
        "--monitor",
        "--json",
    ]);
    let tool = tool.stdout(Stdio::piped()).spawn().unwrap();
    let is_watched = |primary: &keyschema_tests::Server| {
        let clients: String = primary.run("CLIENT LIST");
        clients.contains("cmd=monitor") && clients.contains("cmd=ping")
    };
    wait_for("the tool", || cluster.primaries.iter().all(is_watched));

    // Only now, since this connection's own PING would pass for the tool's.
    let mut connection = cluster.connect();
    for id in 0..300 {
        connection.mget(User::keys(424_242).home()).unwrap();
        connection
            .set(User::keys(id).cart(), "user:{1}:unread")
            .unwrap();
    }
    let refused = redis::cmd("MGET")
        .arg(&["a", "b"])
        .exec(&mut cluster.primaries[cluster.owner(keyschema::slot("a"))].connect());
    assert_eq!(refused.unwrap_err().code(), Some("CROSSSLOT"));

    let output = tool.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &report["crossslot"]),
        (Some(1), &json!(1)),
        "{report:#}"
    );
    let templates: Vec<_> = report["templates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| json!([each["entry"], each["requests"]]))
        .collect();
    assert_eq!(
        templates,
        [
            json!(["User::cart", 600]),
            json!(["User::profile", 300]),
            json!(["User::unread", 300])
        ]
    );
    assert_eq!(
        [&report["tags"][0]["slot"], &report["tags"][0]["requests"]],
        [keyschema::slot("424242"), 300]
    );
    assert!(
        report["primaries"][cluster.owner(keyschema::slot("424242"))]["requests"].as_u64()
            > Some(350)
    );
    assert!(!report.to_string().contains("424242"));
    let has_slot_stats = redis::cmd("CLUSTER")
        .arg(("SLOT-STATS", "SLOTSRANGE", 0, 0))
        .exec(&mut cluster.primaries[0].connect())
        .is_ok();
    assert_eq!(report["slots"] != json!([]), has_slot_stats);

    let plain = keyschema_tests::tool::run(&[
        "traffic",
        "--schema",
        "golden/shop.json",
        "--url",
        &cluster.url(),
        "--seconds",
        "1",
    ]);
    assert_eq!(
        (plain.status, cluster.calls("monitor")),
        (0, 3),
        "{plain:?}"
    );
}
