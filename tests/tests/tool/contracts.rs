//! Contracts that are malformed, or only saved differently.

use std::fs;

use keyschema_tests::tool::{File, run};
use serde_json::{Value, json};

use crate::SHOP;

#[test]
fn a_bad_contract_gives_status_2_and_its_cause() {
    let good = fs::read_to_string(SHOP).unwrap();
    for (text, cause) in [
        (String::new(), "EOF"),
        (good[..good.len() / 2].to_owned(), "EOF"),
        (
            r#"{"version": 2, "schemas": "anything"}"#.to_owned(),
            "version 2, from a newer keyschema",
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
        (
            format!(
                r#"{{"version": 1, "schemas": [{{"tag": {{"parts": {}"#,
                "[".repeat(100_000)
            ),
            "EOF",
        ),
    ] {
        let run = run(&["diff", SHOP, &File::new(text)]);
        assert!(
            run.status == 2 && run.out.is_empty() && run.err.contains(cause),
            "{run:?}"
        );
    }
    assert!(
        run(&["diff", SHOP, "no-such.json"])
            .err
            .contains("cannot read no-such.json")
    );
}

#[test]
fn line_ends_and_byte_order_marks_make_no_difference() {
    let windows = format!(
        "\u{feff}{}",
        fs::read_to_string(SHOP).unwrap().replace('\n', "\r\n")
    );
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.into_bytes(), utf16] {
        assert_eq!(run(&["diff", SHOP, &File::new(bytes)]).status, 0);
    }
}

#[test]
fn a_mangled_contract_never_crashes_the_tool() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        match value {
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(index, item)| pointers(item, format!("{at}/{index}"), all)),
            Value::Object(fields) => {
                let read = fields.iter().filter(|(name, _)| {
                    !["vectors", "description", "scripts", "opt_outs"].contains(&name.as_str())
                });
                read.for_each(|(name, field)| pointers(field, format!("{at}/{name}"), all));
            }
            _ => {}
        }
        all.push(at);
    }
    let (mut rng, mut loaded) = (fastrand::Rng::with_seed(1), 0);
    let rounds = keyschema_tests::fuzz_rounds(300);
    for path in [SHOP, "golden/awkward.json"]
        .into_iter()
        .cycle()
        .take(rounds)
    {
        let (mut contract, mut all): (Value, _) = (
            serde_json::from_slice(&fs::read(path).unwrap()).unwrap(),
            Vec::new(),
        );
        pointers(&contract, String::new(), &mut all);
        let (target, source) = (rng.choice(&all).unwrap(), rng.choice(&all).unwrap());
        let last = target.rsplit('/').next().unwrap();
        let of_same_name = all
            .iter()
            .filter(|other| other.ends_with(&format!("/{last}")))
            .collect::<Vec<_>>();
        *contract.pointer_mut(target).unwrap() = match rng.u8(..4) {
            0 => rng
                .choice([
                    json!(null),
                    json!(""),
                    json!([]),
                    json!("é{"),
                    json!(0),
                    json!({ "kind": "tag_value" }),
                ])
                .unwrap(),
            _ => contract
                .pointer(rng.choice(of_same_name).unwrap_or(source))
                .unwrap()
                .clone(),
        };
        let file = File::new(contract.to_string());
        for args in [
            ["diff", path, &file].as_slice(),
            &[
                "slot",
                "--schema",
                &file,
                "user:{1}:feed:2",
                "ledger|`{1/a}`|::|1/a",
                "é",
            ],
        ] {
            let run = run(args);
            assert!(run.status <= 2, "{contract}: {run:?}");
            loaded += usize::from(run.status < 2);
        }
    }
    assert!(loaded > rounds / 4);
}
