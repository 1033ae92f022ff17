//! What goes with a write, so that its key expires as declared.
//!
//! `PEXPIRE key ms LT` gives an expiry to a key that has none or a later one, and renews nothing. That
//! is all that a write needs which has failed, has changed nothing, or is to keep the life.

use std::sync::LazyLock;
use std::time::Duration;

use redis::{Cmd, RedisResult};

use super::errors;
use super::step::{Effect, Step};

/// Runs a command, and renews the life only if that has changed the key. A transaction cannot look
/// at a reply. The script is sent whole inside one, so its comments are here:
///
/// - The command is its first write, since a server that is out of memory refuses only that one. So
///   it must ask beforehand whether it may set the expiry.
/// - `unpack` takes about 8,000 values. Any command with that many replies with a count.
/// - A Lua number would round the reply of HINCRBY, so the field is read as text.
/// - LTRIM does not say whether it has removed anything.
const IF_CHANGED: &str = include_str!("if_changed.lua");

static IF_CHANGED_SHA: LazyLock<String> =
    LazyLock::new(|| sha1_smol::Sha1::from(IF_CHANGED).digest().to_string());

/// A server adds the present time to a life. If that overflowed, it would refuse the expiry and keep
/// the write.
const MAX_LIFE_MILLIS: u64 = 1 << 62;

/// What is sent for one step.
pub(super) struct Commands {
    /// Its reply is the step's.
    pub(super) main: Cmd,
    /// It must follow in the same transaction.
    pub(super) expiry: Option<Cmd>,
    /// If `main` is an EVAL, the same as an EVALSHA.
    pub(super) by_hash: Option<Cmd>,
}

/// The lives of a step's key, in milliseconds.
#[derive(Clone, Copy)]
struct Lives {
    /// The `#[ttl]`.
    limit: Option<u64>,
    /// What a change gives it.
    life: u64,
}

pub(super) fn commands(step: &Step) -> RedisResult<Commands> {
    if step.effect == Effect::None {
        return Ok(Commands::only(step.to_cmd()));
    }

    match lives(step)? {
        Some(lives) => Ok(with_life(step, lives)),
        None => without_life(step).map(Commands::only),
    }
}

fn lives(step: &Step) -> RedisResult<Option<Lives>> {
    let key = &step.keys[0];
    let limit = key.entry.ttl_ms;
    let Some(life) = step.life.map(millis).or(limit) else {
        return Ok(None);
    };

    let reason = if life == 0 {
        "a life of zero would delete it; use `del`"
    } else if limit.is_some_and(|limit| life > limit) {
        "`expire_in` is longer than its `#[ttl]`"
    } else if limit.unwrap_or(life) > MAX_LIFE_MILLIS {
        "its life is longer than Redis can store"
    } else {
        return Ok(Some(Lives { limit, life }));
    };
    Err(errors::refused(key.template(), reason))
}

fn millis(life: Duration) -> u64 {
    let millis = life.as_nanos().div_ceil(1_000_000);
    millis.try_into().unwrap_or(u64::MAX)
}

fn without_life(step: &Step) -> RedisResult<Cmd> {
    let mut command = step.to_cmd();

    match step.effect {
        Effect::Replaces if !step.renews => _ = command.arg("KEEPTTL"),
        Effect::Renews => {
            let reason = "it has no `#[ttl]` to renew; declare one, or add `expire_in`";
            return Err(errors::refused(step.keys[0].template(), reason));
        }
        _ => {}
    }
    Ok(command)
}

fn with_life(step: &Step, lives: Lives) -> Commands {
    let Lives { limit, life } = lives;

    // Otherwise a change and a failure need the same expiry.
    let depends_on_reply = step.renews || Some(life) != limit;
    if step.effect == Effect::MayChange && depends_on_reply {
        return if_changed(step, lives);
    }

    let pexpire = |millis: u64, renews: bool| {
        let mut command = redis::cmd("PEXPIRE");
        command.arg(&step.keys[0]).arg(millis);
        command.arg((!renews).then_some("LT"));
        command
    };

    let mut main = step.to_cmd();
    let expiry = match step.effect {
        Effect::Renews if step.renews => return Commands::only(pexpire(life, step.renews)),
        Effect::Replaces if step.renews => {
            main.arg(("PX", life));
            None
        }
        Effect::Replaces => {
            main.arg("KEEPTTL");
            Some(pexpire(life, false))
        }
        Effect::Creates => {
            main.arg(("PX", life));

            // If the key is there, it is another caller's, whose life this one must not shorten.
            limit.map(|limit| pexpire(limit, false))
        }
        _ => Some(pexpire(life, step.renews)),
    };

    Commands {
        expiry,
        ..Commands::only(main)
    }
}

fn if_changed(step: &Step, Lives { limit, life }: Lives) -> Commands {
    let limit = limit.map_or(String::new(), |limit| limit.to_string());
    let call = |name: &str, script: &str| {
        let mut command = redis::cmd(name);
        command.arg((script, 1, &step.keys[0]));
        command.arg((&limit, life, step.renews, step.name()));
        command.arg(&step.args);
        command
    };

    Commands {
        by_hash: Some(call("EVALSHA", &IF_CHANGED_SHA)),
        ..Commands::only(call("EVAL", IF_CHANGED))
    }
}

impl Commands {
    fn only(main: Cmd) -> Self {
        Self {
            main,
            expiry: None,
            by_hash: None,
        }
    }
}
