//! Finds new entries that would claim the stored keys of another, as `q:meta` does beside `q:<job>`.

use std::ptr;

use keyschema::Contract;
use keyschema::contract::{Entry, Schema};
use keyschema_core::Overlap;

use super::pairing::Pair;
use super::report::{Change, Rule};
use super::rules::is_channel;
use crate::contract;

/// All `pairs` are of one old entry.
pub fn find(pairs: &[Pair], old: &Contract, new: &Contract) -> Vec<Change> {
    let mut changes = Vec::new();
    let Some(pair) = pairs.first() else {
        return changes;
    };

    for &rival in new.entries() {
        // Channels and keys have separate names, so one never takes the other's.
        let is_successor = pairs.iter().any(|pair| pair.new == rival);
        if is_successor || is_channel(rival) != is_channel(pair.old) {
            continue;
        }
        let Overlap::Found(key) = pair.old.pieces().overlap(rival.pieces()) else {
            continue;
        };

        let key = key.as_str();
        if is_sole_owner(pair.old, key, old) && takes(rival, key, pair.new) {
            let message = format!(
                "{}, takes over stored keys such as {key}; give it a word that these cannot have",
                contract::name_and_template(rival)
            );
            changes.push(Change::new(Rule::KeysTakenOver, pair.old, &message));
        }
    }

    changes
}

/// Whether the key is the entry's, and no other struct of the contract has a claim to it.
fn is_sole_owner(entry: Entry, key: &str, contract: &Contract) -> bool {
    let is_other = |schema: &&Schema| !ptr::eq(*schema, entry.schema());
    let mut others = contract.schemas().iter().filter(is_other);

    let is_shared = others.any(|schema| owner(schema, key).is_some());
    !is_shared && owner(entry.schema(), key).is_some_and(|owner| ptr::eq(owner, entry.declared()))
}

/// Whether `rival` keeps `entry` from having a key that fits both.
fn takes(rival: Entry, key: &str, entry: Entry) -> bool {
    match owner(rival.schema(), key) {
        Some(owner) => ptr::eq(owner, rival.declared()),
        // A tie within one struct leaves the key to neither.
        None => ptr::eq(rival.schema(), entry.schema()),
    }
}

/// The owner among the entries of one struct. The contract would name only the first of several.
fn owner(schema: &Schema, key: &str) -> Option<&'static keyschema_core::Entry> {
    let layout = schema.layout();
    Some(&layout.entries[layout.owner(key)?])
}
