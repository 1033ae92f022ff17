//! One key's move, as a state machine. Every step is safe to repeat, and to stop after.

use std::hash::{BuildHasher as _, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use redis::{Cmd, ErrorKind, RedisError, RedisResult, Value, from_redis_value};

use super::scripts::{CLAIM, INSTALL, REFUSE, RELEASE, REPLICAS};
use super::side_keys::SideKey;
use crate::{RedisType, slot};

/// How long after a claim its value may be installed.
const LEASE_SECONDS: u64 = 300;
/// How long a verdict outlives its journal: the lease, and ten minutes for clocks that disagree.
pub const KEEP_SECONDS: u64 = LEASE_SECONDS + 600;

const MAX_CLAIMS: u8 = 5;

/// Starts each token of this process.
static PROCESS: LazyLock<String> = LazyLock::new(|| {
    let seed = (std::process::id(), std::time::SystemTime::now());
    format!("{:016x}-", RandomState::new().hash_one(seed))
});

pub struct Move<'a> {
    old: &'a str,
    /// That of the journal, if the move had begun.
    new: String,
    options: Options,
    token: String,
    journal: String,
    stash: String,
    deadline: u64,
    state: State,
    claims: u8,
    /// The server did not know the last script.
    sends_source: bool,
}

#[derive(Clone, Copy)]
pub struct Options {
    /// As it is declared.
    pub redis_type: Option<RedisType>,
    /// Drop the old value if both names exist.
    pub keeps_new: bool,
    /// A larger value is not claimed.
    pub most_bytes: usize,
}

/// What the driver is to do next.
pub enum Step {
    /// Send this to the slot's primary, and call `on_reply`.
    Send(u16, Cmd),
    /// Wait until that primary's replicas have the last command, and call `on_replicated`.
    Replicate,
    Done,
}

#[derive(Debug)]
pub enum Outcome {
    Absent,
    WrongType,
    /// Over `most_bytes`; this many.
    Large(usize),
    Moved,
    Dropped,
    /// Both values are under their own names.
    Conflict,
    /// Something wrote the old name after its move had begun.
    CameBack,
    /// Both names are taken, so an earlier value has to stay in the stash.
    Stashed,
    /// The new name is ready for use, and the stash is kept as well.
    Unreplicated,
    Failed(RedisError),
}

enum State {
    Claim,
    Install {
        dump: Vec<u8>,
        expiry: u64,
    },
    Refuse(RedisError),
    /// The stash may go once the verdict is replicated.
    AwaitVerdict(Outcome),
    Release(Outcome),
    /// With nothing, claim again afterwards.
    PutBack(Option<Outcome>),
    /// The receipt may expire once no failover can bring back the journal.
    AwaitRelease(Outcome),
    Expire(Outcome),
    Done(Outcome),
}

impl<'a> Move<'a> {
    /// With an empty `new`, it only finishes a move that has begun.
    pub fn new(old: &'a str, new: String, options: Options) -> Self {
        let [journal, stash] =
            [SideKey::Journal, SideKey::Stash].map(|side| side.name(slot(old), old));
        Self {
            old,
            new,
            options,
            token: new_token(),
            journal,
            stash,
            deadline: 0,
            state: State::Claim,
            claims: 1,
            sends_source: false,
        }
    }

    pub fn step(&self) -> Step {
        let (old, new, token) = (self.old, self.new.as_str(), self.token.as_str());
        let in_old_slot = [old, &self.journal, &self.stash];
        let (slot, command) = match &self.state {
            State::Claim => {
                let mut claim = CLAIM.call(self.sends_source, &in_old_slot, 64 + new.len());
                claim.arg((
                    entry(token, new),
                    self.options
                        .redis_type
                        .map_or("", |declared| declared.type_reply().unwrap_or("channel")),
                    self.options.most_bytes,
                ));
                (slot(old), claim)
            }
            State::Install { .. } | State::Refuse(_) => {
                let (script, value) = match &self.state {
                    State::Install { dump, expiry } => (&INSTALL, Some((expiry, dump))),
                    _ => (&REFUSE, None),
                };
                let keys = [
                    new,
                    &self.receipt(),
                    &SideKey::Refusal.name(slot(new), token),
                ];
                let mut install = script.call(
                    self.sends_source,
                    &keys,
                    80 + old.len() + value.map_or(0, |(_, dump)| dump.len()),
                );
                install.arg((entry(token, old), self.deadline, KEEP_SECONDS, value));
                (slot(new), install)
            }
            State::Release(_) | State::PutBack(_) => {
                let mut release = RELEASE.call(self.sends_source, &in_old_slot, 32 + new.len());
                release.arg((entry(token, new), matches!(self.state, State::PutBack(_))));
                (slot(old), release)
            }
            State::Expire(_) => (slot(new), Cmd::expire(self.receipt(), KEEP_SECONDS as i64)),
            State::AwaitVerdict(_) | State::AwaitRelease(_) => return Step::Replicate,
            State::Done(_) => return Step::Done,
        };
        Step::Send(slot, command)
    }

    pub fn on_reply(&mut self, reply: RedisResult<Value>) {
        let reply = reply.and_then(Value::extract_error);
        let had_source = std::mem::take(&mut self.sends_source);
        if !had_source
            && reply
                .as_ref()
                .is_err_and(|error| error.code() == Some("NOSCRIPT"))
        {
            return self.sends_source = true;
        }
        let next = match (std::mem::replace(&mut self.state, State::Claim), reply) {
            // It may or may not have gone through, and other movers may be trying too.
            (State::Install { .. }, Err(error)) => Ok(State::Refuse(error)),
            // The move is done, and the tool finds a receipt that has no expiry.
            (State::Expire(outcome), _) => Ok(State::Done(outcome)),
            (State::Refuse(error), Err(_)) | (_, Err(error)) => Err(error),
            (State::Claim, Ok(reply)) => self.on_claim(reply),
            (State::Install { .. }, Ok(reply)) => self.on_verdict(reply, None),
            (State::Refuse(error), Ok(reply)) => self.on_verdict(reply, Some(error)),
            // Beside an earlier run's journal, an old name is no sign that anything writes it now.
            (State::Release(Outcome::Moved), Ok(reply)) => Ok(State::AwaitRelease(
                if came_back(&reply) && is_own(&self.token) {
                    Outcome::CameBack
                } else {
                    Outcome::Moved
                },
            )),
            (State::Release(_) | State::PutBack(_), Ok(reply))
                if came_back(&reply) && is_own(&self.token) =>
            {
                Ok(State::Done(Outcome::CameBack))
            }
            (State::PutBack(_), Ok(reply)) if came_back(&reply) => {
                Ok(State::Done(Outcome::Stashed))
            }
            (State::Release(outcome) | State::PutBack(Some(outcome)), Ok(_)) => {
                Ok(State::Done(outcome))
            }
            (State::PutBack(None), Ok(_)) => {
                self.claim_again("other movers keep failing to restore the key")
            }
            (waiting, Ok(_)) => Ok(waiting),
        };
        self.state = next.unwrap_or_else(|error| State::Done(Outcome::Failed(error)));
    }

    pub fn on_replicated(&mut self, is_replicated: bool) {
        self.state = match (
            std::mem::replace(&mut self.state, State::Claim),
            is_replicated,
        ) {
            (State::AwaitVerdict(outcome), true) => State::Release(outcome),
            (State::AwaitVerdict(Outcome::Dropped), false) => {
                State::PutBack(Some(Outcome::Unreplicated))
            }
            (State::AwaitVerdict(_), false) => State::Done(Outcome::Unreplicated),
            (State::AwaitRelease(outcome), true) => State::Expire(outcome),
            (State::AwaitRelease(outcome), false) => State::Done(outcome),
            (other, _) => other,
        };
    }

    /// For a client that may have reconnected: a command to send just before WAIT, in one pipeline.
    /// It routes the pipeline, and replies with nil if the wait would prove nothing.
    pub(super) fn before_wait(&self) -> Cmd {
        match self.state {
            State::AwaitVerdict(_) => redis::cmd("SET")
                .arg((
                    self.receipt(),
                    entry(&self.token, self.old),
                    "XX",
                    "KEEPTTL",
                ))
                .take(),
            _ => Cmd::exists(&self.journal),
        }
    }

    /// Whether the next step is an install.
    pub(super) fn has_claimed(&self) -> bool {
        matches!(self.state, State::Install { .. })
    }

    /// `None` until the step is `Done`.
    pub fn outcome(self) -> Option<Outcome> {
        if let State::Done(outcome) = self.state {
            Some(outcome)
        } else {
            None
        }
    }

    fn on_claim(&mut self, reply: Value) -> RedisResult<State> {
        let (word, mut fields) = split_reply(reply)?;
        let mut next = || fields.next().unwrap_or(Value::Nil);
        Ok(State::Done(match word.as_str() {
            "absent" => Outcome::Absent,
            "wrong type" => Outcome::WrongType,
            "large" => Outcome::Large(from_redis_value(next())?),
            _ => {
                let journal: String = from_redis_value(next())?;
                let (token, new) =
                    read_entry(&journal).ok_or((ErrorKind::Client, "a journal is malformed"))?;
                (self.token, self.new) = (token.to_owned(), new.to_owned());
                let (dump, expiry) = (from_redis_value(next())?, from_redis_value(next())?);
                self.deadline = from_redis_value::<u64>(next())? + LEASE_SECONDS;
                return Ok(State::Install { dump, expiry });
            }
        }))
    }

    /// `error` is why this mover's own install failed.
    fn on_verdict(&mut self, reply: Value, error: Option<RedisError>) -> RedisResult<State> {
        let (word, mut fields) = split_reply(reply)?;
        let receipt: Option<String> = from_redis_value(fields.next().unwrap_or(Value::Nil))?;
        let has_new = fields.next() == Some(Value::Int(1));
        let earlier = receipt.as_deref().and_then(read_entry);
        let was_moved_here = earlier.is_some_and(|(token, old)| is_own(token) && old == self.old);
        Ok(match word.as_str() {
            "installed" => State::AwaitVerdict(Outcome::Moved),
            "stale" => {
                return self
                    .claim_again("the claim keeps running out; do the servers' clocks agree?");
            }
            "conflict" if was_moved_here => State::PutBack(Some(Outcome::CameBack)),
            "conflict"
                if self.options.keeps_new && may_drop(self.old, has_new, receipt.as_deref()) =>
            {
                State::AwaitVerdict(Outcome::Dropped)
            }
            "conflict" => State::PutBack(Some(Outcome::Conflict)),
            _ => State::PutBack(error.map(Outcome::Failed)),
        })
    }

    fn claim_again(&mut self, otherwise: &'static str) -> RedisResult<State> {
        (self.token, self.claims) = (new_token(), self.claims + 1);
        if self.claims <= MAX_CLAIMS {
            Ok(State::Claim)
        } else {
            Err((ErrorKind::Client, otherwise).into())
        }
    }

    fn receipt(&self) -> String {
        SideKey::Receipt.name(slot(&self.new), &self.new)
    }
}

/// Asks how many replicas a primary should have; `key` only routes the question. Ask before
/// writing: after a failover the number is lower, and the write may be gone.
pub fn count_replicas(key: Option<&str>) -> Cmd {
    REPLICAS.call(true, key.as_slice(), 0)
}

/// Whether the new name stands for `old` in a conflict. It does not if its key has since been
/// deleted, or was only moved there from another old name.
pub fn may_drop(old: &str, has_new: bool, receipt: Option<&str>) -> bool {
    receipt
        .and_then(read_entry)
        .is_none_or(|(_, source)| has_new && source == old)
}

fn is_own(token: &str) -> bool {
    token.starts_with(&*PROCESS)
}

fn new_token() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!("{}{:x}", *PROCESS, COUNT.fetch_add(1, Relaxed))
}

/// The value of a journal or a receipt: a token, and the key's other name.
fn entry(token: &str, name: &str) -> String {
    [token, " ", name].concat()
}

pub fn read_entry(entry: &str) -> Option<(&str, &str)> {
    entry.split_once(' ')
}

fn split_reply(reply: Value) -> RedisResult<(String, impl Iterator<Item = Value>)> {
    let mut fields = reply.into_sequence().unwrap_or_default().into_iter();
    Ok((
        from_redis_value(fields.next().unwrap_or(Value::Nil))?,
        fields,
    ))
}

fn came_back(reply: &Value) -> bool {
    *reply == Value::Int(1)
}
