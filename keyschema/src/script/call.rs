//! A script with its KEYS and ARGV.

use std::fmt;
use std::marker::PhantomData;

use super::argv::{Arguments, Refusal};
use crate::error::Error;
use crate::hash_tag::hash_tag;
use crate::key::Key;
use crate::same_slot::SameSlot;
use crate::tag::Tag;

/// A script from `#[scripts]` with its KEYS and ARGV, which replies with an `R`.
///
/// With the feature `redis`, `invoke` runs it. For another client, the methods here give all that
/// EVAL or EVALSHA needs.
///
/// If its arguments cannot be sent, as when an `Option` is `None` and a later one is not, its source is a
/// script that only fails with that reason.
///
/// ```
/// #[derive(keyschema::KeySchema)]
/// #[keys(counter: string = "order:{id}:counter")]
/// #[scripts(bump(by: i64) -> i64 {
///     keys = [counter],
///     lua = "return redis.call('INCRBY', KEYS[1], ARGV[1])",
/// })]
/// struct Order { #[hash_tag] id: u64 }
///
/// let call = Order::keys(42).bump(5);
/// assert_eq!(call.keys()[..], ["order:{42}:counter"]);
/// assert_eq!(call.args(), [b"5"]);
/// assert!(call.source().contains("INCRBY"));
/// ```
#[must_use = "a script does nothing until it is sent"]
pub struct ScriptCall<R> {
    source: &'static str,
    sha: &'static str,
    is_read_only: bool,
    /// Its arguments cannot be sent, and `source` is a script that says so.
    #[cfg(feature = "redis")]
    pub(crate) is_refused: bool,
    keys: SameSlot,
    args: Vec<Vec<u8>>,
    reply: PhantomData<fn() -> R>,
}

impl<R> ScriptCall<R> {
    /// The Lua text.
    pub fn source(&self) -> &'static str {
        self.source
    }

    /// The SHA-1 of the source in hex, as EVALSHA takes it.
    pub fn sha(&self) -> &'static str {
        self.sha
    }

    /// Whether it has the flag `no-writes`, and so is for EVALSHA_RO and EVAL_RO.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// KEYS.
    pub fn keys(&self) -> &SameSlot {
        &self.keys
    }

    /// ARGV.
    pub fn args(&self) -> &[Vec<u8>] {
        &self.args
    }
}

impl<R> Clone for ScriptCall<R> {
    fn clone(&self) -> Self {
        Self {
            keys: self.keys.clone(),
            args: self.args.clone(),
            ..*self
        }
    }
}

/// Shows templates and no values, so it is safe to log.
impl<R> fmt::Debug for ScriptCall<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let templates: Vec<_> = self.keys.iter().map(Key::template).collect();
        f.debug_struct("ScriptCall")
            .field("sha", &self.sha)
            .field("keys", &templates)
            .finish_non_exhaustive()
    }
}

#[doc(hidden)]
#[inline]
pub fn script_call<R>(
    source: &'static str,
    sha: &'static str,
    is_read_only: bool,
    keys: SameSlot,
    args: Arguments,
) -> ScriptCall<R> {
    let [source, sha] = args.refusal.map_or([source, sha], Refusal::script);

    ScriptCall {
        source,
        sha,
        is_read_only,
        #[cfg(feature = "redis")]
        is_refused: args.refusal.is_some(),
        keys,
        args: args.list,
        reply: PhantomData,
    }
}

/// Checks keys, some of which were passed in, against each other and the handle's tag.
#[doc(hidden)]
pub fn join(tag: &Tag, template: &'static str, keys: Vec<Key>) -> Result<SameSlot, Error> {
    let keys = SameSlot::new(keys)?;

    // The handle of untagged keys has no tag to compare them with.
    if hash_tag(tag.as_str()).is_some_and(|hashed| hashed != keys[0].hashed()) {
        let mut places = vec![(template, tag.slot())];
        places.extend(keys.iter().map(Key::template_and_slot));
        return Err(Error::cross_slot(places));
    }

    Ok(keys)
}
