//! Moves one key on demand, so that an application can stay live during a rename.

use std::slice;

use redis::{Cmd, ConnectionLike, Pipeline, RedisResult, Value};

use super::protocol::{Move, Options, Outcome, Step, count_replicas};
use crate::client::asynchronous::with_async;
use crate::{Key, OldNames};

/// Short, since the application is waiting, and a move that is not released loses nothing.
const WAIT_MILLISECONDS: u32 = 100;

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
    /// Both names have been written. Each keeps its own value.
    Conflict,
}

impl OldNames {
    /// Moves the key from its old name, if it is still there, as `keyschema migrate` would.
    ///
    /// During a rename, call it before every use of the new name. With nothing to move, it costs one
    /// round trip for each old name. It needs Redis 7.
    ///
    /// # Errors
    ///
    /// Those of the client, or of restoring the value. Nothing is lost, but the value may not be
    /// under the new name, so do not use that until a later call succeeds.
    ///
    /// ```no_run
    /// use redis::TypedCommands as _;
    ///
    /// #[derive(keyschema::KeySchema)]
    /// #[keys(#[was = "user:<id>:visits"] visits: string = "user:{id}:visits")]
    /// struct User { #[hash_tag] id: u64 }
    ///
    /// let mut connection = redis::Client::open("redis://127.0.0.1")?.get_connection()?;
    /// let user = User::keys(42);
    /// user.visits_was().adopt(&mut connection)?;
    /// connection.incr(user.visits(), 1)?;
    /// # Ok::<(), redis::RedisError>(())
    /// ```
    pub fn adopt(&self, connection: &mut dyn ConnectionLike) -> RedisResult<Adoption> {
        let mut adopter = Adopter::new(self);
        while let Some(command) = adopter.next_command()? {
            adopter.on_reply(match command {
                Request::One(command) => command.query(connection),
                // A sync cluster connection refuses `Pipeline::query`.
                Request::Wait(pair) => connection
                    .req_packed_commands(&pair.get_packed_pipeline(), 0, 2)
                    .map(Value::Array),
            });
        }
        Ok(adopter.adoption)
    }
}

with_async! {
    impl OldNames {
        /// As [`adopt`](Self::adopt). It needs one of redis-rs's async features.
        pub async fn adopt_async(&self, connection: &mut impl aio::ConnectionLike) -> RedisResult<Adoption> {
            let mut adopter = Adopter::new(self);
            while let Some(command) = adopter.next_command()? {
                adopter.on_reply(match command {
                    Request::One(command) => command.query_async(connection).await,
                    Request::Wait(pair) => pair.query_async(connection).await,
                });
            }
            Ok(adopter.adoption)
        }
    }
}

/// Drives a `Move` for each old name, one command at a time.
struct Adopter<'a> {
    names: &'a OldNames,
    remaining: slice::Iter<'a, Key>,
    current: Option<Move<'a>>,
    /// `Some(None)` if the server would not say, so that no wait can succeed.
    replicas: Option<Option<i64>>,
    asked: Asked,
    adoption: Adoption,
}

enum Request {
    One(Cmd),
    Wait(Pipeline),
}

enum Asked {
    Step,
    Replicas,
    Wait,
}

impl<'a> Adopter<'a> {
    fn new(names: &'a OldNames) -> Self {
        Self {
            names,
            remaining: names.iter(),
            current: None,
            replicas: None,
            asked: Asked::Step,
            adoption: Adoption::NothingToMove,
        }
    }

    fn next_command(&mut self) -> RedisResult<Option<Request>> {
        loop {
            let Some(current) = &mut self.current else {
                let Some(old) = self.remaining.next() else {
                    return Ok(None);
                };
                let options = Options {
                    redis_type: self.names.current.redis_type(),
                    keeps_new: false,
                    most_bytes: usize::MAX,
                };
                self.current = Some(Move::new(old, self.names.current.to_string(), options));
                continue;
            };
            let command;
            (self.asked, command) = match (current.step(), self.replicas) {
                (_, None) if current.has_claimed() => (
                    Asked::Replicas,
                    Request::One(count_replicas(Some(&self.names.current))),
                ),
                (Step::Send(_, command), _) => (Asked::Step, Request::One(command)),
                (Step::Replicate, Some(Some(count @ 1..))) => {
                    let mut pair = redis::pipe();
                    pair.add_command(current.before_wait())
                        .cmd("WAIT")
                        .arg((count, WAIT_MILLISECONDS));
                    (Asked::Wait, Request::Wait(pair))
                }
                (Step::Replicate, replicas) => {
                    current.on_replicated(replicas == Some(Some(0)));
                    continue;
                }
                (Step::Done, _) => {
                    self.finish()?;
                    continue;
                }
            };
            return Ok(Some(command));
        }
    }

    fn on_reply(&mut self, reply: RedisResult<Value>) {
        let count = match reply
            .as_ref()
            .map(|reply| reply.as_sequence().unwrap_or(slice::from_ref(reply)))
        {
            Ok([Value::Int(count)] | [Value::Okay | Value::Int(_), Value::Int(count)]) => {
                Some(*count)
            }
            _ => None,
        };
        match (&self.asked, &mut self.current) {
            (Asked::Step, Some(current)) => current.on_reply(reply),
            (Asked::Wait, Some(current)) => current.on_replicated(count >= self.replicas.flatten()),
            _ => self.replicas = Some(count),
        }
    }

    fn finish(&mut self) -> RedisResult<()> {
        let adoption = match self.current.take().and_then(Move::outcome) {
            Some(Outcome::Failed(error)) => return Err(error),
            Some(Outcome::Moved | Outcome::Unreplicated) => Adoption::Moved,
            Some(Outcome::WrongType) => Adoption::WrongType,
            Some(Outcome::Conflict | Outcome::CameBack | Outcome::Stashed) => Adoption::Conflict,
            Some(Outcome::Absent | Outcome::Large(_) | Outcome::Dropped) | None => {
                Adoption::NothingToMove
            }
        };
        self.adoption = self.adoption.max(adoption);
        Ok(())
    }
}
