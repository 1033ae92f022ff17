//! The logic of `adopt`, without I/O, so that the sync and the async method share all of it.

use std::slice;

use redis::{Cmd, ErrorKind, Pipeline, RedisError, RedisResult, Value};

use super::protocol::Move;
use super::replicas::Primary;
use super::scripts::{Naming, REPLICAS};
use super::side_keys::SideKey;
use super::state::read;
use super::step::{Intent, LARGE_VALUE_BYTES, OnConflict, Options, Outcome, Request, Step};
use super::watch::{Progress, Prompt, WAIT_MILLISECONDS, Watch};
use crate::key::Key;
use crate::old_names::OldNames;

/// What [`OldNames::adopt`], which has an example, found. In every case, go on with the new name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Adoption {
    /// No old name exists.
    NothingToMove,
    /// The value is under the new name.
    Moved,
    /// An old name holds another type than the entry's, so it is not ours, and was left.
    WrongType,
    /// Both names have been written. The old one keeps its value, which is never moved in later,
    /// even if the new one is deleted.
    Conflict,
}

/// What to send in one round trip.
pub(super) enum Message {
    One(Cmd),
    /// All to one node. The reply is an array.
    Several(Pipeline),
}

/// Drives a `Move` for each old name, in the order of their declaration.
pub(super) struct Adopter<'a> {
    new: &'a Key,
    old_names: slice::Iter<'a, Key>,
    current: Option<Move>,
    sent: Sent,
    /// A cluster client follows a redirect for a single command, but not always for a pipeline.
    sends_singly: bool,
    /// The slot of the last write, and its primary as last seen.
    last_write: Option<(u16, Report)>,
    watch: Option<Watch>,
    pub(super) adoption: Adoption,
}

/// What the reply that is due will be for.
enum Sent {
    Look,
    Step,
    /// A step, and then the question to its primary.
    StepAndQuestion(u16),
    /// The question alone, or after a WAIT for so many replicas.
    Question(u16, Option<(Prompt, usize)>),
}

/// The answer to the question.
enum Report {
    Known(Primary),
    /// The user may not run INFO.
    Denied,
    Failed,
}

impl<'a> Adopter<'a> {
    pub(super) fn new(names: &'a OldNames) -> Self {
        Self {
            new: names.current(),
            old_names: names.iter(),
            current: None,
            sent: Sent::Look,
            sends_singly: false,
            last_write: None,
            watch: None,
            adoption: Adoption::NothingToMove,
        }
    }

    /// Gives `None` once all old names have been dealt with.
    pub(super) fn next_message(&mut self) -> RedisResult<Option<Message>> {
        loop {
            let Some(current) = &mut self.current else {
                return Ok(self.old_names.next().map(|old| self.look(old)));
            };

            match current.step() {
                Step::Send(request) => return Ok(Some(self.send(request))),
                Step::AwaitReplicas => {
                    if let Some(message) = self.await_replicas() {
                        return Ok(Some(message));
                    }
                }
                Step::Ready(Intent::Copy { bytes: Some(bytes) }) if bytes > LARGE_VALUE_BYTES => {
                    return Err(too_large());
                }
                Step::Ready(_) => current.proceed(),
                Step::Done(outcome) => {
                    self.adoption = self.adoption.max(adoption(outcome)?);
                    self.current = None;
                }
            }
        }
    }

    pub(super) fn on_reply(&mut self, reply: RedisResult<Value>) {
        let Some(current) = &mut self.current else {
            return;
        };

        match std::mem::replace(&mut self.sent, Sent::Step) {
            Sent::Step => current.on_reply(reply),
            Sent::Look | Sent::StepAndQuestion(_) if was_redirected(&reply) => {
                self.sends_singly = true;
            }
            Sent::Look => {
                let [old, journal] = split(reply);
                current.on_reply(old);
                current.on_reply(journal);
            }
            Sent::StepAndQuestion(slot) => {
                let [reply, answer] = split(reply);
                current.on_reply(reply);
                self.last_write = Some((slot, Report::new(answer)));
            }
            Sent::Question(slot, None) => self.last_write = Some((slot, Report::new(reply))),
            Sent::Question(slot, Some((prompt, replicas))) => {
                let [_, confirmations, answer] = split(reply);
                if confirmations.and_then(read::<usize>).unwrap_or(0) < replicas {
                    prompt.ran_out();
                }
                self.last_write = Some((slot, Report::new(answer)));
            }
        }
    }

    /// Starts on an old name, with the first reads in one round trip.
    fn look(&mut self, old: &Key) -> Message {
        let options = Options {
            redis_type: self.new.redis_type(),
            on_conflict: OnConflict::Mark,
            is_urgent: true,
            ..Options::default()
        };
        let current = self.current.insert(Move::new(old, self.new, options));

        self.sent = Sent::Look;
        several(current.first_look().map(|request| request.command))
    }

    fn send(&mut self, request: Request) -> Message {
        self.last_write = None;
        self.watch = None;

        // Only the client's own handling of a single command can follow a redirect that a pipeline
        // has met. It learns the new route on the way.
        let sends_singly = std::mem::take(&mut self.sends_singly);
        if sends_singly || !request.may_need_replicas {
            self.sent = Sent::Step;
            return Message::One(request.command);
        }

        self.sent = Sent::StepAndQuestion(request.slot);
        several([request.command, question(request.slot)])
    }

    /// Answers the move, or gives the message that it takes to find the answer.
    fn await_replicas(&mut self) -> Option<Message> {
        let current = self.current.as_mut()?;

        let (slot, primary) = match &self.last_write {
            Some((slot, Report::Known(primary))) => (*slot, primary),
            // Keeping a stash for each key, with no way to ever release it, would do more harm.
            Some((_, Report::Denied)) => {
                current.on_replicated(true);
                return None;
            }
            Some((_, Report::Failed)) | None => {
                current.on_replicated(false);
                return None;
            }
        };

        let watch = self.watch.get_or_insert_with(|| Watch::new(primary));
        match watch.progress(primary) {
            Progress::Confirmed => current.on_replicated(true),
            // A value that the server may evict anyway is not worth a second copy. That would take
            // memory from others, and could bring the value back if its verdict were evicted.
            Progress::Unconfirmed => current.on_replicated(primary.may_evict(current.has_expiry())),
            Progress::Poll => {
                self.sent = Sent::Question(slot, None);
                return Some(Message::One(question(slot)));
            }
            Progress::Prompt(prompt, replicas) => {
                let mut wait = redis::cmd("WAIT");
                wait.arg(replicas).arg(WAIT_MILLISECONDS);

                // A cluster client routes a pipeline by its first command.
                self.sent = Sent::Question(slot, Some((prompt, replicas)));
                return Some(several([question(slot), wait, question(slot)]));
            }
        }
        None
    }
}

impl Report {
    fn new(answer: RedisResult<Value>) -> Self {
        let Ok((info, nodes)) = answer.and_then(read::<(String, String)>) else {
            return Self::Failed;
        };
        Primary::parse(&info, &nodes).map_or(Self::Denied, Self::Known)
    }
}

fn adoption(outcome: &Outcome) -> RedisResult<Adoption> {
    Ok(match outcome {
        Outcome::Failed(error) => return Err(error.clone()),
        Outcome::Moved | Outcome::MovedByAnother | Outcome::MovedUnconfirmed => Adoption::Moved,
        Outcome::WrongType => Adoption::WrongType,
        Outcome::Conflict | Outcome::Stuck => Adoption::Conflict,
        _ => Adoption::NothingToMove,
    })
}

fn too_large() -> RedisError {
    let cause = "the value is over 16 MiB, and moving it would stall the server; run `keyschema \
                 migrate --apply --move-large` at a quiet time";
    (ErrorKind::Client, cause).into()
}

/// Asks the primary of `slot` about its replicas.
fn question(slot: u16) -> Cmd {
    REPLICAS.call(Naming::BySource, &[&SideKey::Movers.name(slot, "")], 0)
}

fn several<const N: usize>(commands: [Cmd; N]) -> Message {
    let mut pipeline = Pipeline::with_capacity(N);
    for command in commands {
        pipeline.add_command(command);
    }
    Message::Several(pipeline)
}

/// The reply to each command of a pipeline. If the pipeline failed as a whole, each has that error.
fn split<const N: usize>(reply: RedisResult<Value>) -> [RedisResult<Value>; N] {
    let mut replies = reply.map(|reply| reply.into_sequence().unwrap_or_default().into_iter());

    std::array::from_fn(|_| match &mut replies {
        Ok(replies) => replies.next().unwrap_or(Value::Nil).extract_error(),
        Err(error) => Err(error.clone()),
    })
}

fn was_redirected(reply: &RedisResult<Value>) -> bool {
    let is_redirect = |code: &str| ["MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN"].contains(&code);

    match reply {
        Err(error) => error.code().is_some_and(is_redirect),
        Ok(reply) => {
            let mut replies = reply.as_sequence().unwrap_or_default().iter();
            replies.any(
                |reply| matches!(reply, Value::ServerError(error) if is_redirect(error.code())),
            )
        }
    }
}
