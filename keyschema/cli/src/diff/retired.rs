//! An old entry whose name the new contract has given up.

use keyschema::Contract;
use keyschema::contract::{Entry, Schema};
use keyschema_core::skeleton;

use super::report::{Change, Rule};
use super::rules::is_channel;
use crate::contract;

pub fn is_retired(old: Entry, new: &Contract) -> bool {
    retiring_schema(old, new).is_some()
}

/// `old` is retired, which is a finding only if its keys would still be read.
pub fn check(old: Entry, new: &Contract) -> Change {
    let key = old.pieces().fill(|_, shape| shape.example());
    let is_in_same_space = |entry: &Entry| {
        is_channel(*entry) == is_channel(old)
            && entry.schema().is_prefixed() == old.schema().is_prefixed()
    };

    if let Some(reader) = new.owner(&key).filter(is_in_same_space) {
        let message = format!(
            "is retired, but {}, would read abandoned keys such as {key}; give it a word that \
             these cannot have",
            contract::name_and_template(reader)
        );
        return Change::new(Rule::KeysTakenOver, old, &message);
    }

    let keeps_prefix = |schema: &Schema| schema.is_prefixed() == old.schema().is_prefixed();
    let message = if retiring_schema(old, new).is_some_and(keeps_prefix) {
        "is retired, so its stored keys are abandoned; `keyschema audit` counts what is left"
    } else {
        "is retired, so its stored keys are abandoned; the prefix has changed too, so `keyschema \
         audit` reports what is left as unknown"
    };
    Change::new(Rule::Retired, old, message)
}

/// A field that is gone has no type, so a retired name is compared by its text alone.
fn retiring_schema(old: Entry, new: &Contract) -> Option<&Schema> {
    let given_up = skeleton(&old.pieces().flatten());

    new.schemas().iter().find(|schema| {
        let mut retired = schema.layout().retired.iter();
        retired.any(|name| name.template == old.template() || skeleton(name.after) == given_up)
    })
}
