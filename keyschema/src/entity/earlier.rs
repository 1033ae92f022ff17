//! Where one entity's keys with earlier names can be, and which stored keys those are.

use keyschema_core::bytes::without_prefix;
use keyschema_core::{Entry, Piece, Shape, read_values, values};

use super::scope::{Scope, is_stored};
use crate::hash_tag::hash_tag;
use crate::part::Escaped;

/// One `#[was]`, with the values that the entity has for it.
pub(super) struct EarlierName<'s> {
    scope: &'s Scope,
    declared: &'static Entry,
    /// For each of its values. A parameter has none.
    known: Vec<Option<String>>,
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

impl<'s> EarlierName<'s> {
    pub(super) fn all(scope: &'s Scope) -> Vec<Self> {
        let mut all = Vec::new();
        for (index, entry) in scope.layout.entries.iter().enumerate() {
            for declared in entry.was.iter().filter(|old| is_stored(old)) {
                let known = |(name, shape): (_, &&Shape)| known_value(scope, index, name, shape);
                let known = values(declared.after).map(known).collect();
                all.push(Self {
                    scope,
                    declared,
                    known,
                });
            }
        }
        all
    }

    pub(super) fn place(&self) -> Place {
        let [name, other] = ["0", "1"].map(|parameter| self.fill(parameter));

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
        let name = self.fill("\0");
        let longest = name.split('\0').max_by_key(|stretch| stretch.len());
        longest.unwrap_or_default().to_owned()
    }

    /// What it says of `key`, if that fits.
    fn claim(&self, key: &str) -> Option<Claim> {
        let unprefixed = without_prefix(key, self.prefix())?;
        if self.scope.layout.retires(unprefixed, self.declared.after) {
            return None;
        }

        // As `_was()` gives it, even if it would be read with other values.
        if matches!(self.place(), Place::Exactly(name) if name == key) {
            return Some(Claim::Ours);
        }

        let texts = read_values(self.declared.after, unprefixed)?;
        let mut known = self.known.iter().zip(texts);
        let reads_as_ours = known.all(|(ours, text)| ours.as_ref().is_none_or(|ours| ours == text));

        Some(if self.could_be_cut_elsewhere(key, &texts) {
            Claim::Unsure
        } else if reads_as_ours {
            Claim::Ours
        } else {
            Claim::Others
        })
    }

    /// With text for its ID, `u:<id>:<name>` gives `u:a:b:c` both to `a` and to `a:b`.
    fn could_be_cut_elsewhere(&self, key: &str, texts: &[&str]) -> bool {
        let is_elastic = |shape: &Shape| shape.has_text() && shape.fixed_len().is_none();
        let mut separators = Vec::new();
        let mut has_text_parameter = false;
        let mut elastic_texts = Vec::new();

        let pieces = self.declared.after;
        let mut position = 0;
        for (index, piece) in pieces.iter().enumerate() {
            let Piece::Value(_, shape) = piece else {
                continue;
            };
            if is_elastic(shape) {
                elastic_texts.push(texts[position]);
                match self.known[position] {
                    Some(_) => separators.extend(neighbours(pieces, index)),
                    None => has_text_parameter = true,
                }
            }
            position += 1;
        }

        let holds_separator = elastic_texts
            .iter()
            .any(|text| text.contains(&separators[..]));
        has_text_parameter && holds_separator && self.has_stretches_of(key)
    }

    /// Whether `key` is this name with any text for each parameter.
    fn has_stretches_of(&self, key: &str) -> bool {
        let name = self.fill("\0");
        let mut stretches = name.split('\0');

        let rest = stretches.next().and_then(|first| key.strip_prefix(first));
        let rest =
            rest.and_then(|rest| rest.strip_suffix(stretches.next_back().unwrap_or_default()));
        let skip = |rest: &'_ str, stretch: &str| rest.find(stretch).map(|at| at + stretch.len());
        rest.and_then(|rest| {
            stretches.try_fold(0, |at, stretch| Some(at + skip(&rest[at..], stretch)?))
        })
        .is_some()
    }

    fn fill(&self, parameter: &str) -> String {
        let mut name = self.prefix().to_owned();
        let mut known = self.known.iter();

        for piece in self.declared.after {
            name += match piece {
                Piece::Literal(text) => text,
                _ => known.next().and_then(Option::as_deref).unwrap_or(parameter),
            };
        }
        name
    }

    fn prefix(&self) -> &str {
        self.declared.prefix(&self.scope.prefix)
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

/// How an earlier name spells the tag's value or a field. `shape` is what it has there.
fn known_value(scope: &Scope, entry: usize, name: &str, shape: &Shape) -> Option<String> {
    let layout = scope.layout;
    let is_id = values(layout.tag).any(|(id, _)| id == name);
    let text = if is_id {
        scope.id()
    } else {
        scope.field(entry, name)?
    };

    let entry = &layout.entries[entry];
    let mut current = [layout.tag, entry.before, entry.after]
        .into_iter()
        .flat_map(values);
    let has_become_escaped =
        *shape == Shape::Text && current.any(|value| value == (name, &&Shape::Escaped));

    match Escaped::decode(text).filter(|_| has_become_escaped) {
        Some(escaped) => Some(escaped.unescaped().to_owned()),
        None => Some(text.to_owned()),
    }
}

/// The characters on both sides of a value. None is a brace, which no text holds.
fn neighbours(pieces: &[Piece], index: usize) -> impl Iterator<Item = char> {
    let before = index
        .checked_sub(1)
        .and_then(|before| pieces[before].literal()?.chars().next_back());
    let after = pieces
        .get(index + 1)
        .and_then(|after| after.literal()?.chars().next());
    before
        .into_iter()
        .chain(after)
        .filter(|character| !matches!(character, '{' | '}'))
}
