//! From kinds of keys, and the requests that use them together, to structs with names.

mod entry;
mod layouts;
mod names;
mod structs;
mod tags;
mod words;

use std::collections::BTreeSet;

pub use self::entry::Entry;
pub use self::layouts::catalog;
pub use self::structs::Struct;
use self::tags::{ReadSample, Tags};
use super::learn::Learner;
use super::together::Sample;

pub struct Draft {
    pub structs: Vec<Struct>,
    /// The commonest first.
    pub choices: Vec<Choice>,
}

/// Requests that no tag can bring into one slot.
pub struct Choice {
    pub commands: Vec<String>,
    pub requests: u64,
    /// As they are in the draft.
    pub templates: BTreeSet<String>,
}

impl Draft {
    pub fn new(learner: &Learner, samples: &[Sample]) -> Self {
        let requests: Vec<_> = samples
            .iter()
            .map(|sample| ReadSample::new(sample, learner))
            .collect();
        let mut entries: Vec<_> = learner.kinds.iter().enumerate().map(Entry::new).collect();

        let tags = Tags::choose(&entries, &requests);
        tags.apply(&mut entries);

        let mut structs = structs::group(entries);
        names::assign(&mut structs);

        let template = |kind: usize| {
            let mut entries = structs.iter().flat_map(|each| &each.entries);
            entries
                .find(|entry| entry.kinds.contains(&kind))
                .map(Entry::template)
        };
        let choices = tags.unsolved(&requests).into_iter().map(|unsolved| Choice {
            commands: Vec::from_iter(unsolved.commands),
            requests: unsolved.requests,
            templates: unsolved.kinds.into_iter().filter_map(template).collect(),
        });

        Self {
            choices: choices.collect(),
            structs,
        }
    }
}
