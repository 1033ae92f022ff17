//! Lets one `adopt` of the process copy a key, while the others wait for the result.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

static OLD_NAMES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// The right to copy the key with this old name. Dropping it, as a cancelled task does, gives that up.
pub(super) struct Turn(String);

impl Turn {
    pub(super) fn take(old: &str) -> Option<Self> {
        let is_free = old_names().insert(old.to_owned());
        is_free.then(|| Self(old.to_owned()))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        old_names().remove(&self.0);
    }
}

/// Each change to the set is whole, so a panic elsewhere cannot have spoiled it.
fn old_names() -> MutexGuard<'static, BTreeSet<String>> {
    OLD_NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}
