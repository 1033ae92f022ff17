//! One entry of a contract, and what a stored key of it holds.

use std::fmt;
use std::time::Duration;

use keyschema_core::bytes::without_prefix;
use keyschema_core::{RedisType, Template, values};

use super::build;
use super::schema::Schema;
use super::stored::ValueType;
use crate::error::Error;
use crate::key::Key;

/// One declared key. It is cheap to copy, and displays as `User::cart`.
///
/// [`Contract`](super::Contract) has an example.
#[derive(Clone, Copy)]
pub struct Entry {
    pub(super) schema: &'static Schema,
    pub(super) index: usize,
    pub(super) position: usize,
}

/// A stored key, taken apart. [`Contract`](super::Contract) has an example.
#[derive(Clone, Debug)]
pub struct Reading<'k> {
    entry: Entry,
    values: Vec<(&'static str, &'k str)>,
}

impl Entry {
    /// Builds a key with the code that accessors use, so it refuses exactly what they do.
    ///
    /// Each value is given by its name, and is spelled as it is in a key: an
    /// [`Escaped`](crate::Escaped) one is already encoded. A composite is given whole, as `id`, or
    /// field by field, as `id.tenant`. Values that the template does not hold are ignored.
    ///
    /// # Errors
    ///
    /// If a value is missing, is not how its type is written, or would be refused by an accessor.
    pub fn build(&self, values: &[(&str, &str)]) -> Result<Key, Error> {
        build::key(&self.schema.layout, self.index, &self.schema.prefix, values)
    }

    /// The struct that declares it.
    pub fn schema(&self) -> &'static Schema {
        self.schema
    }

    /// The name of its accessor.
    pub fn name(&self) -> &'static str {
        self.declared().name
    }

    /// The template as it was declared.
    pub fn template(&self) -> &'static str {
        self.declared().template
    }

    /// What it holds: for a hash the types of its fields and of its values, and otherwise one type.
    /// A key that is not typed has none.
    pub fn value_types(&self) -> &'static [ValueType] {
        &self.schema.value_types[self.index]
    }

    /// The type, if it declares one.
    pub fn redis_type(&self) -> Option<RedisType> {
        self.declared().redis_type
    }

    /// The longest life that its `#[ttl]` allows.
    pub fn ttl(&self) -> Option<Duration> {
        self.declared().ttl_ms.map(Duration::from_millis)
    }

    /// Its place in [`Contract::entries`](super::Contract::entries), for use as an array index.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Its record in the schema's [`layout`](Schema::layout), with its earlier names.
    pub fn declared(&self) -> &'static keyschema_core::Entry {
        &self.schema.layout.entries[self.index]
    }

    /// Its whole name piece by piece, with the prefix.
    pub fn pieces(&self) -> Template<'static> {
        let template = self.schema.layout.template(self.declared());
        template.with_prefix(self.schema.prefix.as_str())
    }

    /// Takes apart a key that this entry is known to own.
    pub(super) fn read(self, key: &str) -> Option<Reading<'_>> {
        let layout = &self.schema.layout;
        let key = without_prefix(key, self.schema.prefix.as_str())?;
        let reading = layout.read_as(self.index, key)?;

        let mut named = Vec::new();
        for (name, _) in values(layout.tag) {
            named.push((name, reading.tag_value));
        }

        let declared = self.declared();
        let others = values(declared.before).chain(values(declared.after));
        for (position, (name, _)) in others.enumerate() {
            named.push((name, reading.value(position)));
        }

        Some(Reading {
            entry: self,
            values: named,
        })
    }
}

impl<'k> Reading<'k> {
    /// The entry that owns the key.
    pub fn entry(&self) -> Entry {
        self.entry
    }

    /// Each value with its name, the tag's first, as [`Entry::build`] takes them.
    pub fn values(&self) -> &[(&'static str, &'k str)] {
        &self.values
    }

    /// The value of one placeholder, as it is spelled in the key.
    pub fn value(&self, name: &str) -> Option<&'k str> {
        let (_, value) = self.values.iter().find(|(known, _)| *known == name)?;
        Some(value)
    }
}

/// Entries of two contracts are never equal, even if those were loaded from the same JSON.
impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.declared(), other.declared())
    }
}

impl Eq for Entry {}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.schema.name, self.name())
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
