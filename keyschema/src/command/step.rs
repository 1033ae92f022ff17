//! One command as the user meant it, before anything is added for its TTL.

use std::fmt;
use std::time::Duration;

use redis::{Cmd, RedisError, ToRedisArgs, Value};

use super::arguments::{AsValue, Score, Values};
use super::errors;
use crate::key::Key;
use crate::typed::Codec;

#[derive(Clone)]
pub(super) struct Step {
    /// The name, and whatever else stands before the keys.
    pub(super) head: Head,
    /// There is at least one.
    pub(super) keys: Vec<Key>,
    pub(super) args: Vec<Vec<u8>>,
    pub(super) effect: Effect,
    /// Whether it starts the key's life afresh, and not only where there is none.
    pub(super) renews: bool,
    /// In place of the declared TTL.
    pub(super) life: Option<Duration>,
    /// The reply, if there is nothing to ask of the server.
    pub(super) known_reply: Option<Value>,
    /// Why it cannot be sent.
    pub(super) refusal: Option<RedisError>,
}

#[derive(Clone)]
pub(super) enum Head {
    Name(&'static str),
    Words(Vec<String>),
}

/// What a step does to its key, as far as the key's life goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    /// It reads, deletes or publishes.
    None,
    /// SET, which takes the life as an option.
    Replaces,
    /// SET with NX.
    Creates,
    /// It changes the key whenever that exists afterwards.
    Changes,
    /// Only its reply tells whether it has changed the key.
    MayChange,
    /// EXISTS, for which PEXPIRE stands in where that gives the same reply.
    Renews,
}

impl Step {
    pub(super) fn new(name: &'static str, key: &Key) -> Self {
        Self::of_keys(Head::Name(name), vec![key.clone()])
    }

    pub(super) fn of_keys(head: Head, keys: Vec<Key>) -> Self {
        Self {
            head,
            keys,
            args: Vec::new(),
            effect: Effect::None,
            renews: true,
            life: None,
            known_reply: None,
            refusal: None,
        }
    }

    /// Adds an index, a count, a score or an option.
    pub(super) fn arg(mut self, arg: impl ToRedisArgs) -> Self {
        arg.write_redis_args(&mut self.args);
        self
    }

    pub(super) fn value<V: Codec>(mut self, value: &impl AsValue<V::Input>) -> Self {
        self.push::<V>(value.as_value());
        self
    }

    pub(super) fn values<V: Codec, Count>(mut self, values: impl Values<V::Input, Count>) -> Self {
        values.for_each_value(|value| self.push::<V>(value));
        self
    }

    pub(super) fn score(mut self, score: &impl Score) -> Self {
        if score.partial_cmp(score).is_none() {
            self.refuse("a score cannot be NaN");
        }
        self.arg(score)
    }

    /// A server refuses a command that has no values, so then `reply` stands in for its answer.
    pub(super) fn if_empty(mut self, reply: Value) -> Self {
        self.known_reply = self.args.is_empty().then_some(reply);
        self
    }

    /// As for a counter, whose window must end.
    pub(super) fn only_starting_life(mut self) -> Self {
        self.renews = false;
        self
    }

    /// Whether it has something to ask of a server, and may do so.
    pub(super) fn is_sent(&self) -> bool {
        self.known_reply.is_none() && self.refusal.is_none()
    }

    pub(super) fn to_cmd(&self) -> Cmd {
        let bytes: usize = self.args.iter().map(Vec::len).sum();
        let mut command = Cmd::with_capacity(self.args.len() + 4, bytes + 128);

        match &self.head {
            Head::Name(name) => command.arg(name),
            Head::Words(words) => command.arg(words),
        };
        command.arg(&self.keys).arg(&self.args);
        command
    }

    pub(super) fn name(&self) -> &str {
        match &self.head {
            Head::Name(name) => name,
            Head::Words(words) => words.first().map_or("", String::as_str),
        }
    }

    /// Only the first reason is kept.
    pub(super) fn refuse(&mut self, reason: &str) {
        let template = self.keys[0].template();
        self.refusal
            .get_or_insert_with(|| errors::refused(template, reason));
    }

    fn push<V: Codec>(&mut self, value: &V::Input) {
        match V::encode(value) {
            Ok(bytes) => self.args.push(bytes),
            Err(cause) => self.refuse(&format!("a value cannot be stored: {cause}")),
        }
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        for key in &self.keys {
            write!(f, " {}", key.template())?;
        }
        Ok(())
    }
}
