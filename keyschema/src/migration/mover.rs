//! What a move knows. The files `look`, `transfer` and `leftovers` add its transitions.

use super::commands::{Source, Target};
use super::step::{Options, Outcome};
use crate::unique::unique_id;

#[derive(Clone, Debug)]
pub(super) struct Mover {
    pub(super) job: Job,
    pub(super) options: Options,
    pub(super) source: Source,
    pub(super) target: Target,
    /// No other mover has the same, in any process.
    id: String,
    /// How often it has started from the first look.
    pub(super) looks: u8,
    pub(super) attempt: Attempt,
}

/// What the driver has asked for.
#[derive(Clone, Debug)]
pub(super) enum Job {
    MoveTo(String),
    /// Only finish what has begun.
    Finish,
    /// The same, and remove any mark.
    Reopen,
}

/// What is forgotten with each new look.
#[derive(Clone, Debug, Default)]
pub(super) struct Attempt {
    /// Whether the target is that of a journal which was there already.
    pub(super) has_begun: bool,
    /// Whether the old name has been written again since that journal was.
    pub(super) is_old_reused: bool,
    pub(super) has_expiry: bool,
    /// How the move ends if the value is put back at this mover's wish.
    pub(super) reason_to_give_up: Option<Outcome>,
    /// The side key in which the first release has left this token's verdict.
    pub(super) legacy_key: Option<String>,
}

impl Mover {
    pub(super) fn new(job: Job, old: &str, options: Options) -> Self {
        Self {
            job,
            options,
            source: Source::new(old),
            target: Target::new("", ""),
            id: unique_id(),
            looks: 0,
            attempt: Attempt::default(),
        }
    }

    /// The token for a move that this attempt begins.
    pub(super) fn token(&self) -> String {
        format!("{}.{}", self.id, self.looks)
    }

    /// The brackets keep one nonce from being found inside another.
    pub(super) fn nonce(&self) -> String {
        format!("[{}.{}]", self.id, self.looks)
    }

    /// What TYPE must reply for the old key. It is empty if any type will do.
    pub(super) fn wanted_type(&self) -> &'static str {
        match self.options.redis_type {
            Some(declared) => declared.type_reply().unwrap_or("no key"),
            None => "",
        }
    }
}
