//! Whether a stored key is surely ours to move, and where to.

use keyschema::{Contract, RedisType};
use keyschema_core::{MAX_VALUES, Piece, Shape, split};

use super::tally::Fate;
use crate::near_miss::{Mistake, NearMiss, NearMisses};

pub struct Plan<'a> {
    pub old: &'a str,
    pub from: &'a NearMiss,
    /// The new name, or why the key must be left. It is empty if a journal has it.
    pub new: Result<String, Fate>,
}

impl Plan<'_> {
    pub fn has_begun(&self) -> bool {
        self.new.as_ref().is_ok_and(String::is_empty)
    }
}

/// Nothing for a key that is in use, or has no earlier name's shape.
pub fn plan<'a>(
    contract: &Contract,
    near_misses: &'a NearMisses,
    old: &'a str,
    is_loose: bool,
) -> Option<Plan<'a>> {
    let is_stored = |near: &&NearMiss| {
        near.mistake == Mistake::EarlierName && near.entry.redis_type() != Some(RedisType::Channel)
    };
    let mut plans = near_misses
        .candidates(old)
        .filter(is_stored)
        .filter_map(|from| {
            let values = from.read(old)?;
            let named: Vec<_> = keyschema_core::values(from.pieces)
                .map(|(name, _)| name)
                .zip(values)
                .collect();
            let value = |name: &str| {
                named
                    .iter()
                    .find(|(known, _)| *known == name)
                    .map_or("", |(_, value)| *value)
            };
            // A repeat of the tag must be equal.
            named
                .iter()
                .all(|(name, text)| value(name) == *text)
                .then(|| {
                    let new = from
                        .entry
                        .build(&named)
                        .map(|key| key.as_str().to_owned())
                        .map_err(|_| Fate::Unbuildable);
                    let is_sure = is_loose || !holds_separator(from.pieces, &values, [None; 2]);
                    Plan {
                        old,
                        from,
                        new: if is_sure {
                            new
                        } else {
                            Err(Fate::HoldsSeparator)
                        },
                    }
                })
        });
    let first = plans.next().filter(|_| contract.owner(old).is_none())?;
    let is_contested =
        plans.any(|other| other.from.entry != first.from.entry || other.new != first.new);
    Some(if is_contested {
        Plan {
            new: Err(Fate::Ambiguous),
            ..first
        }
    } else {
        first
    })
}

/// Whether some text runs over what may be the end of another service's key. `outer` is the
/// separators around all of `pieces`.
fn holds_separator(pieces: &[Piece], values: &[&str], outer: [Option<char>; 2]) -> bool {
    let literal = |index: usize| {
        if let Some(Piece::Literal(text)) = pieces.get(index) {
            Some(text.chars().filter(|c| !"{}".contains(*c)))
        } else {
            None
        }
    };
    let shapes = pieces.iter().enumerate().filter_map(|(index, piece)| {
        if let Piece::Value(_, shape) = piece {
            Some((index, shape))
        } else {
            None
        }
    });
    shapes.zip(values).any(|((index, shape), value)| {
        let before = literal(index.wrapping_sub(1)).map_or(outer[0], |mut text| text.next_back());
        let around = [
            before,
            literal(index + 1).map_or(outer[1], |mut text| text.next()),
        ];
        match shape {
            // With nothing around it, text could be any key at all.
            Shape::Text => {
                around == [None; 2]
                    || around
                        .into_iter()
                        .flatten()
                        .any(|c| !c.is_alphanumeric() && value.contains(c))
            }
            Shape::Composite(fields) => split::<MAX_VALUES>(shape, value)
                .is_none_or(|values| holds_separator(fields, &values, around)),
            _ => false,
        }
    })
}
