//! Where one entity's keys with earlier names can be, and which stored keys those are.
//!
//! Older code refused nothing, so it may have given one key to two entities: `u:<id>:<name>` gives
//! `u:a:b:c` both to `a` and to `a:b`. So every way to cut a key is tried, and not just the one that
//! `parse_key` would take.

use std::collections::BTreeSet;

use keyschema_core::bytes::without_prefix;
use keyschema_core::{Entry, Piece, Shape, values};

use super::scope::{Scope, is_stored};
use crate::hash_tag::hash_tag;
use crate::part::Escaped;

/// A key with more ways than this to cut out one value is taken to have several readings.
const MAX_CUTS: usize = 10_000;

/// One `#[was]`, with the values that the entity has for it.
pub(super) struct EarlierName<'s> {
    scope: &'s Scope,
    declared: &'static Entry,
    values: Vec<Value>,
}

struct Value {
    shape: &'static Shape,
    /// How the entity spells it there. A parameter has no one spelling.
    ours: Option<String>,
    /// It has become `Escaped`, so it may have held any text, even braces.
    is_any_text: bool,
}

pub(super) enum Place {
    Exactly(String),
    /// That of this name.
    InSlot(String),
    Anywhere,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Ours,
    Others,
    /// The key could be this entity's or another's.
    Unsure,
}

/// A way to read the start of a key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cut {
    end: usize,
    is_ours: bool,
}

impl<'s> EarlierName<'s> {
    pub(super) fn all(scope: &'s Scope) -> Vec<Self> {
        let mut all = Vec::new();
        for (index, entry) in scope.layout.entries.iter().enumerate() {
            for declared in entry.was.iter().filter(|old| is_stored(old)) {
                let value =
                    |(name, shape): (_, &&'static Shape)| Value::new(scope, index, name, shape);
                all.push(Self {
                    scope,
                    declared,
                    values: values(declared.after).map(value).collect(),
                });
            }
        }
        all
    }

    pub(super) fn place(&self) -> Place {
        // Braces in a parameter would take the place of any tag after it.
        let name = self.fill(|value| if value.may_hold_braces() { "{0}" } else { "0" });
        let other = self.fill(|value| if value.may_hold_braces() { "{1}" } else { "1" });

        if name == other {
            Place::Exactly(name)
        } else if hash_tag(&name).is_some() && hash_tag(&name) == hash_tag(&other) {
            Place::InSlot(name)
        } else {
            Place::Anywhere
        }
    }

    /// Its longest stretch without a parameter, which all its keys hold.
    pub(super) fn fixed_text(&self) -> String {
        let name = self.fill(|_| "\0");
        let longest = name.split('\0').max_by_key(|stretch| stretch.len());
        longest.unwrap_or_default().to_owned()
    }

    /// What it says of `key`, if that fits.
    fn claim(&self, key: &str) -> Option<Claim> {
        let key = without_prefix(key, self.prefix())?;
        if self.scope.layout.retires(key, self.declared.after) {
            return None;
        }

        let Some(cuts) = self.cuts(key) else {
            return Some(Claim::Unsure);
        };
        let reads = |is_ours| {
            cuts.contains(&Cut {
                end: key.len(),
                is_ours,
            })
        };

        match (reads(true), reads(false)) {
            (true, false) if !self.may_start_with_a_prefix(key) => Some(Claim::Ours),
            (true, _) => Some(Claim::Unsure),
            (false, true) => Some(Claim::Others),
            (false, false) => None,
        }
    }

    /// Where the name can end in `key`. It is `None` if there are too many ways to try.
    fn cuts(&self, key: &str) -> Option<BTreeSet<Cut>> {
        let pieces = self.declared.after;
        let mut values = self.values.iter();
        let mut cuts = BTreeSet::from([Cut {
            end: 0,
            is_ours: true,
        }]);

        for (index, piece) in pieces.iter().enumerate() {
            if let Piece::Literal(text) = piece {
                cuts.retain(|cut| key[cut.end..].starts_with(text));
                cuts = cuts
                    .iter()
                    .map(|cut| Cut {
                        end: cut.end + text.len(),
                        ..*cut
                    })
                    .collect();
                continue;
            }

            let ends = match pieces.get(index + 1).and_then(Piece::literal) {
                Some(next) => places_of(next, key),
                None => vec![key.len()],
            };
            if cuts.len() * ends.len() > MAX_CUTS {
                return None;
            }
            cuts = values.next()?.cuts(key, &cuts, &ends);
        }
        Some(cuts)
    }

    /// Without the prefix, `<kind>:{id}` would take another environment's `us:likes:{1}` too.
    fn may_start_with_a_prefix(&self, key: &str) -> bool {
        let is_after_separator = |(at, character): (usize, char)| {
            (!character.is_alphanumeric()).then(|| &key[at + character.len_utf8()..])
        };
        let mut rests = key.char_indices().filter_map(is_after_separator);

        let starts_with_parameter =
            matches!(self.declared.after, [Piece::Value(..), ..]) && self.values[0].ours.is_none();
        self.declared.is_unprefixed
            && starts_with_parameter
            && rests.any(|rest| self.scope.layout.read(rest).is_some())
    }

    fn fill(&self, parameter: fn(&Value) -> &str) -> String {
        let mut name = self.prefix().to_owned();
        let mut values = self.values.iter();

        for piece in self.declared.after {
            match piece {
                Piece::Literal(text) => name += text,
                _ => name.extend(
                    values
                        .next()
                        .map(|value| value.ours.as_deref().unwrap_or(parameter(value))),
                ),
            }
        }
        name
    }

    fn prefix(&self) -> &str {
        self.declared.prefix(&self.scope.prefix)
    }
}

impl Value {
    /// `shape` is what it has in an earlier name of this entry.
    fn new(scope: &Scope, entry: usize, name: &str, shape: &'static Shape) -> Self {
        let layout = scope.layout;
        let is_id = values(layout.tag).any(|(id, _)| id == name);
        let spelled = if is_id {
            Some(scope.id())
        } else {
            scope.field(entry, name)
        };

        let entry = &layout.entries[entry];
        let mut current = [layout.tag, entry.before, entry.after]
            .into_iter()
            .flat_map(values);
        let is_any_text =
            *shape == Shape::Text && current.any(|value| value == (name, &&Shape::Escaped));

        let ours = spelled.map(|text| match Escaped::decode(text) {
            Some(escaped) if is_any_text => escaped.unescaped().to_owned(),
            _ => text.to_owned(),
        });
        Self {
            shape,
            ours,
            is_any_text,
        }
    }

    /// The ways to read it from the end of one of `before` to one of `ends`.
    fn cuts(&self, key: &str, before: &BTreeSet<Cut>, ends: &[usize]) -> BTreeSet<Cut> {
        let mut cuts = BTreeSet::new();

        for start in before {
            for &end in ends.iter().filter(|&&end| end >= start.end) {
                let text = &key[start.end..end];
                if self.spells(text) {
                    let is_ours =
                        start.is_ours && self.ours.as_ref().is_none_or(|ours| ours == text);
                    cuts.insert(Cut { end, is_ours });
                }
            }
        }
        cuts
    }

    fn spells(&self, text: &str) -> bool {
        (self.is_any_text && !text.is_empty()) || self.shape.spells(text)
    }

    fn may_hold_braces(&self) -> bool {
        self.spells("{")
    }
}

/// Of the earlier names that fit `key`, the most exact decide. It gives one of them, for its type.
pub(super) fn claim(names: &[EarlierName<'_>], key: &str) -> Option<(Claim, &'static Entry)> {
    let scope = names.first()?.scope;
    let is_in_use = without_prefix(key, &scope.prefix).and_then(|key| scope.layout.read(key));
    if is_in_use.is_some() {
        return None;
    }

    let claim_of = |name: &EarlierName<'_>| Some((name.claim(key)?, name.declared));
    let mut claims: Vec<_> = names.iter().filter_map(claim_of).collect();
    let highest = claims.iter().map(|(_, entry)| entry.rank()).max()?;
    claims.retain(|(_, entry)| entry.rank() == highest);

    let (first, entry) = claims[0];
    let is_agreed = claims.iter().all(|(claim, _)| *claim == first);
    Some((if is_agreed { first } else { Claim::Unsure }, entry))
}

/// Where `literal` starts in `key`, even where two of them overlap.
fn places_of(literal: &str, key: &str) -> Vec<usize> {
    let starts = key.char_indices().map(|(at, _)| at);
    starts
        .filter(|&at| key[at..].starts_with(literal))
        .collect()
}
