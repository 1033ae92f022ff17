//! A server's errors, in words that give away no key.

use redis::RedisError;

use super::node::Node;
use crate::output::printable;

/// An error without the keys or arguments that a server, or the client, may quote in it.
pub fn describe(error: &RedisError) -> String {
    if error.is_timeout() {
        return "timed out".to_owned();
    }
    let text = match (error.code(), error.detail()) {
        (Some(code), Some(detail)) => format!("{code} {detail}"),
        _ => error.to_string(),
    };

    // A refusal quotes the command's name, and then perhaps its arguments.
    if is_refusal(error) {
        return printable(text.split(", with args").next().unwrap_or_default());
    }
    if error.code() == Some("NOPERM") {
        return "NOPERM this user may not access some keys".to_owned();
    }

    let quotes = [" '", " \"", " `", "("].map(|start| text.find(start));
    match quotes.into_iter().flatten().min() {
        Some(first) if !error.is_io_error() => printable(&text[..first]) + " …",
        _ => printable(&text),
    }
}

/// As [`describe`], after the node's address.
pub fn describe_at(node: &Node, error: &RedisError) -> String {
    format!("{node}: {}", describe(error))
}

/// Whether the server lacks the command, or denies it to this user.
pub fn is_refusal(error: &RedisError) -> bool {
    const SIGNS: [&str; 5] = [
        "unknown command",
        "unknown subcommand",
        "no permissions to run",
        "not allowed",
        "not supported",
    ];

    // What follows a quote could be a key that holds any of those.
    let detail = error.detail().unwrap_or_default().to_lowercase();
    let start = detail.split(['\'', '"', '`']).next().unwrap_or_default();

    let has_sign = SIGNS.iter().any(|sign| start.contains(sign));
    has_sign && matches!(error.code(), Some("ERR" | "NOPERM"))
}
