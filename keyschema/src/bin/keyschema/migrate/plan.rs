//! Whether a stored key is surely ours to move, and where to.

use keyschema::__private::{MAX_VALUES, Piece, Shape, split};

use super::tally::Fate;
use crate::schema::{Miss, NearMiss, Schemas, flat_pieces};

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
pub fn plan<'a>(schemas: &'a Schemas, old: &'a str, is_loose: bool) -> Option<Plan<'a>> {
    let is_stored = |near: &NearMiss| {
        near.miss == Miss::EarlierName
            && schemas.key(near.id).redis_type.as_deref() != Some("channel")
    };
    let mut plans = schemas
        .near_misses(old, is_stored)
        .filter_map(|(from, values)| {
            let named: Vec<_> = crate::schema::names(from.template.after)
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
                    let new = new_name(schemas, from, value).ok_or(Fate::Unbuildable);
                    let is_sure =
                        is_loose || !holds_separator(from.template.after, &values, [None; 2]);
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
    let first = plans
        .next()
        .filter(|_| schemas.owner(old.as_bytes()).is_none())?;
    let is_contested = plans.any(|other| other.from.id != first.from.id || other.new != first.new);
    Some(if is_contested {
        Plan {
            new: Err(Fate::Ambiguous),
            ..first
        }
    } else {
        first
    })
}

/// The current name, unless the accessor would refuse these values.
fn new_name<'v>(
    schemas: &Schemas,
    from: &NearMiss,
    value: impl Fn(&str) -> &'v str,
) -> Option<String> {
    let mut new = schemas.prefixes[from.id.schema].to_owned();
    for piece in flat_pieces(&schemas.layouts[from.id.schema], schemas.entry(from.id)) {
        new += match piece {
            Piece::Literal(text) => text,
            Piece::Value(name, _) => value(name),
            Piece::Repeat => "",
        };
    }
    let reads_back = schemas
        .values(from.id, new.as_bytes())?
        .iter()
        .all(|(name, text)| value(name) == *text);
    reads_back.then_some(new)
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
