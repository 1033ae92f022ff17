//! What servers give a script. The test `lua::environment` compares this with the running one.

use std::collections::HashSet;
use std::sync::LazyLock;

pub(super) const FLAGS: [&str; 5] = [
    "allow-cross-slot-keys",
    "allow-oom",
    "allow-stale",
    "no-cluster",
    "no-writes",
];

/// Globals, such as `table`, and their fields, such as `table.insert`.
static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lines = include_str!("globals.txt").lines();
    lines.filter(|line| !line.starts_with('#')).collect()
});

pub(super) fn has_global(name: &str) -> bool {
    NAMES.contains(name)
}

/// Whether that field is surely nil. Valkey's `server` goes by the name `redis` here.
pub(super) fn lacks_field(global: &str, field: &str) -> bool {
    global != "_G" && has_global(global) && !NAMES.contains(format!("{global}.{field}").as_str())
}

/// In order, so that a suggestion does not depend on that of a hash table.
pub(super) fn globals() -> Vec<&'static str> {
    let mut globals: Vec<_> = NAMES
        .iter()
        .copied()
        .filter(|name| !name.contains('.'))
        .collect();
    globals.sort_unstable();
    globals
}
