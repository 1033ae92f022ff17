//! `keyschema audit --keys` and `keyschema traffic --log`.

use std::fs;

use keyschema::KeySchema;
use keyschema_tests::tool::{File, Run, command, finish};
use serde_json::{Value, json};

use crate::SHOP;

fn audit(keys: impl AsRef<[u8]>, more: &[&str]) -> Run {
    finish(
        &mut command(&[&["audit", "--schema", SHOP, "--keys", "-"], more].concat()),
        keys.as_ref(),
    )
}

fn traffic(log: impl AsRef<[u8]>) -> Run {
    finish(
        &mut command(&["traffic", "--schema", SHOP, "--log", "-", "--json"]),
        log.as_ref(),
    )
}

fn column(rows: &Value, fields: [&str; 2]) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row[fields[0]], row[fields[1]]]))
        .collect()
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let clean = audit(
        "user:{1}:cart\nproduct:{sku:é \"x\"}:price\nstray:1\n",
        &["--json", "--show-values"],
    );
    assert_eq!((clean.status, &clean.json()["keys"]), (1, &json!(3)));
    for saved in [
        "\u{feff}user:{1}:cart\r\n\r\nproduct:{sku:é \"x\"}:price\r\n \t\r\nstray:1",
        "\"user:{1}:cart\"\n\"product:{sku:\\xc3\\xa9 \\\"x\\\"}:price\"\n\"stray:1\"\n",
        " 9) \"user:{1}:cart\"\n10) \"product:{sku:\\xc3\\xa9 \\\"x\\\"}:price\"\n11) \"stray:1\"\n",
    ] {
        assert_eq!(
            audit(saved, &["--json", "--show-values"]).out,
            clean.out,
            "{saved}"
        );
    }
}

#[test]
fn a_forgotten_tag_is_named() {
    #[derive(KeySchema)]
    #[keys(halt = "halt:{id}")]
    struct Market {
        #[hash_tag]
        id: u32,
    }
    let contract = File::new(keyschema::catalog![Market].to_json());
    let run = finish(
        &mut command(&[
            "audit", "--schema", &contract, "--keys", "-", "--prefix", "eu:",
        ]),
        b"eu:halt:{8}\neu:halt:9\nhalt:{7}\n",
    );
    assert!(
        run.status == 1
            && run
                .out
                .contains("Market::halt, halt:{id}, with a forgotten tag")
            && run.out.contains("without the prefix"),
        "{run:?}"
    );
}

#[test]
fn strays_are_grouped_and_give_away_no_value() {
    let names = (0..30).map(|n| {
        format!(
            "name{}:feed:1\n",
            char::from(b'a' + n % 26)
                .to_string()
                .repeat(1 + usize::from(n / 26))
        )
    });
    let keys = "session:alice\nsession:bob@mail.test\nalice.smith@mail.test\nalice:cart\nalice\n\
        job:67e55044-10b1-426f-9247-bb680e5fe0c8:7\nsession:carol\n"
        .to_owned()
        + &names.collect::<String>();
    assert_eq!(
        column(
            &audit(keys, &["--json"]).json()["findings"],
            ["subject", "keys"]
        ),
        json!([
            ["<text>:feed:<n>", 30],
            ["session:<text>", 2],
            ["<text>", 1],
            ["<text>.<text>.<text>", 1],
            ["<text>:cart", 1],
            ["job:<uuid>:<n>", 1],
            ["session:<text>.<text>", 1],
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
    assert!(
        run.out.contains(r"\x1b[31m\xff<script>{\xe2\x80\xae</td>}") && !run.out.contains('\x1b'),
        "{run:?}"
    );
    let html = fs::read_to_string(&*page).unwrap();
    assert!(
        html.contains("&lt;script&gt;") && !html.contains("<script") && !html.contains("</td>}")
    );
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
    let run = audit(
        (0..200_000).map(key).collect::<String>(),
        &["--json", "--show-values"],
    );
    let report = run.json();
    assert_eq!(
        (
            run.status,
            &report["tags"][0]["tag"],
            &report["tags"][0]["keys"]
        ),
        (0, &json!("{7} of User"), &json!(4_000))
    );
    assert!(
        report["tag_undercount"].as_u64() > Some(0)
            && report["warnings"][0]
                .as_str()
                .unwrap()
                .contains("2.0% of the keys")
    );
}

const LOG: &str = r#"OK
1798898837.100000 [0 127.0.0.1:57076] "mget" "user:{1}:cart" "user:{1}:profile" "user:{1}:cart"
1798898837.200000 [0 [::1]:57076] "SET" "user:{1}:cart" "user:{2}:profile \" ] \""
1798898838.100000 [0 unix:/run/redis.sock] "EVALSHA" "abc" "1" "user:{1}:feed:3" "user:{2}:profile"
1798898838.100100 [0 lua] "lpush" "user:{1}:feed:3" "x"
1798898838.300000 [0 127.0.0.1:57076] "memory" "usage" "user:{2}:cart"
1798898838.400000 [0 127.0.0.1:57076] "json.get" "doc:5"
1798898839.100000 [0 127.0.0.1:57076] "ping"
"#;

#[test]
fn a_log_is_counted_by_the_keys_of_each_command() {
    let run = traffic(LOG);
    let report = run.json();
    assert_eq!(
        (
            run.status,
            &report["requests"],
            &report["without_keys"],
            &report["commands_in_scripts"]
        ),
        (0, &json!(6), &json!(1), &json!(1))
    );
    assert_eq!(
        column(&report["templates"], ["template", "requests"]),
        json!([
            ["user:{id}:cart", 3],
            ["user:{id}:profile", 1],
            ["user:{id}:feed:<page>", 1],
            ["doc:<n>", 1]
        ])
    );
    assert_eq!(
        column(&report["tags"], ["requests", "peak_per_second"]),
        json!([[3, 2], [1, 1]])
    );

    assert_eq!(
        traffic(format!(
            "\u{feff}{}\r\n1798898839.2 [0 127.0",
            LOG.replace('\n', "\r\n")
        ))
        .out,
        run.out
    );
    assert_eq!(
        traffic(format!("something else\n{LOG}")).json()["partial"],
        true
    );
    assert!(traffic("user:{1}:cart\n").err.contains("is no MONITOR log"));
}

#[test]
fn a_request_counts_once_for_a_tag_wherever_its_keys_stand() {
    let log = r#"1.0 [0 127.0.0.1:1] "MGET" "user:{1}:cart" "user:{2}:cart" "user:{1}:profile""#;
    let tags = column(
        &traffic(log).json()["tags"],
        ["requests", "peak_per_second"],
    );
    assert_eq!(tags, json!([[1, 1], [1, 1]]));
}

#[test]
fn mangled_lines_never_crash_the_tool() {
    let mut rng = fastrand::Rng::with_seed(1);
    let more = r#"1.0 [0 a] "xread" "count" "1" "streams" "a" "b" "0" "0"
1e300 [0 a] "zunion" "18446744073709551615" "\x7b"
"keyschema:move:{1}:journal:\xff"
 1) "user:{1}:feed:7""#;
    let seeds: Vec<&str> = LOG.lines().chain(more.lines()).collect();
    for _ in 0..keyschema_tests::fuzz_rounds(1) {
        let mut text = Vec::new();
        for _ in 0..20_000 {
            let mut line = rng.choice(&seeds).unwrap().as_bytes().to_vec();
            for _ in 0..rng.u8(..4) {
                let at = rng.usize(..=line.len());
                let new = [rng.u8(..), rng.choice(*b"\"\\x{}[] )-9").unwrap()][rng.usize(..2)];
                line.splice(
                    at..line.len().min(at + rng.usize(..4)),
                    rng.bool().then_some(new),
                );
            }
            text.extend(line.into_iter().chain(*b"\n"));
        }
        assert!(traffic(&text).json()["requests"].as_u64() > Some(1_000));
        assert!(audit(&text, &["--json", "--show-values"]).json()["keys"].as_u64() > Some(19_000));
    }
}
