//! Counts the requests that a cluster would not run as they are, by command and by kinds of keys.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::finding::Finding;
use super::hazard::Hazard;
use crate::contract;
use crate::mask::{Mask, Sample, show};
use crate::output::shown;
use crate::reason::{Reason, expected_tag, hashed_part};
use crate::rules::{Class, Rules};
use crate::unknown::{Renaming, Shape, shape_of};

/// With this many groups, those that differ in a value are merged, and rare ones are set aside.
const CAPACITY: usize = 4_000;
const MAX_REPORTED: usize = 50;

/// Of the different kinds of keys in one request.
const MAX_KEPT_KINDS: usize = 24;
const MAX_SHOWN_KINDS: usize = 4;

#[derive(Default)]
pub struct CrossSlot {
    pub requests: u64,
    groups: HashMap<Group, Counted>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Group {
    hazard: Hazard,
    command: String,
    kinds: BTreeSet<KeyKind>,
    /// The kind that does not go with the others, and why. It is no one kind if none has a tag.
    odd: Option<(Option<KeyKind>, Reason)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum KeyKind {
    Template(String),
    Shape(Shape),
}

#[derive(Default)]
struct Counted {
    requests: u64,
    /// Two keys that differ.
    example: [Sample; 2],
}

impl CrossSlot {
    pub fn add(&mut self, hazard: Hazard, command: String, keys: &[&[u8]], rules: &Rules<'_>) {
        self.requests += 1;
        if self.groups.len() >= CAPACITY {
            let commonest = self.take_commonest(CAPACITY / 4, &rules.mask);
            self.groups.extend(commonest);
        }

        let expected = expected_tag(keys);
        let mut kinds = BTreeSet::new();
        let mut odd = None;

        for &key in keys {
            let kind = KeyKind::of(key, rules);

            // The least, so that the order of the keys makes no new group.
            let found = Reason::of(key, expected).map(|reason| (kind.clone(), reason, key));
            odd = odd.into_iter().chain(found).min();

            kinds.insert(kind);
            if kinds.len() > MAX_KEPT_KINDS {
                kinds.pop_last();
            }
        }

        // A script with no KEYS is a hazard even if it uses only one key.
        let first = odd.as_ref().map_or(keys[0], |(_, _, key)| key);
        let second = keys
            .iter()
            .find(|key| hashed_part(key) != hashed_part(first));
        let odd = odd.filter(|_| second.is_some()).map(|(kind, reason, _)| {
            let is_to_blame = expected.is_some() || reason != Reason::NoTag;
            (is_to_blame.then_some(kind), reason)
        });

        let first_count = || Counted {
            requests: 0,
            example: [
                rules.mask.sample(first),
                second.and_then(|key| rules.mask.sample(key)),
            ],
        };
        let group = Group {
            hazard,
            command,
            kinds,
            odd,
        };
        self.groups
            .entry(group)
            .or_insert_with(first_count)
            .requests += 1;
    }

    /// The commonest groups, and then one finding for all the rest.
    pub fn into_findings(mut self, mask: &Mask) -> Vec<Finding> {
        let groups = self.take_commonest(MAX_REPORTED, mask);
        let mut findings: Vec<_> = groups
            .iter()
            .map(|(group, counted)| group.finding(counted))
            .collect();

        let reported: u64 = findings.iter().map(|finding| finding.requests).sum();
        if reported < self.requests {
            findings.push(Finding {
                kind: "other_cross_slot",
                requests: self.requests - reported,
                subject: "other requests".to_owned(),
                message: "these use several slots too".to_owned(),
                cure: "Fix those above, or leave them out with --ignore, to see these.",
                ..Finding::default()
            });
        }
        findings
    }

    /// Takes all groups out, and forgets those that it does not return.
    fn take_commonest(&mut self, limit: usize, mask: &Mask) -> Vec<(Group, Counted)> {
        let shapes = self.groups.iter().flat_map(|(group, counted)| {
            let shapes = group.kinds.iter().filter_map(KeyKind::shape);
            shapes.map(|shape| (shape, counted.requests))
        });
        let renaming = Renaming::new(shapes, mask);

        let mut merged = HashMap::<Group, Counted>::default();
        for (group, counted) in self.groups.drain() {
            merged
                .entry(group.renamed(&renaming))
                .or_default()
                .absorb(counted);
        }

        let mut groups = Vec::from_iter(merged);
        groups.sort_by(|(a, of_a), (b, of_b)| {
            (Reverse(of_a.requests), a).cmp(&(Reverse(of_b.requests), b))
        });
        groups.truncate(limit);
        groups
    }
}

impl Group {
    fn renamed(self, renaming: &Renaming) -> Self {
        let rename = |kind| match kind {
            KeyKind::Shape(shape) => KeyKind::Shape(renaming.apply(shape)),
            template => template,
        };

        Self {
            kinds: self.kinds.into_iter().map(rename).collect(),
            odd: self.odd.map(|(kind, reason)| (kind.map(rename), reason)),
            ..self
        }
    }

    fn finding(&self, counted: &Counted) -> Finding {
        let keys: Vec<String> = self.kinds.iter().map(KeyKind::name).collect();
        let mut subject = format!(
            "{}  {}",
            self.command,
            keys[..keys.len().min(MAX_SHOWN_KINDS)].join("  ")
        );
        if keys.len() > MAX_SHOWN_KINDS {
            subject += &format!("  and {} more", keys.len() - MAX_SHOWN_KINDS);
        }

        let examples: Vec<String> = counted.example.iter().filter_map(show).collect();
        let why = |(kind, reason): &(Option<KeyKind>, Reason)| match kind {
            Some(kind) => format!("{}: {}", kind.name(), reason.in_words()),
            None => "no key has a tag, so each is hashed whole".to_owned(),
        };

        Finding {
            kind: self.hazard.name(),
            requests: counted.requests,
            subject,
            message: self.hazard.outcome().to_owned(),
            cure: self.hazard.cure(),
            example: (!examples.is_empty()).then(|| examples.join(" with ")),
            command: Some(self.command.clone()),
            keys,
            reason: self.odd.as_ref().map(|(_, reason)| *reason),
            explanation: self.odd.as_ref().map(why),
        }
    }
}

impl KeyKind {
    fn of(key: &[u8], rules: &Rules<'_>) -> Self {
        if let Class::Known(entry) = rules.classify(key) {
            Self::Template(contract::template(entry))
        } else if let Some(near) = rules.near_misses.likeliest(key) {
            Self::Template(near.template())
        } else {
            Self::Shape(shape_of(key, &rules.mask))
        }
    }

    fn shape(&self) -> Option<&Shape> {
        match self {
            Self::Shape(shape) => Some(shape),
            Self::Template(_) => None,
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Template(template) => template.clone(),
            Self::Shape(shape) => shown(shape),
        }
    }
}

impl Counted {
    fn absorb(&mut self, other: Self) {
        // The least, so that a report does not depend on the order of a hash table.
        if self.requests == 0 || other.example < self.example {
            self.example = other.example;
        }
        self.requests += other.requests;
    }
}
