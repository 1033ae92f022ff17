//! Something that is wrong with some requests. This struct is its JSON.

use serde::Serialize;

use crate::reason::Reason;

#[derive(Default, Serialize)]
pub struct Finding {
    pub kind: &'static str,
    pub requests: u64,
    /// A template, a command with its keys, a database or a primary.
    pub subject: String,
    pub message: String,
    pub cure: &'static str,
    pub example: Option<String>,

    // Only requests across slots have these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
}
