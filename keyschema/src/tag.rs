//! What a handle holds, and the keys that it builds.

use std::fmt;
use std::hash::{Hash, Hasher};

use keyschema_core::{Entry, Layout, Sections};

use crate::buffer::Buffer;
use crate::error::Error;
use crate::key::Key;
use crate::slot::{slot, slot_of_hashed};
use crate::writer::{Parts, Writer, Written, write};

/// An entity's hash tag, with its braces, written and hashed once.
#[derive(Clone)]
pub struct Tag {
    text: Buffer,
    slot: u16,
}

impl Tag {
    /// What the handle of untagged keys holds.
    pub const NONE: Self = Self {
        text: Buffer::EMPTY,
        slot: 0,
    };

    /// A tag that holds no text. `parts` include the braces.
    #[inline(always)]
    pub fn new(parts: impl Parts) -> Self {
        let mut tag = Self::NONE;
        tag.write(parts);
        tag
    }

    /// A tag that may hold text. `template` is the tag's own, for the error.
    #[inline(always)]
    pub fn checked<H>(
        layout: &Layout,
        template: &'static str,
        parts: impl Parts,
        handle: impl FnOnce(Self) -> H,
    ) -> Result<H, Error> {
        let mut tag = Self::NONE;
        let written = tag.write(parts);

        match layout.check_tag(&written.values, || tag.between_braces()) {
            Ok(()) => Ok(handle(tag)),
            Err(refused) => Err(Error::refused(template, layout.tag, refused)),
        }
    }

    /// A key with nothing but literal text around the tag: the common case, and quick to compile.
    #[inline(always)]
    pub fn fixed_key(
        &self,
        layout: &'static Layout,
        entry: usize,
        before: &str,
        after: &str,
    ) -> Key {
        self.key(layout, entry, (before, (self, after)))
    }

    /// A key that holds no text outside its tag.
    #[inline(always)]
    pub fn key(&self, layout: &'static Layout, entry: usize, parts: impl Parts) -> Key {
        let mut key = Key::empty(&layout.entries[entry]);
        self.write_key(&mut key, parts);
        key
    }

    /// A key that may hold text outside its tag.
    #[inline(always)]
    pub fn checked_key(
        &self,
        layout: &'static Layout,
        entry: usize,
        parts: impl Parts,
    ) -> Result<Key, Error> {
        let entry = &layout.entries[entry];
        let mut key = Key::empty(entry);
        let written = self.write_key(&mut key, parts);

        let sections = || self.sections(layout, &key, &written);
        match layout.check_key(entry, &written.values, sections) {
            Ok(()) => Ok(key),
            Err(refused) => Err(Error::refused(entry.template, entry.pieces(), refused)),
        }
    }

    /// The slot of all keys with this tag.
    #[inline]
    pub fn slot(&self) -> u16 {
        self.slot
    }

    /// The ID, without the tag's braces and literal text.
    #[inline]
    pub fn value(&self, layout: &Layout) -> &str {
        layout.tag_value(self.between_braces()).unwrap_or_default()
    }

    /// `Debug` for a handle.
    pub fn debug(&self, handle: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_str() {
            "" => f.write_str(handle),
            tag => f.debug_tuple(handle).field(&tag).finish(),
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        self.text.as_str()
    }

    #[inline(always)]
    fn between_braces(&self) -> &str {
        let text = self.text.as_str();
        text.get(1..text.len().saturating_sub(1))
            .unwrap_or_default()
    }

    #[inline(always)]
    fn write(&mut self, parts: impl Parts) -> Written {
        let written = write(&mut self.text, parts);

        let bytes = self.text.as_str().as_bytes();
        self.slot = slot_of_hashed(&bytes[1..bytes.len() - 1]);
        written
    }

    #[inline(always)]
    fn write_key(&self, key: &mut Key, parts: impl Parts) -> Written {
        let written = write(&mut key.text, parts);

        key.slot = match written.tag {
            Some(_) => self.slot,
            None => slot_of_hashed(key.as_bytes()),
        };
        written
    }

    #[inline(always)]
    fn sections<'k>(&'k self, layout: &Layout, key: &'k str, written: &Written) -> Sections<'k> {
        match &written.tag {
            Some(tag) => Sections {
                before: &key[written.prefix_len..tag.start],
                tag_value: self.value(layout),
                after: &key[tag.end..],
            },
            None => Sections {
                before: "",
                tag_value: "",
                after: &key[written.prefix_len..],
            },
        }
    }
}

impl Parts for &Tag {
    #[inline(always)]
    fn write(&self, writer: &mut Writer<'_>) {
        writer.tag(&self.text);
    }
}

impl PartialEq for Tag {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Tag {}

impl Hash for Tag {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

/// An earlier name. It is what older code would have built, so nothing in it is refused.
pub fn earlier_name(entry: &'static Entry, parts: impl Parts) -> Key {
    let mut key = Key::empty(entry);
    write(&mut key.text, parts);
    key.slot = slot(&key);
    key
}
