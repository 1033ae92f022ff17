//! `keyschema audit --keys` and `keyschema traffic --log`.

use std::fs;

use keyschema::KeySchema;
use keyschema_tests::tool::{File, Run, command, finish};
use serde_json::{Value, json};

use crate::SHOP;

fn audit(keys: impl AsRef<[u8]>, more: &[&str]) -> Run {
    let mut tool = command(&["audit", "--schema", SHOP, "--keys", "-"]);
    tool.args(more);
    finish(&mut tool, keys.as_ref())
}

fn traffic(log: impl AsRef<[u8]>) -> Run {
    let mut tool = command(&["traffic", "--schema", SHOP, "--log", "-", "--json"]);
    finish(&mut tool, log.as_ref())
}

/// Two fields of each row.
fn columns(rows: &Value, [first, second]: [&str; 2]) -> Value {
    let rows = rows.as_array().unwrap();
    rows.iter()
        .map(|row| json!([row[first], row[second]]))
        .collect()
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let clean = audit(
        "user:{1}:cart\nproduct:{sku:é \"x\"}:price\nstray:1\n",
        &["--json", "--show-values"],
    );
    assert_eq!(clean.status, 1);
    assert_eq!(clean.json()["keys"], 3);

    for saved in [
        "\u{feff}user:{1}:cart\r\n\r\nproduct:{sku:é \"x\"}:price\r\n \t\r\nstray:1",
        "\"user:{1}:cart\"\n\"product:{sku:\\xc3\\xa9 \\\"x\\\"}:price\"\n\"stray:1\"\n",
        " 9) \"user:{1}:cart\"\n\
         10) \"product:{sku:\\xc3\\xa9 \\\"x\\\"}:price\"\n\
         11) \"stray:1\"\n",
    ] {
        let run = audit(saved, &["--json", "--show-values"]);
        assert_eq!(run.out, clean.out, "{saved}");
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

    assert_eq!(run.status, 0);
    assert_eq!(report["requests"], 6);
    assert_eq!(report["without_keys"], 1);
    assert_eq!(report["commands_in_scripts"], 1);
    assert_eq!(
        columns(&report["templates"], ["template", "requests"]),
        json!([
            ["user:{id}:cart", 3],
            ["user:{id}:profile", 1],
            ["user:{id}:feed:<page>", 1],
            ["doc:<n>", 1]
        ])
    );
    assert_eq!(
        columns(&report["tags"], ["requests", "peak_per_second"]),
        json!([[3, 2], [1, 1]])
    );

    // Saved on Windows, and cut off in the middle of a line.
    let windows = LOG.replace('\n', "\r\n");
    let cut_off = traffic(format!("\u{feff}{windows}\r\n1798898839.2 [0 127.0"));
    assert_eq!(cut_off.out, run.out);

    let with_foreign_line = traffic(format!("something else\n{LOG}"));
    assert_eq!(with_foreign_line.json()["partial"], true);

    let key_list = traffic("user:{1}:cart\n");
    assert!(key_list.err.contains("is no MONITOR log"));
}

#[test]
fn a_request_counts_once_for_a_tag_wherever_its_keys_stand() {
    let log = r#"1.0 [0 127.0.0.1:1] "MGET" "user:{1}:cart" "user:{2}:cart" "user:{1}:profile""#;
    let report = traffic(log).json();

    let tags = columns(&report["tags"], ["requests", "peak_per_second"]);
    assert_eq!(tags, json!([[1, 1], [1, 1]]));
}

/// `line` with up to three short stretches removed, or replaced by one byte.
fn mangle(line: &str, rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut line = line.as_bytes().to_vec();
    for _ in 0..rng.u8(..4) {
        let start = rng.usize(..=line.len());
        let any_byte = rng.u8(..);
        let syntax_byte = rng.choice(*b"\"\\x{}[] )-9").unwrap();
        let byte = [any_byte, syntax_byte][rng.usize(..2)];
        let end = line.len().min(start + rng.usize(..4));

        line.drain(start..end);
        if rng.bool() {
            line.insert(start, byte);
        }
    }
    line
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
            let seed = rng.choice(&seeds).unwrap();
            text.extend(mangle(seed, &mut rng));
            text.push(b'\n');
        }

        let as_log = traffic(&text).json();
        assert!(as_log["requests"].as_u64() > Some(1_000));

        let as_list = audit(&text, &["--json", "--show-values"]).json();
        assert!(as_list["keys"].as_u64() > Some(19_000));
    }
}
