//! Some reads that go to one primary together.

use redis::{Cmd, Pipeline, RedisResult, Value};

use crate::client::connection::AsyncConnection;
use crate::client::owners::Owners;
use crate::command::mode::Read;
use crate::command::request::Request;
use crate::command::step::Step;
use crate::command::value::{Command, Replies};

/// It bounds what a server buffers for one pipeline, and how many reads one redirect holds up.
const MAX_READS: usize = 256;

pub(super) struct Piece<'a, R> {
    all: &'a [Command<R, Read>],
    /// Which of them it has. There is at least one.
    positions: Vec<usize>,
}

pub(super) struct Outcome<R> {
    /// Each with the position of its read.
    pub(super) done: Vec<(usize, R)>,
    pub(super) failed: Vec<usize>,
}

impl<'a, R> Piece<'a, R> {
    /// Pieces come as they fill up, so those for different primaries take turns.
    pub(super) fn by_primary(all: &'a [Command<R, Read>], owners: &Owners) -> Vec<Self> {
        let mut pieces = Vec::new();
        let mut open = vec![Vec::new(); owners.count()];

        for (position, read) in all.iter().enumerate() {
            if !read.request.steps.iter().all(Step::is_sent) {
                pieces.push(Self::alone(all, position));
                continue;
            }

            let positions = &mut open[owners.of(slot(&read.request))];
            positions.push(position);
            if positions.len() == MAX_READS {
                let positions = std::mem::take(positions);
                pieces.push(Self { all, positions });
            }
        }

        open.retain(|positions| !positions.is_empty());
        pieces.extend(open.into_iter().map(|positions| Self { all, positions }));
        pieces
    }

    pub(super) fn alone(all: &'a [Command<R, Read>], position: usize) -> Self {
        Self {
            all,
            positions: vec![position],
        }
    }

    pub(super) fn is_alone(&self) -> bool {
        self.positions.len() == 1
    }

    /// It leads to the piece's primary.
    pub(super) fn slot(&self) -> u16 {
        slot(&self.first().request)
    }

    /// Only here is a failure final.
    pub(super) async fn send_alone(
        &self,
        connection: &mut impl AsyncConnection,
    ) -> RedisResult<Outcome<R>> {
        let reply = self.first().query_async(connection).await?;
        Ok(Outcome {
            done: vec![(self.positions[0], reply)],
            failed: Vec::new(),
        })
    }

    /// After an ASK, the client sends ASKING and then the whole pipeline to the other node. A read
    /// that came first would run there even if its key had not moved, so an EXISTS comes first.
    pub(super) fn pipeline(&self) -> Pipeline {
        let mut pipeline = Pipeline::with_capacity(1 + self.positions.len());
        pipeline.add_command(Cmd::exists(&self.first().request.steps[0].keys[0]));

        for &position in &self.positions {
            let Request {
                steps,
                is_transaction,
            } = &self.all[position].request;
            if *is_transaction {
                pipeline.cmd("MULTI");
            }
            for step in steps {
                pipeline.add_command(step.to_cmd());
            }
            if *is_transaction {
                pipeline.cmd("EXEC");
            }
        }
        pipeline
    }

    /// An error among the replies does not decode, so its read has failed.
    pub(super) fn decode(self, replies: RedisResult<Vec<Value>>) -> Outcome<R> {
        let mut replies = replies.unwrap_or_default().into_iter();
        replies.next();

        let mut outcome = Outcome {
            done: Vec::with_capacity(self.positions.len()),
            failed: Vec::new(),
        };
        for position in self.positions {
            match decode_next(&self.all[position], &mut replies) {
                Some(reply) => outcome.done.push((position, reply)),
                None => outcome.failed.push(position),
            }
        }
        outcome
    }

    fn first(&self) -> &'a Command<R, Read> {
        &self.all[self.positions[0]]
    }
}

/// It takes all the read's replies, even if it fails.
fn decode_next<R>(read: &Command<R, Read>, replies: &mut Replies) -> Option<R> {
    if !read.request.is_transaction {
        return (read.decode)(replies).ok();
    }

    // MULTI and each queued command have a reply before that of EXEC.
    match replies.nth(1 + read.request.steps.len())? {
        Value::Array(results) => (read.decode)(&mut results.into_iter()).ok(),
        _ => None,
    }
}

fn slot(request: &Request) -> u16 {
    request.steps[0].keys[0].slot()
}
