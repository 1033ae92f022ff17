//! Contracts that are malformed, or only saved differently.

use std::fs;

use fastrand::Rng;
use keyschema_tests::tool::{File, run};
use serde_json::{Value, json};

use crate::SHOP;

#[test]
fn a_bad_contract_gives_status_2_and_its_cause() {
    let good = fs::read_to_string(SHOP).unwrap();
    let deeply_nested = format!(
        r#"{{"version": 1, "schemas": [{{"tag": {{"parts": {}"#,
        "[".repeat(100_000)
    );

    for (text, cause) in [
        (String::new(), "EOF"),
        (good[..good.len() / 2].to_owned(), "EOF"),
        (
            r#"{"version": 3, "schemas": "anything"}"#.to_owned(),
            "version 3, from a newer keyschema",
        ),
        (
            r#"{"name": "some other file"}"#.to_owned(),
            "missing field `version`",
        ),
        (
            good.replace(r#""integer""#, r#""float""#),
            "unknown variant `float`",
        ),
        (
            good.replace(r#""4294967295""#, r#""lots""#),
            "in the key `feed`: `page` has the range of no integer type",
        ),
        (good.replace(r#"":stock""#, r#""{""#), "holds a brace"),
        (deeply_nested, "EOF"),
    ] {
        let run = run(&["diff", SHOP, &File::new(text)]);
        assert_eq!(run.status, 2, "{run:?}");
        assert!(run.out.is_empty(), "{run:?}");
        assert!(run.err.contains(cause), "{run:?}");
    }

    let missing = run(&["diff", SHOP, "no-such.json"]);
    assert!(missing.err.contains("cannot read no-such.json"));
}

#[test]
fn line_ends_and_byte_order_marks_make_no_difference() {
    let good = fs::read_to_string(SHOP).unwrap();
    let windows = format!("\u{feff}{}", good.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();

    for bytes in [windows.into_bytes(), utf16] {
        assert_eq!(run(&["diff", SHOP, &File::new(bytes)]).status, 0);
    }
}

/// Adds the JSON pointer of `value`, and of everything in it that is worth mangling.
fn collect_pointers(value: &Value, at: String, pointers: &mut Vec<String>) {
    const SKIPPED: [&str; 4] = ["vectors", "description", "scripts", "opt_outs"];

    match value {
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_pointers(item, format!("{at}/{index}"), pointers);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                if !SKIPPED.contains(&name.as_str()) {
                    collect_pointers(field, format!("{at}/{name}"), pointers);
                }
            }
        }
        _ => {}
    }
    pointers.push(at);
}

/// Replaces one value with junk, or with another value of the contract.
fn mangle(contract: &mut Value, rng: &mut Rng) {
    let mut pointers = Vec::new();
    collect_pointers(contract, String::new(), &mut pointers);
    let target = rng.choice(&pointers).unwrap();
    let fallback = rng.choice(&pointers).unwrap();

    let replacement = if rng.u8(..4) == 0 {
        let junk = [
            json!(null),
            json!(""),
            json!([]),
            json!("é{"),
            json!(0),
            json!({ "kind": "tag_value" }),
        ];
        rng.choice(junk).unwrap()
    } else {
        // The value of a field with the same name is likely to load, and so to reach more code.
        let name = target.rsplit('/').next().unwrap();
        let suffix = format!("/{name}");
        let of_same_name: Vec<_> = pointers
            .iter()
            .filter(|other| other.ends_with(&suffix))
            .collect();
        let source = rng.choice(of_same_name).unwrap_or(fallback);
        contract.pointer(source).unwrap().clone()
    };

    *contract.pointer_mut(target).unwrap() = replacement;
}

#[test]
fn a_mangled_contract_never_crashes_the_tool() {
    let paths = [SHOP, "golden/awkward.json"];
    let keys = ["user:{1}:feed:2", "ledger|`{1/a}`|::|1/a", "é"];
    let rounds = keyschema_tests::fuzz_rounds(300);
    let mut rng = Rng::with_seed(1);
    let mut loaded = 0;

    for path in paths.into_iter().cycle().take(rounds) {
        let mut contract: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        mangle(&mut contract, &mut rng);
        let file = File::new(contract.to_string());

        let diff = run(&["diff", path, &file]);
        let slot = run(&[["slot", "--schema", &file], keys].concat());

        for run in [diff, slot] {
            assert!(run.status <= 2, "{contract}: {run:?}");
            if run.status < 2 {
                loaded += 1;
            }
        }
    }

    // If nearly every contract were refused, only the parser would be tested.
    assert!(loaded > rounds / 4);
}
