//! A server's errors, in words that give away no key.

use redis::RedisError;

use super::node::Node;
use crate::output::printable;

/// An error without the keys or arguments that a server may quote in it.
pub fn describe(error: &RedisError) -> String {
    let text = error.to_string();

    // The refusal of a command names only that command, but the refusal of a key may name the key.
    if error.code() == Some("NOPERM") && !text.ends_with("command") {
        return "NOPERM: this user may not access some keys".to_owned();
    }
    if error.is_timeout() {
        return "timed out".to_owned();
    }

    let without_arguments = text.split(", with args").next().unwrap_or_default();
    printable(without_arguments)
}

/// As [`describe`], after the node's address.
pub fn describe_at(node: &Node, error: &RedisError) -> String {
    format!("{node}: {}", describe(error))
}
