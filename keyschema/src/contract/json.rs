//! The JSON, field by field. `docs/contract.md` describes it, and what is stored must stay readable.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::part::Part;

/// The newest that can be read. A contract is written with the oldest that can express it.
pub(crate) const VERSION: u64 = 2;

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
    pub(crate) tag: Option<HashTag>,
    pub(crate) keys: Vec<Entry>,
    pub(crate) groups: Vec<Group>,
    pub(crate) scripts: Vec<Script>,
    pub(crate) opt_outs: Vec<OptOut>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) retired: Vec<EarlierName>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct HashTag {
    pub(crate) template: String,
    /// What stands between the braces.
    pub(crate) parts: Vec<Part>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct EarlierName {
    pub(crate) template: String,
    pub(crate) parts: Vec<Part>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) unprefixed: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) template: String,
    #[serde(rename = "type")]
    pub(crate) redis_type: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) value_types: Vec<ValueType>,
    pub(crate) ttl_ms: Option<u64>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) parameters: Option<Vec<String>>,
    pub(crate) before: Vec<Part>,
    pub(crate) after: Vec<Part>,
    pub(crate) was: Vec<EarlierName>,
    pub(crate) vectors: Vec<Vector>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ValueType {
    pub(crate) rust_type: String,
    pub(crate) format: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) spelling: Option<Part>,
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
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub(crate) parameters: Vec<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub(crate) members: Vec<Member>,
}

#[derive(Serialize)]
pub(crate) struct Member {
    pub(crate) key: String,
    pub(crate) arguments: Vec<Argument>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Argument {
    Parameter(String),
    Constant(String),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Script {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) keys: Vec<String>,
    pub(crate) args: Vec<String>,
    pub(crate) checked: String,
    pub(crate) portable: bool,
    #[serde(skip_deserializing)]
    pub(crate) source: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OptOut {
    pub(crate) subject: String,
    pub(crate) reason: String,
}
