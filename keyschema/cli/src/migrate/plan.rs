//! Whether a stored key is surely ours to move, and where to.

use std::cmp::Reverse;

use keyschema::Contract;
use keyschema_core::bytes::without_prefix;
use keyschema_core::{MAX_VALUES, Piece, Shape, read_values, split};

use super::fate::Fate;
use super::origin::{Origin, Origins, Values};

pub struct Planner<'a> {
    pub contract: &'a Contract,
    pub origins: &'a Origins,
    pub is_loose: bool,
}

pub struct Plan<'a> {
    pub origin: &'a Origin,
    /// The new name, or why the key must be left.
    pub new: Result<String, Fate>,
    values: Values,
}

/// The characters on both sides of a value, where it has literal text there.
#[derive(Clone, Copy, Default, PartialEq)]
struct Neighbours {
    before: Option<char>,
    after: Option<char>,
}

impl<'a> Planner<'a> {
    /// Gives `None` for a key that is in use or retired, or that fits no earlier name.
    pub fn plan(&self, old: &str) -> Option<Plan<'a>> {
        let mut plans = Vec::new();
        for origin in self.origins.candidates(old) {
            if let Some(texts) = origin.read(old) {
                plans.push(self.plan_from(origin, &texts));
            }
        }
        if plans.is_empty() || self.contract.owner(old).is_some() || self.is_retired(old) {
            return None;
        }

        // A name that is not declared counts only where no declared one fits.
        if plans.iter().all(|plan| plan.origin.doubt.is_some()) {
            return plans.into_iter().next();
        }
        plans.retain(|plan| plan.origin.doubt.is_none());
        plans.sort_by_key(|plan| Reverse(plan.origin.exactness()));

        let mut best = plans.remove(0);
        if plans.iter().any(|other| self.contests(other, &best)) {
            best.new = Err(Fate::Ambiguous);
        }
        Some(best)
    }

    /// The names under which the same key would win against this plan's.
    pub fn rival_names(&self, plan: &Plan<'_>, old: &str) -> Vec<String> {
        let origins = self.origins.before(plan.origin);
        let names = origins.filter_map(|origin| origin.name(&plan.values));

        // One of those names may be in use now, by another entry.
        names
            .filter(|name| name != old && self.plan(name).is_some())
            .collect()
    }

    fn is_retired(&self, key: &str) -> bool {
        self.contract.schemas().iter().any(|schema| {
            let Some(key) = without_prefix(key, schema.prefix().as_str()) else {
                return false;
            };
            let mut retired = schema.layout().retired.iter();
            retired.any(|name| read_values(name.after, key).is_some())
        })
    }

    fn plan_from(&self, origin: &'a Origin, texts: &[&str]) -> Plan<'a> {
        let values = origin.values(texts);

        let new = if let Some(doubt) = origin.doubt {
            Err(doubt)
        } else if !self.is_loose && holds_separator(origin.pieces, texts, Neighbours::default()) {
            Err(Fate::HoldsSeparator)
        } else {
            let named: Vec<_> = values
                .iter()
                .map(|(name, text)| (*name, text.as_str()))
                .collect();
            let key = origin.entry.build(&named);
            key.map(String::from).map_err(|_| Fate::Unbuildable)
        };

        Plan {
            origin,
            new,
            values,
        }
    }

    /// Whether `other` has a claim to the key that keeps it from going where `best` says.
    fn contests(&self, other: &Plan<'_>, best: &Plan<'_>) -> bool {
        let agrees = other.origin.entry == best.origin.entry && other.new == best.new;
        let yields = self.is_loose && other.origin.exactness() < best.origin.exactness();
        !agrees && !yields
    }
}

/// Whether some text runs over what may be the end of another service's key. `outer` is what stands
/// around all of `pieces`.
fn holds_separator(pieces: &[Piece], texts: &[&str], outer: Neighbours) -> bool {
    let mut texts = texts.iter();

    for (index, piece) in pieces.iter().enumerate() {
        let Piece::Value(_, shape) = piece else {
            continue;
        };
        let text = texts.next().copied().unwrap_or_default();
        let neighbours = Neighbours::of(pieces, index, outer);

        let runs_over = match shape {
            Shape::Text => neighbours.are_in(text),
            // Its entry says that it may hold separators.
            Shape::Pattern(_) | Shape::Verbatim { .. } => neighbours == Neighbours::default(),
            Shape::Composite(fields) => match split::<MAX_VALUES>(shape, text) {
                Some(texts) => holds_separator(fields, &texts, neighbours),
                None => true,
            },
            _ => false,
        };
        if runs_over {
            return true;
        }
    }
    false
}

impl Neighbours {
    fn of(pieces: &[Piece], index: usize, outer: Self) -> Self {
        // No value holds a brace, so the character past one is the one that tells.
        let characters = |index: usize| {
            let text = pieces.get(index)?.literal()?;
            Some(
                text.chars()
                    .filter(|character| !matches!(character, '{' | '}')),
            )
        };

        Self {
            before: match index.checked_sub(1).and_then(characters) {
                Some(mut characters) => characters.next_back(),
                None => outer.before,
            },
            after: match characters(index + 1) {
                Some(mut characters) => characters.next(),
                None => outer.after,
            },
        }
    }

    /// With nothing around it, text could be any key at all, so that counts too.
    fn are_in(self, text: &str) -> bool {
        let mut neighbours = [self.before, self.after].into_iter().flatten();
        self == Self::default() || neighbours.any(|c| !c.is_alphanumeric() && text.contains(c))
    }
}
