//! Names for structs, entries and values, which no keyword and nothing generated clashes with.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToUpperCamelCase as _;

use super::entry::{Entry, TAG_FIELD};
use super::structs::Struct;
use super::words::{namespace, subject, words, words_of};
use crate::infer::column::{Column, ValueType};

const MAX_WORDS: usize = 4;

/// For a struct whose entries have no word in common.
const MIXED: &str = "keyspace";

/// The module itself uses these, or they would hide what the reader expects.
const TAKEN_TYPES: &str = "Box Default Err Iterator KeySchema Mail None Ok Option Result Segment Self Some String Token Vec";

/// Rust's keywords, and the name whose `parse_key` every struct has.
const TAKEN_NAMES: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield parse";

pub fn assign(structs: &mut [Struct]) {
    let namespace = namespace(structs.iter().flat_map(|each| &each.entries));
    let mut type_names = Unique::default();

    for each in structs {
        let subject = subject_of(each, namespace.as_deref());
        let mut name = subject.as_deref().unwrap_or(MIXED).to_upper_camel_case();
        if is_among(TAKEN_TYPES, &name) {
            name += "Entity";
        }
        each.name = type_names.claim(&name, "");

        let mut known = common_words(each);
        known.extend(
            namespace
                .iter()
                .chain(&subject)
                .flat_map(|phrase| words(phrase)),
        );

        let mut entry_names = Unique::default();
        for entry in &mut each.entries {
            let name = entry_name(entry, &known);
            entry.name = entry_names.claim(&name, "_");
            entry.value_names = value_names(entry);
        }
    }
}

/// That of most of its entries. Among equals, `user:{id}:cart` says more than `cart:{id}` does.
fn subject_of(declared: &Struct, namespace: Option<&str>) -> Option<String> {
    let mut votes = BTreeMap::<String, (usize, usize)>::new();
    for entry in &declared.entries {
        if let Some(subject) = subject(entry, namespace) {
            let (entries, word_count) = votes.entry(subject).or_default();
            *entries += 1;
            *word_count += words_of(entry).len();
        }
    }

    let (subject, (entries, _)) = votes.into_iter().max_by_key(|(_, votes)| *votes)?;
    let is_of_most = 2 * entries > declared.entries.len() && entries > 1;
    (declared.label.is_some() || is_of_most).then_some(subject)
}

/// Those that all its entries have, if it has several.
fn common_words(declared: &Struct) -> BTreeSet<String> {
    let of_each = declared
        .entries
        .iter()
        .map(|entry| BTreeSet::from_iter(words_of(entry)));
    let common = of_each
        .reduce(|a, b| &a & &b)
        .filter(|_| declared.entries.len() > 1);
    common.unwrap_or_default()
}

/// It leaves out the words that are `known` from the struct, unless it has no others.
fn entry_name(entry: &Entry, known: &BTreeSet<String>) -> String {
    let all = words_of(entry);
    let own: Vec<_> = all
        .iter()
        .filter(|word| !known.contains(*word))
        .cloned()
        .collect();

    let name = match all.last() {
        Some(last) if own.is_empty() => last.clone(),
        _ => own[..own.len().min(MAX_WORDS)].join("_"),
    };

    // Other entries' methods may have these endings.
    let is_taken = is_among(TAKEN_NAMES, &name)
        || name.ends_with("_pattern")
        || name.ends_with("_was")
        || name.ends_with("_key");
    match name.as_str() {
        "" => "entry".to_owned(),
        _ if is_taken => name + "_entry",
        _ => name,
    }
}

fn value_names(entry: &Entry) -> Vec<String> {
    let outline = &entry.outline;
    let tag = outline.tag_column();

    let mut names = Unique::default();
    if tag.is_some() {
        names.claim(TAG_FIELD, "_");
    }

    let name = |(position, column)| {
        if Some(position) == tag {
            return TAG_FIELD.to_owned();
        }
        let label = words(&outline.literals[position]).pop();
        names.claim(&value_name(column, label), "_")
    };
    outline.columns.iter().enumerate().map(name).collect()
}

fn value_name(column: &Column, label: Option<String>) -> String {
    let by_type = match column.ty {
        ValueType::Date => "day",
        _ if column.is_time => "time",
        _ if column.is_mail => "mail",
        ValueType::Ip => "address",
        ValueType::Hex(_) => "digest",
        ValueType::Spelled(_) | ValueType::Text => "name",
        ValueType::Unsigned | ValueType::Signed if label.is_none() => "number",
        _ => "id",
    };

    match label {
        Some(label) if matches!(by_type, "id" | "name") && label != by_type => {
            format!("{label}_{by_type}")
        }
        _ => by_type.to_owned(),
    }
}

fn is_among(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|each| each == name)
}

/// Names that differ even without case and underscores, as the variants made of them must.
#[derive(Default)]
struct Unique(BTreeSet<String>);

impl Unique {
    fn claim(&mut self, wish: &str, separator: &str) -> String {
        let mut name = wish.to_owned();
        let mut number = 1;

        while !self.0.insert(name.replace('_', "").to_lowercase()) {
            number += 1;
            name = format!("{wish}{separator}{number}");
        }
        name
    }
}
