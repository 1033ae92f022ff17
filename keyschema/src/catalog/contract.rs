//! The JSON contract. `docs/contract.md` describes each field; what is stored must stay readable.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::description::Description;
use super::vectors;
use crate::layout::{Piece, Shape};

pub const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Contract {
    pub version: u64,
    pub schemas: Vec<Schema>,
}

#[derive(Serialize, Deserialize)]
pub struct Schema {
    pub name: String,
    pub description: String,
    pub prefixed: bool,
    pub tag: Option<Template>,
    pub keys: Vec<Key>,
    pub groups: Vec<Group>,
    pub scripts: Vec<Script>,
    pub opt_outs: Vec<OptOut>,
}

/// A tag, without its braces, or the whole of an earlier name.
#[derive(Serialize, Deserialize)]
pub struct Template {
    pub template: String,
    pub parts: Vec<Part>,
}

#[derive(Serialize, Deserialize)]
pub struct Key {
    pub name: String,
    pub description: String,
    pub template: String,
    #[serde(rename = "type")]
    pub redis_type: Option<String>,
    pub ttl_ms: Option<u64>,
    pub before: Vec<Part>,
    pub after: Vec<Part>,
    pub was: Vec<Template>,
    pub vectors: Vec<Vector>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Part {
    Literal {
        text: String,
    },
    TagValue,
    Integer {
        name: String,
        min: String,
        max: String,
        zero: bool,
    },
    Uuid {
        name: String,
    },
    Ipv4 {
        name: String,
    },
    Ipv6 {
        name: String,
    },
    Ip {
        name: String,
    },
    Hex {
        name: String,
        bytes: u32,
    },
    Date {
        name: String,
    },
    Word {
        name: String,
        words: Vec<String>,
    },
    Text {
        name: String,
    },
    Escaped {
        name: String,
    },
    Composite {
        name: String,
        parts: Vec<Part>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Vector {
    pub values: Values,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
}

/// By placeholder, with a composite's fields as `id.tenant`.
pub type Values = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub description: String,
    pub keys: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Script {
    pub name: String,
    pub description: String,
    pub keys: Vec<String>,
    pub args: Vec<String>,
    pub checked: String,
    pub portable: bool,
}

#[derive(Serialize, Deserialize)]
pub struct OptOut {
    pub subject: String,
    pub reason: String,
}

impl Contract {
    pub(super) fn new(schemas: &[&Description]) -> Self {
        Self {
            version: VERSION,
            schemas: schemas.iter().map(|schema| Schema::new(schema)).collect(),
        }
    }
}

impl Schema {
    fn new(schema: &Description) -> Self {
        let layout = schema.layout;
        let strings = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect();
        let keys =
            schema
                .keys
                .iter()
                .zip(layout.entries)
                .enumerate()
                .map(|(index, (key, entry))| Key {
                    name: key.name.into(),
                    description: key.description.into(),
                    template: entry.template.into(),
                    redis_type: key.redis_type.map(Into::into),
                    ttl_ms: entry.ttl_ms,
                    before: parts(entry.before),
                    after: parts(entry.after),
                    was: entry
                        .was
                        .iter()
                        .map(|old| Template {
                            template: old.template.into(),
                            parts: parts(old.after),
                        })
                        .collect(),
                    vectors: vectors::of_entry(layout, index),
                });
        let groups = schema.groups.iter().map(|group| Group {
            name: group.name.into(),
            description: group.description.into(),
            keys: strings(group.keys),
        });
        let scripts = schema.scripts.iter().map(|script| Script {
            name: script.name.into(),
            description: script.description.into(),
            keys: strings(script.keys),
            args: strings(script.args),
            checked: script.checked.into(),
            portable: script.is_portable,
        });
        let opt_outs = schema
            .all_opt_outs()
            .into_iter()
            .map(|(subject, reason)| OptOut {
                subject: subject.into(),
                reason: reason.into(),
            });
        Self {
            name: schema.name.into(),
            description: schema.description.into(),
            prefixed: layout.prefix.is_some(),
            tag: (!layout.tag.is_empty()).then(|| Template {
                template: schema.tag.into(),
                parts: parts(layout.tag),
            }),
            keys: keys.collect(),
            groups: groups.collect(),
            scripts: scripts.collect(),
            opt_outs: opt_outs.collect(),
        }
    }
}

fn parts(pieces: &[Piece]) -> Vec<Part> {
    let part = |piece: &Piece| {
        let (name, shape) = match *piece {
            Piece::Literal(text) => return Part::Literal { text: text.into() },
            Piece::Repeat => return Part::TagValue,
            Piece::Value(name, shape) => (name.into(), shape),
        };
        match *shape {
            Shape::Integer(range) => Part::Integer {
                name,
                min: range.min.into(),
                max: range.max.into(),
                zero: range.allows_zero,
            },
            Shape::Uuid => Part::Uuid { name },
            Shape::Ipv4 => Part::Ipv4 { name },
            Shape::Ipv6 => Part::Ipv6 { name },
            Shape::Ip => Part::Ip { name },
            Shape::Hex(bytes) => Part::Hex {
                name,
                bytes: bytes as u32,
            },
            Shape::Date => Part::Date { name },
            Shape::Words(words) => Part::Word {
                name,
                words: words.iter().map(|word| word.to_string()).collect(),
            },
            Shape::Text => Part::Text { name },
            Shape::Escaped => Part::Escaped { name },
            Shape::Composite(fields) => Part::Composite {
                name,
                parts: parts(fields),
            },
        }
    };
    pieces.iter().map(part).collect()
}
