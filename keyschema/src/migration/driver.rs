//! Takes one move through its steps for `adopt`, on a connection that others may be using.

use std::mem;
use std::time::{Duration, Instant};

use redis::{Cmd, ErrorKind, Pipeline, RedisError, RedisResult, Value};

use super::protocol::Move;
use super::replicas::Primary;
use super::scripts::{Naming, STATUS};
use super::side_keys::SideKey;
use super::state::read;
use super::step::{Intent, LARGE_VALUE_BYTES, Request, Step};
use super::turn::Turn;
use super::watch::{Progress, Prompt, WAIT_MILLISECONDS, Watch};
use crate::slot::slot;

/// A value of up to this size takes no more memory than a request's buffers do.
const SMALL_VALUE_BYTES: u64 = 64 << 10;

/// The new primary holds a value in its request's buffer, as a key, and for its replicas.
const COPIES: u64 = 3;

/// Between two looks at something that another task is doing.
const PAUSE: Duration = Duration::from_millis(1);

/// After this long, a call that waits for its turn takes the other one to be stuck.
const PATIENCE: Duration = Duration::from_secs(5);

/// What to do next. All but a pause are one round trip.
pub(super) enum Message {
    One(Cmd),
    /// All to one node. The reply is an array.
    Several(Pipeline),
    Pause(Duration),
}

pub(super) struct Driver {
    pub(super) mover: Move,
    /// A move to the old name has begun.
    pub(super) has_seen_arrival: bool,
    /// The primary that was last written to has an `allkeys` policy.
    pub(super) may_evict_any_key: bool,
    due: Due,
    has_written: bool,
    /// A cluster client follows a redirect for a single command, but not always for a pipeline.
    sends_singly: bool,
    /// The slot that was last asked about, and what its primary said.
    status: Option<(u16, Status)>,
    /// Whether any primary that has been seen is close to evicting.
    is_memory_short: bool,
    /// How many of the two primaries have been asked whether the value fits.
    rooms_asked: usize,
    watch: Option<Watch>,
    turn: Option<Turn>,
    waiting_since: Option<Instant>,
}

/// What comes before the move's next step: a message of the driver's own, or the reply to one.
enum Due {
    Look,
    Status(u16),
    LookReply,
    StepReply,
    /// The status came first only to take the step to the primary.
    StatusAndStepReply,
    StepAndStatusReply(u16),
    StatusReply(u16),
    /// With the number of replicas that WAIT was for.
    WaitReply(u16, Prompt, usize),
}

/// What a primary has said of itself.
enum Status {
    Known(Primary),
    /// The user may not run INFO.
    Denied,
    Failed,
}

impl Driver {
    pub(super) fn new(mover: Move) -> Self {
        Self {
            mover,
            has_seen_arrival: false,
            may_evict_any_key: false,
            due: Due::Look,
            has_written: false,
            sends_singly: false,
            status: None,
            is_memory_short: false,
            rooms_asked: 0,
            watch: None,
            turn: None,
            waiting_since: None,
        }
    }

    /// Gives `None` once the move has ended.
    pub(super) fn next_message(&mut self) -> RedisResult<Option<Message>> {
        match self.due {
            Due::Look => return Ok(Some(self.look())),
            Due::Status(slot) => return Ok(Some(self.ask_status(slot))),
            _ => {}
        }

        loop {
            let message = match self.mover.step() {
                Step::Send(request) => {
                    Some(self.wait_for_turn().unwrap_or_else(|| self.send(request)))
                }
                Step::AwaitReplicas => self.await_replicas(),
                Step::Ready(Intent::Copy { bytes: Some(bytes) }) => self.check_size(bytes)?,
                Step::Ready(_) => {
                    self.mover.proceed();
                    None
                }
                Step::Done(_) => return Ok(None),
            };

            if message.is_some() {
                return Ok(message);
            }
        }
    }

    pub(super) fn on_reply(&mut self, reply: RedisResult<Value>) {
        match mem::replace(&mut self.due, Due::StepReply) {
            Due::LookReply | Due::StatusAndStepReply | Due::StepAndStatusReply(_)
                if was_redirected(&reply) =>
            {
                self.sends_singly = true;
            }
            Due::LookReply => {
                let [old, journal, arrivals] = split(reply);
                self.mover.on_reply(old);
                self.mover.on_reply(journal);
                self.has_seen_arrival = matches!(arrivals, Ok(Value::Int(1)));
            }
            Due::StatusAndStepReply => {
                let [_, reply] = split(reply);
                self.mover.on_reply(reply);
            }
            Due::StepAndStatusReply(slot) => {
                let [reply, status] = split(reply);
                self.mover.on_reply(reply);
                self.on_status(slot, status);
            }
            Due::StatusReply(slot) => self.on_status(slot, reply),
            Due::WaitReply(slot, prompt, replicas) => {
                let [_, confirmations, status] = split(reply);
                if confirmations.and_then(read::<usize>).unwrap_or(0) < replicas {
                    prompt.ran_out();
                }
                self.on_status(slot, status);
            }
            Due::StepReply | Due::Look | Due::Status(_) => self.mover.on_reply(reply),
        }
    }

    /// The first reads, in one round trip.
    fn look(&mut self) -> Message {
        self.due = Due::LookReply;
        several(self.mover.first_look().map(|request| request.command))
    }

    /// Many requests may find the same old key at once. Only one of them copies it.
    fn wait_for_turn(&mut self) -> Option<Message> {
        if !self.mover.is_measuring() || self.turn.is_some() {
            return None;
        }

        self.turn = Turn::take(self.mover.old_name());
        let waited = self
            .waiting_since
            .get_or_insert_with(Instant::now)
            .elapsed();
        if self.turn.is_some() || waited > PATIENCE {
            return None;
        }

        self.mover.look_again();
        self.due = Due::Look;
        Some(Message::Pause(PAUSE.max(waited / 4)))
    }

    fn send(&mut self, request: Request) -> Message {
        let Request { slot, command, .. } = request;
        self.status = None;
        self.watch = None;
        self.has_written |= request.may_need_replicas;

        // Only the client's own handling of a single command can follow a redirect that a pipeline
        // has met. It learns the new route on the way.
        let may_be_pipelined = !mem::take(&mut self.sends_singly);

        if may_be_pipelined && request.may_need_replicas {
            self.due = Due::StepAndStatusReply(slot);
            several([command, status_command(slot)])
        } else if may_be_pipelined && self.has_written && self.mover.is_looking() {
            // The primary has contradicted a look, which may have gone to a replica that lags.
            self.due = Due::StatusAndStepReply;
            several([status_command(slot), command])
        } else {
            self.due = Due::StepReply;
            Message::One(command)
        }
    }

    /// Lets the copy begin, unless it gives a message that it takes to decide that.
    fn check_size(&mut self, bytes: u64) -> RedisResult<Option<Message>> {
        if bytes > LARGE_VALUE_BYTES {
            return Err(refusal(
                "the value is over 16 MiB, and moving it would stall the server; run `keyschema \
                 migrate --apply --move-large` at a quiet time",
            ));
        }

        if bytes > SMALL_VALUE_BYTES {
            if let Some((_, Status::Known(primary))) = &self.status
                && !primary.has_room_for(COPIES * bytes)
            {
                return Err(refusal(
                    "moving the value would make a server evict other keys; raise its maxmemory, \
                     or run `keyschema migrate --apply --allow-eviction`",
                ));
            }

            let names = [self.mover.old_name(), self.mover.new_name()];
            if let Some(slot) = names.get(self.rooms_asked).map(slot) {
                self.rooms_asked += 1;
                return Ok(Some(self.ask_status(slot)));
            }
        }

        self.mover.proceed();
        Ok(None)
    }

    /// Answers the move, or gives the message that it takes to find the answer.
    fn await_replicas(&mut self) -> Option<Message> {
        let (slot, primary) = match &self.status {
            Some((slot, Status::Known(primary))) => (*slot, primary),
            // Keeping a stash for each key, with no way to ever release it, would do more harm.
            Some((_, Status::Denied)) => return self.answer(true),
            Some((_, Status::Failed)) | None => return self.answer(false),
        };

        let watch = self.watch.get_or_insert_with(|| Watch::new(primary));
        match watch.progress(primary) {
            Progress::Confirmed => self.answer(true),
            // A second copy is not worth it if the server may evict the value anyway, or would evict
            // others for it.
            Progress::Unconfirmed => {
                let may_evict_value = primary.may_evict(self.mover.has_expiry());
                self.answer(may_evict_value || self.is_memory_short)
            }
            Progress::Poll => {
                self.due = Due::Status(slot);
                Some(Message::Pause(PAUSE))
            }
            Progress::Prompt(prompt, replicas) => {
                let mut wait = redis::cmd("WAIT");
                wait.arg(replicas).arg(WAIT_MILLISECONDS);

                // A cluster client routes a pipeline by its first command.
                self.due = Due::WaitReply(slot, prompt, replicas);
                Some(several([status_command(slot), wait, status_command(slot)]))
            }
        }
    }

    fn answer(&mut self, is_confirmed: bool) -> Option<Message> {
        self.mover.on_replicated(is_confirmed);
        None
    }

    fn ask_status(&mut self, slot: u16) -> Message {
        self.due = Due::StatusReply(slot);
        Message::One(status_command(slot))
    }

    fn on_status(&mut self, slot: u16, reply: RedisResult<Value>) {
        let status = match reply.and_then(read::<(String, String)>) {
            Ok((info, nodes)) => {
                Primary::parse(&info, &nodes).map_or(Status::Denied, Status::Known)
            }
            Err(_) => Status::Failed,
        };

        if let Status::Known(primary) = &status {
            self.is_memory_short |= primary.is_close_to_evicting();
            self.may_evict_any_key = primary.may_evict(false);
        }
        self.status = Some((slot, status));
    }
}

fn refusal(cause: &'static str) -> RedisError {
    (ErrorKind::Client, cause).into()
}

/// Asks the primary of `slot` about its replicas and its memory.
fn status_command(slot: u16) -> Cmd {
    STATUS.call(Naming::BySource, &[&SideKey::Movers.name(slot, "")], 0)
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
