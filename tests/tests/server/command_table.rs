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
# Generated from COMMAND by the test `command_table`. A line is a command, the type of its keys, its
# arity, those of the flags `readonly`, `write` and `noscript` that it has, and its key specifications.
# Each of those is BEGIN:FIND, where BEGIN is an index or KEYWORD@FROM, and FIND is range,LAST,STEP,LIMIT
# or keynum,COUNT,FIRST,STEP. `?` is one that the server cannot describe. Where servers differ in the
# arity or in `noscript`, the line allows what any of them does.
";

// The places of some fields in what COMMAND says of one command.
const NAME: usize = 0;
const ARITY: usize = 1;
const FLAGS: usize = 2;
const ACL_CATEGORIES: usize = 6;
const KEY_SPECS: usize = 8;
const SUBCOMMANDS: usize = 9;

/// For each command's name, the rest of its line.
type Table = BTreeMap<String, String>;

type Map = HashMap<String, Value>;

#[test]
#[ignore = "needs a server"]
fn the_table_agrees_with_the_server() {
    let served = table_from_server();
    let mut table = read_table();

    if env::var_os("KEYSCHEMA_UPDATE").is_some_and(|value| value == "1") {
        for (name, served_row) in &served {
            let row = table
                .entry(name.clone())
                .or_insert_with(|| served_row.clone());
            *row = allowing_both(served_row, row);
        }
        write_table(&table);
    }

    let mut differing = Vec::new();
    let mut unknown = Vec::new();
    for (name, served_row) in &served {
        match table.get(name) {
            Some(row) if *row == allowing_both(served_row, row) => {}
            Some(_) => differing.push((name, served_row)),
            None => unknown.push((name, served_row)),
        }
    }
    assert!(differing.is_empty(), "differing: {differing:?}");

    // A newer server may have more commands; the checker marks a script that uses one.
    let known = served.len() - unknown.len();
    assert!(known > 350, "known: {known}, unknown: {unknown:?}");
}

/// The served row, with an arity and flags that also allow what the known one does.
fn allowing_both(served: &str, known: &str) -> String {
    let arity = |row: &str| row.split(' ').nth(1).unwrap().parse::<i32>().unwrap();
    let [ours, theirs] = [arity(known), arity(served)];
    let widest = if ours == theirs {
        ours
    } else {
        -ours.abs().min(theirs.abs())
    }
    .to_string();

    let mut fields: Vec<&str> = served.split(' ').collect();
    fields[1] = &widest;
    fields.retain(|&field| field != "noscript" || known.contains("noscript"));
    fields.join(" ")
}

fn read_table() -> Table {
    let text = fs::read_to_string(PATH).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with('#'));

    let mut table = Table::new();
    for line in lines {
        if let Some((name, row)) = line.split_once(' ') {
            table.insert(name.to_owned(), row.to_owned());
        }
    }
    table
}

fn write_table(table: &Table) {
    let mut text = HEAD.to_owned();
    for (name, row) in table {
        text += &format!("{name} {row}\n");
    }
    fs::write(PATH, text).unwrap();
}

fn table_from_server() -> Table {
    let server = Server::standalone(&[]);
    let commands: Vec<Value> = server.run("COMMAND");

    let mut table = Table::new();
    for command in &commands {
        add_command(command, &mut table);
    }
    table
}

/// A command that has subcommands gets a row for each of them, and none of its own.
fn add_command(command: &Value, table: &mut Table) {
    let fields: Vec<Value> = decode(command);

    let subcommands: Vec<Value> = decode(&fields[SUBCOMMANDS]);
    if !subcommands.is_empty() {
        for subcommand in &subcommands {
            add_command(subcommand, table);
        }
        return;
    }

    let name: String = decode(&fields[NAME]);
    let flags: Vec<String> = decode(&fields[FLAGS]);
    let categories: Vec<String> = decode(&fields[ACL_CATEGORIES]);
    let key_specs: Vec<Map> = decode(&fields[KEY_SPECS]);

    let arity: i32 = decode(&fields[ARITY]);
    let mut row = vec![key_type(&categories).to_owned(), arity.to_string()];

    let wanted = ["readonly", "write", "noscript"].map(String::from);
    row.extend(wanted.into_iter().filter(|flag| flags.contains(flag)));
    row.extend(key_specs.iter().filter_map(describe_key_spec));
    table.insert(name.to_uppercase(), row.join(" "));
}

/// The type of a command's keys, which is known if exactly one of its categories gives one.
fn key_type(categories: &[String]) -> &'static str {
    let types: Vec<&str> = categories
        .iter()
        .filter_map(|category| type_of_category(category))
        .collect();

    match types[..] {
        [only] => only,
        _ => "any",
    }
}

fn type_of_category(category: &str) -> Option<&'static str> {
    match category {
        "@string" | "@bitmap" | "@hyperloglog" => Some("string"),
        "@sortedset" | "@geo" => Some("zset"),
        "@hash" => Some("hash"),
        "@list" => Some("list"),
        "@set" => Some("set"),
        "@stream" => Some("stream"),
        _ => None,
    }
}

/// A key specification as the table writes it, or `None` if what it finds is not a key.
fn describe_key_spec(spec: &Map) -> Option<String> {
    let begin = SearchStep::decode(&spec["begin_search"]);
    let find = SearchStep::decode(&spec["find_keys"]);
    if begin.kind == "unknown" || find.kind == "unknown" {
        return Some("?".to_owned());
    }

    let flags: Vec<String> = decode(&spec["flags"]);
    if flags.iter().any(|flag| flag == "not_key") {
        return None;
    }

    let start = begin.values(&["index", "keyword", "startfrom"]).join("@");
    let numbers = find.values(&["lastkey", "keynumidx", "firstkey", "keystep", "limit"]);
    Some(format!("{start}:{},{}", find.kind, numbers.join(",")))
}

/// One half of a key specification: where the search begins, or how it finds keys from there.
struct SearchStep {
    kind: String,
    fields: HashMap<String, String>,
}

impl SearchStep {
    fn decode(value: &Value) -> Self {
        let step: Map = decode(value);
        Self {
            kind: decode(&step["type"]),
            fields: decode(&step["spec"]),
        }
    }

    /// The values of the named fields, in that order. Each kind has only some of the fields.
    fn values(&self, names: &[&str]) -> Vec<String> {
        let present = names.iter().filter_map(|name| self.fields.get(*name));
        present.cloned().collect()
    }
}

fn decode<T: FromRedisValue>(value: &Value) -> T {
    from_redis_value_ref(value).unwrap()
}
