//! The rules that look at one entry, before and after.

use keyschema::contract::Entry;
use keyschema_core::{Piece, skeleton, values};

use super::pairing::Pair;
use super::report::{Change, Rule};
use crate::contract;

pub fn removed(old: Entry) -> Change {
    let message = format!(
        "no entry has this template any more, so stored keys are stranded; delete them first, or \
         add {} to the entry that replaces it",
        was_attribute(old)
    );
    Change::new(Rule::EntryRemoved, old, &message)
}

/// For an entry that keeps its name and has another template.
pub fn changed(old: Entry, new: Entry) -> Change {
    let tag = |entry: Entry| skeleton(entry.pieces().tag);
    let (rule, part) = if tag(old) == tag(new) {
        (Rule::TemplateChanged, "template")
    } else {
        (Rule::TagChanged, "tag")
    };

    let message = format!(
        "the {part} changed, to {}, so stored keys are stranded; add {} and migrate",
        contract::template(new),
        was_attribute(old)
    );
    Change::new(rule, old, &message)
}

pub fn renamed(pair: &Pair) -> Change {
    let template = contract::template(pair.new);
    let message = format!("is now {template}; run `keyschema migrate`");
    Change::new(Rule::Renamed, pair.old, &message)
}

/// What breaks stored keys even though the literal text is the same.
pub fn check(pair: &Pair) -> Vec<Change> {
    let changes = [
        prefix_changed(pair),
        type_changed(pair),
        // Values that change places often seem narrowed too, and one finding is enough.
        value_narrowed(pair).or_else(|| values_reordered(pair)),
    ];
    changes.into_iter().flatten().collect()
}

fn prefix_changed(pair: &Pair) -> Option<Change> {
    if !pair.changes_prefix() {
        return None;
    }

    let message = if pair.old.schema().is_prefixed() {
        "its struct lost its prefix, which strands stored keys unless that prefix is empty".into()
    } else {
        format!(
            "its struct gained a prefix, which strands stored keys unless that prefix is empty; \
             add #[was({:?}, unprefixed)] and migrate",
            pair.old.template()
        )
    };
    Some(Change::new(Rule::PrefixChanged, pair.old, &message))
}

fn type_changed(pair: &Pair) -> Option<Change> {
    let old = pair.old.redis_type()?;
    let new = pair.new.redis_type()?;
    if old == new {
        return None;
    }

    let message = format!(
        "the type changed from {old} to {new}, so commands on stored keys would fail with \
         WRONGTYPE; give the new type a new name"
    );
    Some(Change::new(Rule::TypeChanged, pair.old, &message))
}

fn value_narrowed(pair: &Pair) -> Option<Change> {
    let name = pair.narrowed_value()?;

    let message = format!(
        "the type of `{name}` was narrowed or is spelled differently, so some stored keys could \
         no longer be built or read"
    );
    Some(Change::new(Rule::ValueNarrowed, pair.old, &message))
}

fn values_reordered(pair: &Pair) -> Option<Change> {
    let old_names = value_names(&pair.old_pieces);
    let new_names = value_names(&pair.new_pieces);

    // A name that only one side has was renamed, which is harmless.
    let has_moved = |(old, new)| old != new && new_names.contains(old) && old_names.contains(new);
    if !old_names.iter().zip(&new_names).any(has_moved) {
        return None;
    }

    let message =
        "its values changed places, so stored keys would be read with each other's values";
    Some(Change::new(Rule::ValuesReordered, pair.old, message))
}

fn value_names(pieces: &[Piece<String>]) -> Vec<&str> {
    values(pieces).map(|(name, _)| name).collect()
}

/// The attribute that would keep the entry's stored keys known.
fn was_attribute(old: Entry) -> String {
    format!("#[was = {:?}]", old.template())
}
