//! The table of commands, against the server's own description of them.
//!
//! `KEYSCHEMA_UPDATE=1` adds the running server's commands to the table.

use std::collections::{BTreeMap, HashMap};
use std::{env, fs};

use keyschema_tests::Server;
use redis::{FromRedisValue, Value, from_redis_value_ref};

const PATH: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../keyschema/core/src/commands/table.txt"
);

const HEAD: &str = "\
# Generated from COMMAND by the test `command_table`. A line is a command, the type of its keys, and
# its key specifications. Each is BEGIN:FIND, where BEGIN is an index or KEYWORD@FROM, and FIND is
# range,LAST,STEP,LIMIT or keynum,COUNT,FIRST,STEP. `?` is one that the server cannot describe.
";

fn get<T: FromRedisValue>(value: &Value) -> T {
    from_redis_value_ref(value).unwrap()
}

/// The kind of one half of a key specification, and its fields in the given order.
fn half(value: &Value, fields: &[&str]) -> (String, Vec<String>) {
    let half: HashMap<String, Value> = get(value);
    let spec: HashMap<String, String> = get(&half["spec"]);
    (
        get(&half["type"]),
        fields
            .iter()
            .filter_map(|field| spec.get(*field).cloned())
            .collect(),
    )
}

fn describe(command: &Value, table: &mut BTreeMap<String, String>) {
    let fields: Vec<Value> = get(command);
    let subcommands: Vec<Value> = get(&fields[9]);
    if !subcommands.is_empty() {
        return subcommands
            .iter()
            .for_each(|subcommand| describe(subcommand, table));
    }
    let types = get::<Vec<String>>(&fields[6])
        .into_iter()
        .filter_map(|category| match &category[1..] {
            "string" | "bitmap" | "hyperloglog" => Some("string".to_owned()),
            "sortedset" | "geo" => Some("zset".to_owned()),
            name @ ("hash" | "list" | "set" | "stream") => Some(name.to_owned()),
            _ => None,
        });
    let mut row: Vec<String> = types.collect();
    if row.len() != 1 {
        row = vec!["any".to_owned()];
    }
    for spec in get::<Vec<HashMap<String, Value>>>(&fields[8]) {
        let (begin_kind, begin) = half(&spec["begin_search"], &["index", "keyword", "startfrom"]);
        let (kind, find) = half(
            &spec["find_keys"],
            &["lastkey", "keynumidx", "firstkey", "keystep", "limit"],
        );
        if begin_kind == "unknown" || kind == "unknown" {
            row.push("?".to_owned());
        } else if !get::<Vec<String>>(&spec["flags"]).contains(&"not_key".to_owned()) {
            row.push(format!("{}:{kind},{}", begin.join("@"), find.join(",")));
        }
    }
    table.insert(get::<String>(&fields[0]).to_uppercase(), row.join(" "));
}

#[test]
#[ignore = "needs a server"]
fn the_table_agrees_with_the_server() {
    let mut served = BTreeMap::new();
    Server::standalone(&[])
        .run::<Vec<Value>>("COMMAND")
        .iter()
        .for_each(|command| describe(command, &mut served));

    let text = fs::read_to_string(PATH).unwrap();
    let rows = text
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '));
    let mut table: BTreeMap<String, String> = rows
        .map(|(name, row)| (name.to_owned(), row.to_owned()))
        .collect();
    if env::var_os("KEYSCHEMA_UPDATE").is_some_and(|value| value == "1") {
        table.extend(served.clone());
        fs::write(
            PATH,
            table.iter().fold(HEAD.to_owned(), |text, (name, row)| {
                text + name + " " + row + "\n"
            }),
        )
        .unwrap();
    }
    // A newer server may have more commands; the checker marks a script that uses one.
    let (known, unknown): (Vec<_>, Vec<_>) = served
        .iter()
        .partition(|(name, _)| table.contains_key(*name));
    let differing: Vec<_> = known
        .iter()
        .filter(|(name, row)| table[*name] != **row)
        .collect();
    assert!(
        differing.is_empty() && known.len() > 350,
        "differing: {differing:?}, unknown: {unknown:?}"
    );
}
