//! Whether the values that a typed key has stored can still be read.

use keyschema::contract::ValueType;
use keyschema_core::Shape;

use super::pairing::Pair;
use super::report::{Change, Rule};
use super::rules::is_channel;

pub fn value_type_changed(pair: &Pair) -> Option<Change> {
    let (old, new) = both(pair).find(|(old, new)| !reads(new, old))?;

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

/// A contract does not look inside JSON, nor at what is stored.
pub fn value_type_unknown(pair: &Pair) -> Option<Change> {
    let is_opaque = |value: &ValueType| value.format() == "json";
    let is_renamed = |(old, new): &(&ValueType, &ValueType)| {
        is_opaque(old) && is_opaque(new) && old.rust_type() != new.rust_type()
    };

    let message = if let Some((old, new)) = both(pair).find(is_renamed) {
        format!(
            "`{}` is now `{}`, which is harmless only if that reads the stored JSON",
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
        return new.covers(old);
    }

    match (new.format(), old.format()) {
        ("bytes", _) | ("float", "integer" | "boolean") => true,
        ("text", "integer" | "float" | "boolean" | "json") => true,
        ("text", "spelled") => old.shape().is_some_and(|old| Shape::Text.covers(old)),
        ("integer", "boolean") => new.shape().is_some_and(|new| new.spells("0")),
        (new, old) => new == old,
    }
}

fn describe(value: &ValueType) -> String {
    format!("`{}` ({})", value.rust_type(), value.format())
}
