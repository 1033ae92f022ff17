//! What is known of a value without running the script.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value<'p> {
    Unknown,
    Nil,
    Bool(bool),
    Number(f64),
    Text(&'p str),
    /// From KEYS, at this index from zero if that is known.
    Key(Option<usize>),
    /// It starts with a `prefix(..)` argument, so it is a key of the same slot.
    Prefixed,
    /// Certainly not from KEYS, and nor is anything inside it. With the line that it came from.
    Foreign(Source, usize),
    /// KEYS or ARGV itself.
    Table(Table),
    /// A global, or a field of one such as `redis.call`, as (`redis`, `call`).
    Library(&'p str, &'p str),
    /// What `ipairs` gives for a table.
    Iterator(Iterated),
    Function(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Argument,
    Literal,
    Concatenation,
    Reply,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Table {
    Keys,
    Argv,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Iterated {
    Table(Table),
    Foreign(Source, usize),
}

impl Value<'_> {
    /// Where it comes from, if that is certainly not KEYS. A literal has no line of its own.
    pub(super) fn foreign(self) -> Option<(Source, usize)> {
        match self {
            Self::Foreign(source, line) => Some((source, line)),
            Self::Text(_) | Self::Number(_) => Some((Source::Literal, 0)),
            _ => None,
        }
    }

    pub(super) fn truth(self) -> Option<bool> {
        match self {
            Self::Nil | Self::Bool(false) => Some(false),
            Self::Bool(true)
            | Self::Number(_)
            | Self::Text(_)
            | Self::Table(_)
            | Self::Function(_) => Some(true),
            _ => None,
        }
    }

    pub(super) fn equals(self, other: Self) -> Option<bool> {
        let is_constant = |value| {
            matches!(
                value,
                Self::Nil | Self::Bool(_) | Self::Number(_) | Self::Text(_)
            )
        };
        (is_constant(self) && is_constant(other)).then(|| self == other)
    }

    /// What is known of a value that is one or the other.
    pub(super) fn either(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Key(_), Self::Key(_)) => Self::Key(None),
            (Self::Key(_), Self::Prefixed) | (Self::Prefixed, Self::Key(_)) => Self::Key(None),
            // Nothing is no key at all, so only the other matters; but that is no longer a constant.
            (Self::Nil | Self::Bool(false), value) | (value, Self::Nil | Self::Bool(false)) => {
                match value.foreign() {
                    Some((source, line)) => Self::Foreign(source, line),
                    None if matches!(value, Self::Key(_) | Self::Prefixed) => value,
                    None => Self::Unknown,
                }
            }
            _ => match (self.foreign(), other.foreign()) {
                (Some((source, line)), Some(_)) => Self::Foreign(source, line),
                _ => Self::Unknown,
            },
        }
    }
}

/// The values of an argument list or of a call.
#[derive(Clone, Default)]
pub(super) struct Values<'p> {
    pub(super) known: Vec<Value<'p>>,
    /// Any number more like this one.
    pub(super) more: Option<Value<'p>>,
}

impl<'p> Values<'p> {
    pub(super) const UNKNOWN: Self = Self {
        known: Vec::new(),
        more: Some(Value::Unknown),
    };

    pub(super) fn one(value: Value<'p>) -> Self {
        Self {
            known: vec![value],
            more: None,
        }
    }

    pub(super) fn get(&self, index: usize) -> Value<'p> {
        self.known
            .get(index)
            .copied()
            .or(self.more)
            .unwrap_or(Value::Nil)
    }

    pub(super) fn skip(&self, count: usize) -> Self {
        Self {
            known: self.known.iter().skip(count).copied().collect(),
            more: self.more,
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Value<'p>> {
        self.known.iter().copied().chain(self.more)
    }

    pub(super) fn either(&self, other: &Self) -> Self {
        let len = self.known.len().max(other.known.len());
        let more = (self.more.is_some() || other.more.is_some())
            .then(|| self.get(len).either(other.get(len)));
        Self {
            known: (0..len)
                .map(|index| self.get(index).either(other.get(index)))
                .collect(),
            more,
        }
    }
}
