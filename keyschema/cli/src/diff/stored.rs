//! Whether the values that a typed key has stored can still be read.

use keyschema::RedisType;
use keyschema::contract::ValueType;
use keyschema_core::{Shape, values};

use super::pairing::Pair;
use super::report::{Change, Rule};
use super::rules::is_channel;

pub fn value_type_changed(pair: &Pair) -> Option<Change> {
    // The first type is that of the fields or the members, which are looked up by their bytes.
    let has_members = matches!(
        pair.old.redis_type(),
        Some(RedisType::Hash | RedisType::Set | RedisType::Zset)
    );
    let breaks = |(position, (old, new)): &(usize, (&ValueType, &ValueType))| {
        let is_looked_up = has_members && *position == 0;
        !reads(new, old) || (is_looked_up && !writes_alike(new, old))
    };
    let (_, (old, new)) = both(pair).enumerate().find(breaks)?;

    let harm = if is_channel(pair.old) {
        "new subscribers could not read what old publishers send"
    } else {
        "stored values could no longer be read"
    };
    let message = format!(
        "{} became {}, so {harm}; give the key a new name, and abandon this one with \
         #[retired = {:?}]",
        describe(old),
        describe(new),
        pair.old.template()
    );
    Some(Change::new(Rule::ValueTypeChanged, pair.old, &message))
}

/// A contract does not look inside JSON or a type's own `FromStr`, nor at what is stored.
pub fn value_type_unknown(pair: &Pair) -> Option<Change> {
    let is_in_doubt = |(old, new): &(&ValueType, &ValueType)| {
        let takes_any_text = new.rust_type().rsplit("::").next() == Some("String");
        let is_opaque = old.format() == "json" || (new.format() == "text" && !takes_any_text);
        is_opaque && old.rust_type() != new.rust_type()
    };

    let message = if let Some((old, new)) = both(pair).find(is_in_doubt) {
        format!(
            "`{}` is now `{}`, which is harmless only if that reads the stored values as they were meant",
            old.rust_type(),
            new.rust_type()
        )
    } else if pair.old.value_types().is_empty() && !pair.new.value_types().is_empty() {
        "it has gained value types, which is harmless only if what is stored has them".to_owned()
    } else {
        return None;
    };
    Some(Change::new(Rule::ValueTypeUnknown, pair.old, &message))
}

/// Another Redis type is a finding by itself.
fn both(pair: &Pair) -> impl Iterator<Item = (&'static ValueType, &'static ValueType)> {
    let has_same_type = pair.old.redis_type() == pair.new.redis_type();
    let types = pair.old.value_types().iter().zip(pair.new.value_types());
    types.filter(move |_| has_same_type)
}

/// Whether `new` reads all that `old` can have stored.
fn reads(new: &ValueType, old: &ValueType) -> bool {
    if let (Some(new), Some(old)) = (new.shape(), old.shape()) {
        return new.covers(old) && !has_reordered_fields(new, old);
    }

    match (new.format(), old.format()) {
        ("bytes", _) | ("float", "integer" | "boolean" | "float32") => true,
        ("text", "integer" | "float" | "float32" | "boolean" | "json") => true,
        ("text", "spelled") => old.shape().is_some_and(|old| Shape::Text.covers(old)),
        ("integer", "boolean") => new.shape().is_some_and(|new| new.spells("0")),
        (new, old) => new == old,
    }
}

/// The integer 7 is `7`, and the float `7.0`.
fn writes_alike(new: &ValueType, old: &ValueType) -> bool {
    new.format() != "float" || old.format() == "float"
}

/// A name that only one side has was renamed, which is harmless.
fn has_reordered_fields(new: &Shape, old: &Shape) -> bool {
    let (Shape::Composite(new), Shape::Composite(old)) = (new, old) else {
        return false;
    };

    values(new)
        .zip(values(old))
        .any(|((name, shape), (old_name, old_shape))| {
            let has_moved = name != old_name && values(old).any(|(other, _)| other == name);
            has_moved || has_reordered_fields(shape, old_shape)
        })
}

fn describe(value: &ValueType) -> String {
    format!("`{}` ({})", value.rust_type(), value.format())
}
