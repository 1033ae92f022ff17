//! The errors that are ours. They name a template, and never a value.

use redis::{ErrorKind, RedisError, RedisResult, Value};

/// For a command that is not sent.
pub(super) fn refused(template: &str, reason: &str) -> RedisError {
    let detail = format!("cannot use `{template}`: {reason}");
    (ErrorKind::Client, "refused by keyschema", detail).into()
}

/// redis-rs's own error would quote the reply.
pub(super) fn undecodable(template: &str) -> RedisError {
    let message = "the reply is not of the declared type";
    let detail = format!("in a key `{template}`");
    (ErrorKind::UnexpectedReturnType, message, detail).into()
}

/// Takes the next reply, which is for a key with this template.
pub(super) fn decode_next<R>(
    replies: &mut impl Iterator<Item = Value>,
    decode: fn(Value) -> Option<R>,
    template: &str,
) -> RedisResult<R> {
    let decoded = replies.next().and_then(decode);
    decoded.ok_or_else(|| undecodable(template))
}

pub(super) fn watched_key_changed() -> RedisError {
    let message = "the transaction did not run, since a watched key has changed";
    (ErrorKind::Client, message).into()
}
