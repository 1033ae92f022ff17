//! The JSON, field by field. `docs/contract.md` describes it, and what is stored must stay readable.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::part::Part;

pub(crate) const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Document {
    pub(crate) version: u64,
    pub(crate) schemas: Vec<Schema>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Schema {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) prefixed: bool,
    pub(crate) tag: Option<Parts>,
    pub(crate) keys: Vec<Entry>,
    pub(crate) groups: Vec<Group>,
    pub(crate) scripts: Vec<Script>,
    pub(crate) opt_outs: Vec<OptOut>,
}

/// A tag, without its braces, or the whole of an earlier name.
#[derive(Serialize, Deserialize)]
pub(crate) struct Parts {
    pub(crate) template: String,
    pub(crate) parts: Vec<Part>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) template: String,
    #[serde(rename = "type")]
    pub(crate) redis_type: Option<String>,
    pub(crate) ttl_ms: Option<u64>,
    pub(crate) before: Vec<Part>,
    pub(crate) after: Vec<Part>,
    pub(crate) was: Vec<Parts>,
    pub(crate) vectors: Vec<Vector>,
}

/// It has either `key` and `slot`, or `refused`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Vector {
    pub(crate) values: Values,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) slot: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) refused: Option<String>,
}

/// By placeholder, with a composite's fields as `id.tenant`.
pub(crate) type Values = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Group {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) keys: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Script {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) keys: Vec<String>,
    pub(crate) args: Vec<String>,
    pub(crate) checked: String,
    pub(crate) portable: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OptOut {
    pub(crate) subject: String,
    pub(crate) reason: String,
}
