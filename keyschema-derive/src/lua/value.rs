//! What is known of a value without running the script.

use super::program::FunctionId;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value<'p> {
    Unknown,
    Nil,
    Bool(bool),
    Number(f64),
    Text(&'p str),
    /// One of KEYS, with its index from zero if that is known.
    Key(Option<usize>),
    /// Text that starts with a `prefix(..)` argument, and so is a key of the same slot.
    Prefixed,
    /// Certainly not from KEYS, and nor is anything inside it.
    Foreign(Origin),
    /// KEYS or ARGV itself.
    Table(Table),
    /// Any other global, such as `redis` or `unpack`.
    Global(&'p str),
    /// A field of a global: `redis.call` is `Library("redis", "call")`.
    Library(&'p str, &'p str),
    /// What `ipairs` or `pairs` gives for a table.
    Iterator(Iterated),
    /// A function that the script defines.
    Function(FunctionId),
}

/// Where a value comes from, when that is not KEYS.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Argument { line: usize },
    Literal,
    Concatenation { line: usize },
    Reply { line: usize },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Table {
    Keys,
    Argv,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Iterated {
    Table(Table),
    Foreign(Origin),
}

impl Value<'_> {
    /// Where it comes from, if that is certainly not KEYS.
    pub(super) fn foreign_origin(self) -> Option<Origin> {
        match self {
            Self::Foreign(origin) => Some(origin),
            Self::Text(_) | Self::Number(_) => Some(Origin::Literal),
            _ => None,
        }
    }

    /// Whether it counts as true in a condition, if that is known.
    pub(super) fn truth(self) -> Option<bool> {
        match self {
            Self::Nil => Some(false),
            Self::Bool(value) => Some(value),
            Self::Number(_) | Self::Text(_) | Self::Table(_) | Self::Function(_) => Some(true),
            _ => None,
        }
    }

    /// The result of Lua's `==`, if that is known.
    pub(super) fn equals(self, other: Self) -> Option<bool> {
        if self.is_constant() && other.is_constant() {
            Some(self == other)
        } else {
            None
        }
    }

    /// Lua's `not`.
    pub(super) fn negated(self) -> Self {
        match self.truth() {
            Some(truth) => Self::Bool(!truth),
            None => Self::Unknown,
        }
    }

    /// What is known of a value that is one or the other.
    pub(super) fn either(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        if self.is_key() && other.is_key() {
            return Self::Key(None);
        }
        if self.truth() == Some(false) {
            return other.or_nil();
        }
        if other.truth() == Some(false) {
            return self.or_nil();
        }

        match (self.foreign_origin(), other.foreign_origin()) {
            (Some(origin), Some(_)) => Self::Foreign(origin),
            _ => Self::Unknown,
        }
    }

    /// What is known of a value that is this one, or else `nil` or `false`. Those two are never
    /// keys, so it is as good or bad a key as before, but it is no longer a constant.
    fn or_nil(self) -> Self {
        if self.is_key() {
            return self;
        }
        self.foreign_origin().map_or(Self::Unknown, Self::Foreign)
    }

    /// Whether it is certainly a key of the script's slot.
    pub(super) fn is_key(self) -> bool {
        matches!(self, Self::Key(_) | Self::Prefixed)
    }

    fn is_constant(self) -> bool {
        matches!(
            self,
            Self::Nil | Self::Bool(_) | Self::Number(_) | Self::Text(_)
        )
    }
}

/// The arguments or the results of a call.
#[derive(Clone, Default)]
pub(super) struct Values<'p> {
    pub(super) known: Vec<Value<'p>>,
    /// After those come any number of values like this one.
    pub(super) more: Option<Value<'p>>,
}

impl<'p> Values<'p> {
    pub(super) const UNKNOWN: Self = Self::any_number_of(Value::Unknown);

    pub(super) fn one(value: Value<'p>) -> Self {
        Self {
            known: vec![value],
            more: None,
        }
    }

    pub(super) fn one_or_more(value: Value<'p>) -> Self {
        Self {
            known: vec![value],
            more: Some(value),
        }
    }

    pub(super) const fn any_number_of(value: Value<'p>) -> Self {
        Self {
            known: Vec::new(),
            more: Some(value),
        }
    }

    /// As in Lua, a value past the end is `nil`.
    pub(super) fn get(&self, index: usize) -> Value<'p> {
        match self.known.get(index) {
            Some(&value) => value,
            None => self.more.unwrap_or(Value::Nil),
        }
    }

    pub(super) fn skip(&self, count: usize) -> Self {
        Self {
            known: self.known.iter().skip(count).copied().collect(),
            more: self.more,
        }
    }

    /// The known values, and then `more` once.
    pub(super) fn iter(&self) -> impl Iterator<Item = Value<'p>> {
        self.known.iter().copied().chain(self.more)
    }

    /// What is known of a list that is one or the other.
    pub(super) fn either(&self, other: &Self) -> Self {
        let either_at = |index| self.get(index).either(other.get(index));
        let len = self.known.len().max(other.known.len());
        let has_more = self.more.is_some() || other.more.is_some();

        Self {
            known: (0..len).map(either_at).collect(),
            more: if has_more { Some(either_at(len)) } else { None },
        }
    }
}
