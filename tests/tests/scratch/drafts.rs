//! What `keyschema infer` prints compiles as it stands, and says the same as its contract.

use std::fmt::Write as _;

use fastrand::Rng;
use keyschema::{Contract, Prefix};
use keyschema_tests::fuzz_rounds;
use keyschema_tests::keyspace::Keyspace;
use keyschema_tests::tool::{self, File};
use serde_json::Value;

use crate::package::{Package, keyschema};

/// Keys are made of these at random. Each `#` becomes a number.
const AWKWARD: [&str; 48] = [
    ":",
    ":",
    ":",
    ":",
    "::",
    "-",
    "_",
    ".",
    "/",
    "|",
    "{",
    "}",
    "{#}",
    "{id}",
    "{}",
    "<",
    ">",
    "\"",
    "\\",
    "'",
    " ",
    "\u{1}",
    "\u{202e}",
    "*/",
    "#",
    "#",
    "#",
    "-#",
    "0#",
    "type",
    "self",
    "parse",
    "string",
    "Self",
    "a_b",
    "aB",
    "a_pattern",
    "a",
    "a",
    "keys",
    "v2",
    "größe",
    "用户",
    "2027-01-0#",
    "10.0.0.#",
    "2001:db8::#",
    "x#@y.test",
    "deadbeef",
];

struct Case {
    keys: Vec<String>,
    /// Each is the keys of one request.
    requests: Vec<Vec<String>>,
}

fn awkward(rng: &mut Rng) -> Case {
    let pattern = |rng: &mut Rng| {
        let longest = if rng.u8(..20) == 0 { 90 } else { 6 };
        (0..rng.usize(1..=longest))
            .map(|_| *rng.choice(&AWKWARD).unwrap())
            .collect::<String>()
    };
    let patterns: Vec<String> = (0..25).map(|_| pattern(rng)).collect();
    let numbered = |patterns: &[String], number: u8| {
        Vec::from_iter(
            patterns
                .iter()
                .map(|each| each.replace('#', &number.to_string())),
        )
    };

    Case {
        keys: (1..=5)
            .flat_map(|number| numbered(&patterns, number))
            .collect(),
        requests: (1..=5)
            .flat_map(|number| patterns.chunks(2).map(move |pair| numbered(pair, number)))
            .collect(),
    }
}

fn realistic(rng: &mut Rng) -> Case {
    let keyspace = Keyspace::random(30, rng);
    let pair = |id| vec![format!("basket:{id}:size"), format!("basket:{id}:total")];

    // Text here would fit the earlier names of those.
    let mut keys = Vec::from_iter((0..3_000).map(|_| keyspace.key(rng)));
    keys.extend((0..5).map(|number| format!("basket:x9k{number}q7")));

    Case {
        keys,
        requests: (0..5).map(pair).collect(),
    }
}

fn quoted(key: &str) -> String {
    format!("\"{}\"", key.as_bytes().escape_ascii()).replace("\\'", "'")
}

/// The module and the contract.
fn drafts(case: &Case) -> [String; 2] {
    let list = File::new(
        case.keys
            .iter()
            .map(|key| quoted(key) + "\n")
            .collect::<String>(),
    );
    let line = |keys: &Vec<String>| {
        format!(
            "1.0 [0 a] \"MGET\" {}\n",
            Vec::from_iter(keys.iter().map(|key| quoted(key))).join(" ")
        )
    };
    let log = File::new(case.requests.iter().map(line).collect::<String>());

    [&[][..], &["--json"]].map(|more| {
        let run = tool::run(&[&["infer", "--keys", &list, "--log", &log], more].concat());
        assert_eq!(run.status, 0, "{run:?}");
        run.out
    })
}

/// A contract from a draft has no reasons for its opt-outs.
fn without_reasons(json: &str) -> Value {
    let mut contract: Value = serde_json::from_str(json).unwrap();
    for schema in contract["schemas"].as_array_mut().unwrap() {
        schema["opt_outs"] = Value::Null;
    }
    contract
}

#[test]
fn drafts_compile_and_have_the_contract_that_is_printed() {
    let dependencies = [
        &keyschema(&["catalog", "chrono", "ulid", "uuid"]),
        r#"chrono = { version = "0.4", default-features = false }"#,
        r#"ulid = { version = "3", default-features = false }"#,
        r#"uuid = "1""#,
    ];
    let package = Package::new(
        "drafts",
        &format!(
            "edition = \"2024\"\n[dependencies]\n{}",
            dependencies.join("\n")
        ),
    );

    let mut rng = Rng::with_seed(1);
    let mut cases = vec![realistic(&mut rng), realistic(&mut rng)];
    cases.extend((0..fuzz_rounds(12)).map(|_| awkward(&mut rng)));

    let mut modules = String::new();
    let mut prints = String::new();
    let mut contracts = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let [module, contract] = drafts(case);
        package.write(&format!("src/draft{number}.rs"), &module);
        contracts.push(contract);

        let name =
            |rest: &str| format!("draft{number}::{}", rest.split([' ', ';']).next().unwrap());
        let structs = module.split("\n)]\npub struct ").skip(1).map(name);
        let catalog = format!(
            "keyschema::catalog![{}]",
            Vec::from_iter(structs).join(", ")
        );

        writeln!(modules, "pub mod draft{number};").unwrap();
        writeln!(prints, "print!(\"{{}}\\0\", {catalog}.to_json());").unwrap();
        if number < 2 {
            writeln!(prints, "{catalog}.check().unwrap();").unwrap();
        }
    }
    package.write(
        "src/main.rs",
        &format!("{modules}\nfn main() {{\n{prints}}}\n"),
    );

    let printed = package.cargo(&["run"]);
    assert_eq!(printed.matches('\0').count(), cases.len());
    for ((compiled, drafted), case) in printed.split('\0').zip(&contracts).zip(&cases) {
        assert_eq!(without_reasons(compiled), without_reasons(drafted));

        // Where nothing is renamed, each key that was seen can be built again.
        let contract = Contract::from_json(compiled, &Prefix::default()).unwrap();
        for key in &case.keys {
            if let Some(reading) = contract.read(key) {
                assert_eq!(
                    reading.entry().build(reading.values()).unwrap(),
                    key.as_str()
                );
            }
        }
    }
}
