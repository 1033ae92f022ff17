//! What a report says, and in which order.

use std::fs;

use keyschema::KeySchema;
use keyschema_tests::tool::{File, command, finish};
use serde_json::json;

use crate::run::{audit, columns, log, traffic};

#[test]
fn a_forgotten_tag_is_named() {
    #[derive(KeySchema)]
    #[keys(halt = "halt:{id}")]
    struct Market {
        #[hash_tag]
        id: u32,
    }

    let contract = File::new(keyschema::catalog![Market].to_json());
    let mut tool = command(&["audit", "--schema", &contract, "--keys", "-"]);
    tool.args(["--prefix", "eu:"]);

    let run = finish(&mut tool, b"eu:halt:{8}\neu:halt:9\nhalt:{7}\n");

    let forgotten_tag = "Market::halt, halt:{id}, with a forgotten tag";
    assert_eq!(run.status, 1, "{run:?}");
    assert!(run.out.contains(forgotten_tag), "{run:?}");
    assert!(run.out.contains("without the prefix"), "{run:?}");
}

#[test]
fn strays_are_grouped_and_give_away_no_value() {
    let mut keys = String::from(
        "session:alice\n\
         session:bob@mail.test\n\
         alice.smith@mail.test\n\
         alice:cart\n\
         alice\n\
         job:67e55044-10b1-426f-9247-bb680e5fe0c8:7\n\
         session:carol\n",
    );
    // Thirty names without digits: `namea` to `namez`, and then `nameaa` to `namedd`.
    for n in 0..30 {
        let letter = char::from(b'a' + n % 26);
        let letters = letter.to_string().repeat(1 + usize::from(n / 26));
        keys += &format!("name{letters}:feed:1\n");
    }

    let report = audit(keys, &["--json"]).json();

    assert_eq!(
        columns(&report["findings"], ["subject", "keys"]),
        json!([
            ["<text>:feed:<n>", 30],
            ["<text>:<text>", 2],
            ["<text>", 1],
            ["<text>.<text>.<text>", 1],
            ["<text>:<text>.<text>", 1],
            ["<text>:<uuid>:<n>", 1],
            ["<text>:cart", 1],
        ])
    );
}

#[test]
fn shown_keys_stay_text() {
    let page = File::new("");
    let run = audit(
        b"\x1b[31m\xff<script>{\xe2\x80\xae</td>}\n",
        &["--show-values", "--html", &page],
    );

    let escaped = r"\x1b[31m\xff<script>{\xe2\x80\xae</td>}";
    assert!(run.out.contains(escaped), "{run:?}");
    assert!(!run.out.contains('\x1b'), "{run:?}");

    let html = fs::read_to_string(&*page).unwrap();
    assert!(html.contains("&lt;script&gt;"));
    assert!(!html.contains("<script"));
    assert!(!html.contains("</td>}"));
}

#[test]
fn a_hot_tag_comes_first_among_more_than_can_be_kept() {
    let key = |n: u32| {
        if n % 50 == 49 {
            format!("user:{{7}}:feed:{n}\n")
        } else {
            format!("user:{{{}}}:cart\n", n + 10)
        }
    };
    let keys: String = (0..200_000).map(key).collect();

    let run = audit(keys, &["--json", "--show-values"]);
    let report = run.json();

    assert_eq!(run.status, 0);
    assert_eq!(report["tags"][0]["tag"], "{7} of User");
    assert_eq!(report["tags"][0]["keys"], 4_000);
    assert!(report["tag_undercount"].as_u64() > Some(0));

    let warning = report["warnings"][0].as_str().unwrap();
    assert!(warning.contains("2.0% of the keys"));
}

fn shapes(keys: impl IntoIterator<Item = String>) -> serde_json::Value {
    let list: String = keys.into_iter().map(|key| key + "\n").collect();
    let report = audit(list, &["--json", "--show-values"]).json();
    columns(&report["findings"], ["subject", "keys"])
}

fn word(rng: &mut fastrand::Rng) -> String {
    (0..8).map(|_| rng.lowercase()).collect()
}

#[test]
fn shown_strays_are_grouped_by_their_constant_words() {
    let keys = [
        "feed:home:1",
        "feed:home:2",
        "feed:list:1",
        "retry",
        "task-meta-67e55044-10b1-426f-9247-bb680e5fe0c8",
        ":1:views.cache.d41d8cd98f00b204e9800998ecf8427e",
    ];

    assert_eq!(
        shapes(keys.map(String::from)),
        json!([
            ["feed:home:<n>", 2],
            [":<n>:views.cache.<hex>", 1],
            ["feed:list:<n>", 1],
            ["retry", 1],
            ["task-meta-<uuid>", 1],
        ])
    );
}

#[test]
fn words_that_vary_are_values_however_many_there_are() {
    for count in [100, 40_000] {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut keys = Vec::new();
        for n in 0..count {
            keys.push(format!("{}:inbox:{n}", word(&mut rng)));
            keys.push(format!("session:{}", word(&mut rng)));
            keys.push(format!("feed:{}:{n}", ["home", "list"][n % 2]));
        }

        assert_eq!(
            shapes(keys),
            json!([
                ["<text>:inbox:<n>", count],
                ["session:<text>", count],
                ["feed:home:<n>", count / 2],
                ["feed:list:<n>", count / 2],
            ])
        );
    }
}

#[test]
fn a_key_may_have_two_such_values() {
    let mut rng = fastrand::Rng::with_seed(1);
    let keys = (0..100).map(|_| format!("follows:{}:{}", word(&mut rng), word(&mut rng)));

    assert_eq!(shapes(keys), json!([["follows:<text>:<text>", 100]]));
}

#[test]
fn many_kinds_of_keys_stay_apart() {
    let kinds = ('a'..='z').flat_map(|letter| (0..50).map(move |n| format!("kind{letter}:{n}")));

    assert_eq!(shapes(kinds).as_array().unwrap().len(), 26);
}

#[test]
fn a_ranking_shows_only_what_stands_out() {
    let equal = || (0..20_000).map(|id| format!("user:{{{id}}}:cart"));
    let heavy = || (0..500).map(|page| format!("user:{{777777}}:feed:{page}"));
    let list = |keys: Vec<String>| keys.join("\n");

    let flat = audit(list(equal().collect()), &[]);
    assert!(!flat.out.contains("Heaviest"), "{flat:?}");

    let stored = audit(list(equal().chain(heavy()).collect()), &["--json"]).json();
    let requested = traffic(log(equal().chain(heavy()).map(|key| format!("GET {key}")))).json();
    let slot = keyschema::slot("777777");
    assert_eq!(
        columns(&stored["tags"], ["slot", "keys"]),
        json!([[slot, 500]])
    );
    assert_eq!(stored["slots"].as_array().unwrap().len(), 1);
    assert_eq!(
        columns(&requested["tags"], ["slot", "requests"]),
        json!([[slot, 500]])
    );
}

#[test]
fn it_opens_with_what_it_covered_and_then_says_what_to_do() {
    let run = audit(
        "eu:user:{1}:cart\neu:user:2:profile\neu:stray:3\n",
        &["--prefix", "eu:"],
    );

    assert_eq!(
        run.out,
        "\
File      standard input
Prefix    eu:
Keys      3 in 3 slots
Unknown   types, expiries and memory: a list has only names

Findings
  keys  share  template
     1  33.3%  user:<id>:profile
                 User::profile, user:{id}:profile, with a forgotten tag: it has no braces
                 To do: Build the key from the schema. To move what is stored, declare this name with #[was].

Keys that match no entry
  keys  share  shape
     1  33.3%  eu:<text>:<n>
  To do: Declare these keys or delete them. If they are another service's, leave them out with --ignore.

Templates
  keys  share  template
     1  33.3%  user:{id}:cart  User::cart

Keys are masked; --show-values shows them.
There are findings.
"
    );
}

#[test]
fn none_of_many_equal_tags_is_warned_of_but_each_of_a_few_is() {
    let warnings = |tags: u32| {
        let keys = (0..10_000).map(|page| format!("user:{{{}}}:feed:{page}", page % tags));
        let stored = audit(keys.clone().collect::<Vec<_>>().join("\n"), &["--json"]);
        let requested = traffic(log(keys.map(|key| format!("GET {key}"))));

        [stored, requested].map(|run| run.json()["warnings"].as_array().unwrap().len())
    };

    assert_eq!(warnings(50), [0, 0]);
    assert_eq!(warnings(4), [4, 4]);
}
