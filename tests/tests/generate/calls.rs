//! Makes the same calls in every language, and compares what each gives with what Rust gave.

use std::collections::BTreeSet;
use std::fmt::Display;

use keyschema::{Error, ErrorKind, Key};
use keyschema_tests::generated::{Language, Project};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Clone, Debug, Serialize)]
pub struct Argument {
    /// It tells a driver which type to make of the text.
    pub kind: &'static str,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Call {
    pub schema: String,
    /// In lower case and without `_`, so that it fits every language.
    pub method: String,
    /// What the constructor takes.
    pub id: Vec<Argument>,
    pub arguments: Vec<Argument>,
    /// Keys with their slots, or the kind of refusal.
    pub expected: Value,
}

/// A part of a template that is a value, and no composite.
pub struct Field {
    /// `page`, or `id.tenant`.
    pub path: String,
    pub part: Value,
}

pub fn argument(kind: &'static str, text: impl Display) -> Argument {
    Argument {
        kind,
        text: text.to_string(),
    }
}

pub fn outcome(result: Result<impl IntoIterator<Item = Key>, Error>) -> Value {
    let with_slot = |key: Key| json!([key.as_str(), key.slot()]);

    match result.map_err(|error| error.kind()) {
        Ok(keys) => keys.into_iter().map(with_slot).collect(),
        // Only Rust has types that rule these out.
        Err(ErrorKind::Misspelled) => json!("pattern"),
        Err(kind) => json!(format!("{kind:?}").to_lowercase()),
    }
}

impl Call {
    /// A call of one entry in a contract, with no prefix. `text_of` gives each value.
    pub fn of_entry(
        schema: &Value,
        entry: &Value,
        mut text_of: impl FnMut(&Field) -> String,
    ) -> Self {
        let mut given = |field: &Field| argument(field.kind(), text_of(field));

        let prefix = (schema["prefixed"] == true).then(|| argument("text", ""));
        let tag = fields(&schema["tag"]["parts"], "");
        let id = prefix
            .into_iter()
            .chain(tag.iter().map(&mut given))
            .collect();

        let mut own = fields(&entry["before"], "");
        own.extend(fields(&entry["after"], ""));
        if let Some(order) = entry["parameters"].as_array() {
            own.sort_by_key(|field| {
                order
                    .iter()
                    .position(|name| name == field.path.split('.').next().unwrap())
            });
        }

        Self {
            schema: schema["name"].as_str().unwrap().to_owned(),
            method: entry["name"].as_str().unwrap().replace('_', ""),
            id,
            arguments: own.iter().map(given).collect(),
            expected: Value::Null,
        }
    }
}

impl Field {
    fn kind(&self) -> &'static str {
        let is_small = || self.part["max"].as_str().unwrap().parse::<u32>().is_ok();

        match self.part["kind"].as_str().unwrap() {
            "integer" if is_small() => "integer",
            "integer" => "bigint",
            "word" if self.part["words"] == json!(["false", "true"]) => "bool",
            "ip" | "ipv4" | "ipv6" => "ip",
            "hex" => "hex",
            "uuid" => "uuid",
            "date" => "date",
            _ => "text",
        }
    }
}

fn fields(parts: &Value, path: &str) -> Vec<Field> {
    let mut all = Vec::new();

    for part in parts.as_array().into_iter().flatten() {
        let Some(name) = part["name"].as_str() else {
            continue;
        };

        if part["kind"] == "composite" {
            all.extend(fields(&part["parts"], &format!("{path}{name}.")));
        } else {
            all.push(Field {
                path: format!("{path}{name}"),
                part: part.clone(),
            });
        }
    }
    all
}

/// The calls have met each of these refusals, so the comparison says something of them.
#[track_caller]
pub fn assert_refusals(calls: &[Call], kinds: &[&str]) {
    for kind in kinds {
        assert!(calls.iter().any(|call| call.expected == *kind), "{kind}");
    }
}

pub fn assert_all_agree(contract: &str, calls: &[Call]) {
    for language in Language::ALL {
        let project = Project::new(language, contract);
        project.write("calls.json", &serde_json::to_string(calls).unwrap());

        let printed = project.run(match language {
            Language::Go => {
                project.write("constructors.go", &go_constructors(calls));
                include_str!("drivers/driver.go")
            }
            Language::Python => include_str!("drivers/driver.py"),
            Language::TypeScript => include_str!("drivers/driver.js"),
        });

        assert_eq!(printed.lines().count(), calls.len());
        for (line, call) in printed.lines().zip(calls) {
            let found: Value = serde_json::from_str(line).unwrap();
            assert_eq!(found, call.expected, "{language:?}: {call:?}");
        }
    }
}

/// Go cannot find a function by its name.
fn go_constructors(calls: &[Call]) -> String {
    let names: BTreeSet<_> = calls.iter().map(|call| &call.schema).collect();
    let rows: String = names
        .iter()
        .map(|name| format!("\"{name}\": New{name}Keys,\n"))
        .collect();
    format!("package main\nvar constructors = map[string]any{{\n{rows}}}\n")
}
