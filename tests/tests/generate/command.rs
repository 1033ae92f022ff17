//! The command itself, which needs no toolchain.

use std::fs;

use keyschema_tests::generated::Language;
use keyschema_tests::tool::{self, File, Run};
use serde_json::{Value, json};

const SHOP: &str = "golden/shop.json";

fn generate(schema: &str, language: Language, more: &[&str]) -> Run {
    let mut arguments = vec!["generate", "--schema", schema, "--lang", language.name()];
    arguments.extend(more);
    tool::run(&arguments)
}

#[test]
fn a_file_says_that_it_is_generated_and_is_the_same_each_time() {
    for language in Language::ALL {
        let first = generate(SHOP, language, &[]).out;

        assert!(first.lines().next().unwrap().ends_with("DO NOT EDIT."));
        assert_eq!(first, generate(SHOP, language, &[]).out);
    }
}

#[test]
fn only_a_schema_that_needs_the_matcher_gets_it() {
    for language in Language::ALL {
        let has_matcher = |schema| {
            generate(schema, language, &[])
                .out
                .contains("before any search")
        };

        assert!(!has_matcher(SHOP));
        assert!(has_matcher("golden/awkward.json"));
    }
}

#[test]
fn check_passes_a_current_file_however_it_was_saved() {
    let source = generate(SHOP, Language::Python, &[]).out;

    for saved in [
        source.clone(),
        format!("\u{feff}{}", source.replace('\n', "\r\n")),
    ] {
        let run = generate(SHOP, Language::Python, &["--check", &File::new(saved)]);
        assert_eq!((run.status, &*run.out), (0, ""), "{run:?}");
    }
}

#[test]
fn check_shows_how_a_stale_file_differs() {
    let source = generate(SHOP, Language::Go, &[]).out;
    let stale = File::new(source.replace("}:cart\"", "}:basket\x1b\""));
    let run = generate(SHOP, Language::Go, &["--check", &stale]);

    assert_eq!(run.status, 1);
    assert!(
        run.out.contains("-\treturn \"user:{\" + k.id + \"}:basket"),
        "{run:?}"
    );
    assert!(run.out.contains("+\treturn \"user:{\" + k.id + \"}:cart\""));
    assert!(!run.out.contains('\x1b'));

    let missing = generate(SHOP, Language::Go, &["--check", "no/such/file.go"]);
    assert_eq!(missing.status, 2, "{missing:?}");
}

#[test]
fn a_damaged_contract_is_an_error_with_its_cause() {
    let shop: Value = serde_json::from_slice(&fs::read(SHOP).unwrap()).unwrap();

    for (members, cause) in [
        (json!([{"key": "nothing", "arguments": []}]), "unknown"),
        (
            json!([{"key": "feed", "arguments": []}]),
            "number of arguments",
        ),
        (
            json!([{"key": "feed", "arguments": [{"constant": "1); evil("}]}]),
            "no value of `page`",
        ),
    ] {
        let mut contract = shop.clone();
        contract["schemas"][0]["groups"][0]["members"] = members;

        let run = generate(&File::new(contract.to_string()), Language::Go, &[]);
        assert_eq!((run.status, &*run.out), (2, ""), "{run:?}");
        assert!(run.err.contains(cause), "{run:?}");
    }
}
