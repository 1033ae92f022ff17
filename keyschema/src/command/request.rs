//! From steps to one message, and from its reply to theirs. Sync and async share all of this.

use redis::{Cmd, Pipeline, RedisResult, Value};

use super::errors;
use super::expiry::{self, Scripts};
use super::step::Step;
use crate::same_slot::ensure_same_tag;

#[derive(Clone)]
pub(super) struct Request {
    pub(super) steps: Vec<Step>,
    pub(super) form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// One step, which needs a transaction only for its expiry.
    Single,
    /// All steps are GETs.
    Mget,
    Transaction,
}

pub(super) struct Message {
    pub(super) body: Body,
    /// For each step, where its reply is to come from.
    sources: Vec<Source>,
}

pub(super) enum Body {
    Nothing,
    Plain(Cmd),
    /// A node may not know the script yet.
    Script(Cmd),
    Mget(Cmd),
    Transaction(Pipeline),
}

enum Source {
    Known(Value),
    Sent { has_expiry: bool },
}

impl Request {
    pub(super) fn of_step(step: Step) -> Self {
        Self {
            steps: vec![step],
            form: Form::Single,
        }
    }

    /// Nothing is to be sent if any step is refused.
    pub(super) fn message(&self, scripts: Scripts) -> RedisResult<Message> {
        if let Some(refusal) = self.steps.iter().find_map(|step| step.refusal.clone()) {
            return Err(refusal);
        }

        match self.form {
            Form::Single => self.pack(scripts),
            Form::Mget => Ok(self.mget()),
            Form::Transaction => {
                ensure_same_tag(self.steps.iter().flat_map(|step| &step.keys))?;

                // NOSCRIPT could not be retried in order.
                self.pack(Scripts::BySource)
            }
        }
    }

    fn mget(&self) -> Message {
        let mut command = redis::cmd("MGET");
        let mut sources = Vec::new();
        for step in &self.steps {
            command.arg(&step.keys);
            sources.push(Source::Sent { has_expiry: false });
        }

        Message {
            body: Body::Mget(command),
            sources,
        }
    }

    fn pack(&self, scripts: Scripts) -> RedisResult<Message> {
        let mut commands = Vec::new();
        let mut sources = Vec::new();
        let mut has_script = false;

        for step in &self.steps {
            if let Some(reply) = &step.known_reply {
                sources.push(Source::Known(reply.clone()));
                continue;
            }

            let sent = expiry::commands(step, scripts)?;
            has_script |= sent.has_script;
            sources.push(Source::Sent {
                has_expiry: sent.expiry.is_some(),
            });
            commands.push(sent.main);
            commands.extend(sent.expiry);
        }

        // One command is atomic by itself, but only a transaction heeds WATCH.
        let is_alone = commands.len() == 1 && self.form == Form::Single;
        let body = match commands.pop_if(|_| is_alone) {
            Some(command) if has_script => Body::Script(command),
            Some(command) => Body::Plain(command),
            None if commands.is_empty() => Body::Nothing,
            None => Body::Transaction(transaction(commands)),
        };
        Ok(Message { body, sources })
    }
}

impl Message {
    /// The reply of each step, from that to the one command or to EXEC.
    pub(super) fn replies(self, reply: Value) -> RedisResult<Vec<Value>> {
        let received = match (self.body, reply.extract_error()?) {
            (Body::Mget(_) | Body::Transaction(_), Value::Array(replies)) => replies,
            (Body::Transaction(_), Value::Nil) => return Err(errors::watched_key_changed()),
            (_, reply) => vec![reply],
        };

        let mut received = received.into_iter();
        let mut replies = Vec::with_capacity(self.sources.len());
        for source in self.sources {
            match source {
                Source::Known(reply) => replies.push(reply),
                Source::Sent { has_expiry } => {
                    replies.extend(received.next());
                    if has_expiry {
                        received.next();
                    }
                }
            }
        }
        Ok(replies)
    }
}

fn transaction(commands: Vec<Cmd>) -> Pipeline {
    let mut pipeline = Pipeline::with_capacity(commands.len());
    pipeline.atomic();
    for command in commands {
        pipeline.add_command(command);
    }
    pipeline
}
