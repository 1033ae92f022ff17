//! `audit` and `traffic` on a layout with patterns, verbatim text and retired names.

use keyschema_tests::tool::{Run, command, finish};
use serde_json::json;

use crate::run::{columns, log};

const ULID: &str = "01ARZ3NDEKTSV4RRFFQ69G5FAV";

fn run(subcommand: &str, input_flag: &str, input: &str) -> Run {
    let mut tool = command(&[subcommand, input_flag, "-", "--json"]);
    tool.args(["--schema", "golden/adopted.json", "--prefix", "eu:"]);
    finish(&mut tool, input.as_bytes())
}

fn audit(keys: &[&str]) -> Run {
    run("audit", "--keys", &keys.join("\n"))
}

#[test]
fn keys_that_fit_are_no_finding() {
    let run = audit(&[
        &format!("eu:org:{{org_1234}}:member:{ULID}:true"),
        "eu:org:{org_1234}:partner_org_abcd_a_b",
        r#"eu:limits//org:{org_1234},counters:{"max":5}"#,
        "eu:search::1",
        "eu:search:a {b} c:2",
    ]);

    assert_eq!(run.json()["findings"], json!([]));
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn a_stored_key_is_held_to_its_pattern_or_its_type() {
    for key in [
        "eu:org:{None}:hits:v2",
        "eu:org:{org_1234}:member:None:true",
        &format!("eu:org:{{org_1234}}:member:{ULID}:True"),
    ] {
        let run = audit(&[key, "eu:search::1"]);

        let findings = columns(&run.json()["findings"], ["kind", "keys"]);
        assert_eq!(findings, json!([["wrong_value", 1]]), "{key}");
        assert_eq!(run.status, 1, "{run:?}");
        assert!(!run.out.contains("None"), "{run:?}");
    }
}

#[test]
fn what_is_left_under_retired_names_is_counted_and_is_no_finding() {
    let run = audit(&[
        "eu:org:{org_1234}:hits",
        "eu:org:{org_5678}:hits",
        "eu:org:{org_1234}:quota:free",
        "eu:org:{org_1234}:hits:v2",
    ]);

    let retired = columns(&run.json()["retired"], ["template", "keys"]);
    let expected = json!([["org:{id}:hits", 2], ["org:{id}:quota:<plan>", 1]]);
    assert_eq!(retired, expected);
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn a_write_to_a_retired_name_is_a_finding_and_a_deletion_is_none() {
    let traffic = |command: &str| {
        let log = log([command, "GET eu:org:{org_1234}:hits:v2"]);
        run("traffic", "--log", &log)
    };

    let writing = traffic("INCR eu:org:{org_1234}:hits");
    let findings = columns(&writing.json()["findings"], ["kind", "requests"]);
    assert_eq!(findings, json!([["retired_name", 1]]));

    assert_eq!(traffic("UNLINK eu:org:{org_1234}:hits").status, 0);
}
