//! What a contract says beyond its layouts, and a loaded `Contract` does not keep.

use anyhow::Result;
use serde::Deserialize;

#[derive(Deserialize)]
struct Document {
    schemas: Vec<Schema>,
}

#[derive(Deserialize)]
pub struct Schema {
    pub description: String,
    pub keys: Vec<Entry>,
    pub groups: Vec<Group>,
    pub scripts: Vec<Script>,
}

#[derive(Deserialize)]
pub struct Entry {
    pub description: String,
    /// With those that only earlier names have. Without it, they are in the order of the template.
    pub parameters: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Group {
    pub name: String,
    pub description: String,
    pub keys: Vec<String>,
    #[serde(default)]
    pub parameters: Vec<String>,
    /// Without it, no key of the group takes a value, or the contract is too old to say which.
    pub members: Option<Vec<Member>>,
}

#[derive(Clone, Deserialize)]
pub struct Member {
    pub key: String,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Argument {
    Parameter(String),
    Constant(String),
}

#[derive(Deserialize)]
pub struct Script {
    pub name: String,
    pub description: String,
    pub keys: Vec<String>,
    pub args: Vec<String>,
    pub source: Option<String>,
}

pub fn read(json: &[u8]) -> Result<Vec<Schema>> {
    Ok(serde_json::from_slice::<Document>(json)?.schemas)
}
