//! What a key holds.

use std::fmt;

/// The type that an entry declares, as in `cart: hash = ".."`.
///
/// ```
/// use keyschema_core::RedisType;
///
/// assert_eq!(RedisType::from_name("zset"), Some(RedisType::Zset));
/// assert_eq!(RedisType::Json.name(), "json");
/// assert_eq!(RedisType::Json.type_reply(), Some("ReJSON-RL"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RedisType {
    /// A string, a bitmap or a HyperLogLog.
    String,
    /// A hash.
    Hash,
    /// A list.
    List,
    /// A set.
    Set,
    /// A sorted set, or a geo index.
    Zset,
    /// A stream.
    Stream,
    /// A document of the JSON module.
    Json,
    /// A pub/sub channel. It stores nothing, and its name never collides with a key's.
    Channel,
}

impl RedisType {
    /// Every type, in the order in which messages list them.
    pub const ALL: &[Self] = &[
        Self::String,
        Self::Hash,
        Self::List,
        Self::Set,
        Self::Zset,
        Self::Stream,
        Self::Json,
        Self::Channel,
    ];

    /// The name in a schema and in a contract.
    pub const fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Hash => "hash",
            Self::List => "list",
            Self::Set => "set",
            Self::Zset => "zset",
            Self::Stream => "stream",
            Self::Json => "json",
            Self::Channel => "channel",
        }
    }

    /// As a schema declares it with these value types, such as `hash<String, u32>`.
    pub fn written(self, value_types: &[String]) -> String {
        match value_types {
            [] => self.name().to_owned(),
            _ => format!("{self}<{}>", value_types.join(", ")),
        }
    }

    /// The type that has this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|known| known.name() == name)
    }

    /// What the command TYPE replies for such a key. A channel is no key, so it has no reply.
    pub const fn type_reply(self) -> Option<&'static str> {
        match self {
            Self::Json => Some("ReJSON-RL"),
            Self::Channel => None,
            _ => Some(self.name()),
        }
    }
}

impl fmt::Display for RedisType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
