//! Names that nothing else has.

use std::hash::{BuildHasher as _, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

/// Two hexadecimal numbers with a dot between them. No other call gives the same, in any process.
pub(crate) fn unique_id() -> String {
    static PROCESS: LazyLock<u64> = LazyLock::new(|| {
        let seed = (std::process::id(), SystemTime::now());
        RandomState::new().hash_one(seed)
    });
    static COUNT: AtomicU64 = AtomicU64::new(0);

    format!("{:x}.{:x}", *PROCESS, COUNT.fetch_add(1, Relaxed))
}
