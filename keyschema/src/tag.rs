//! What a handle holds, and the keys that it builds.

use std::fmt;

use crate::buffer::Buffer;
use crate::layout::read::Sections;
use crate::layout::{Entry, Layout};
use crate::writer::{Hashed, Notes, Parts, Sink, Writer, render};
use crate::{Error, Key, verify};

/// An entity's hash tag, with its braces, rendered and hashed once.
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
        let (text, slot) = render(&parts, Hashed::BetweenBraces, None);
        Self { text, slot }
    }

    /// A tag that may hold text. `template` is the tag's own, for the error.
    #[inline(always)]
    pub fn checked<H>(
        layout: &Layout,
        template: &'static str,
        parts: impl Parts,
        handle: impl FnOnce(Self) -> H,
    ) -> Result<H, Error> {
        let mut notes = Notes::new();
        let (text, slot) = render(&parts, Hashed::BetweenBraces, Some(&mut notes));
        let refused = match notes.refused {
            None if notes.values > 1 => verify::tag(
                layout,
                between_braces(text.clone().as_str()),
                &notes.lengths,
            ),
            refused => refused,
        };
        match refused {
            Some(refused) => Err(verify::error(template, layout.tag, refused)),
            None => Ok(handle(Self { text, slot })),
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
        self.key::<true>(layout, entry, (before, (self, after)))
    }

    /// A key that holds no text outside its tag.
    #[inline(always)]
    pub fn key<const TAGGED: bool>(
        &self,
        layout: &'static Layout,
        entry: usize,
        parts: impl Parts,
    ) -> Key {
        self.render::<TAGGED>(&layout.entries[entry], &parts, None)
    }

    /// A key that may hold text outside its tag.
    #[inline(always)]
    pub fn checked_key<const TAGGED: bool>(
        &self,
        layout: &'static Layout,
        entry: usize,
        parts: impl Parts,
    ) -> Result<Key, Error> {
        let (entry, mut notes) = (&layout.entries[entry], Notes::new());
        let key = self.render::<TAGGED>(entry, &parts, Some(&mut notes));
        let refused = match notes.refused {
            None if notes.values > 1 || !entry.rivals.is_empty() => {
                let written = (notes.values > 1).then_some(&notes.lengths);
                verify::key(layout, entry, self.sections(layout, &key, &notes), written)
            }
            refused => refused,
        };
        match refused {
            Some(refused) => Err(verify::error(entry.template, entry.pieces(), refused)),
            None => Ok(key),
        }
    }

    #[inline(always)]
    fn render<const TAGGED: bool>(
        &self,
        entry: &'static Entry,
        parts: &impl Parts,
        notes: Option<&mut Notes>,
    ) -> Key {
        let (text, slot) = render(
            parts,
            if TAGGED { Hashed::Nothing } else { Hashed::All },
            notes,
        );
        Key {
            text,
            entry,
            slot: if TAGGED { self.slot } else { slot },
        }
    }

    #[inline(always)]
    fn sections<'k>(&'k self, layout: &Layout, key: &'k str, notes: &Notes) -> Sections<'k> {
        let start = layout.prefix().len();
        if notes.tag.is_empty() {
            return Sections {
                before: "",
                tag_value: "",
                after: &key[start..],
            };
        }
        Sections {
            before: &key[start..notes.tag.start],
            tag_value: self.value(layout),
            after: &key[notes.tag.end..],
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        self.text.as_str()
    }

    /// The ID, without the tag's braces and literal text.
    #[inline]
    pub fn value(&self, layout: &Layout) -> &str {
        layout
            .tag_value(between_braces(self.text.as_str()))
            .unwrap_or_default()
    }

    /// `Debug` for a handle.
    pub fn debug(&self, handle: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_str() {
            "" => f.write_str(handle),
            tag => f.debug_tuple(handle).field(&tag).finish(),
        }
    }
}

impl Parts for &Tag {
    #[inline(always)]
    fn write<S: Sink>(&self, writer: &mut Writer<'_, S>) {
        writer.tag(&self.text);
    }
}

/// An earlier name. It is what older code would have built, so nothing in it is refused.
pub fn earlier_name(entry: &'static Entry, parts: impl Parts) -> Key {
    let (text, _) = render(&parts, Hashed::Nothing, None);
    Key {
        slot: crate::slot(text.as_str()),
        text,
        entry,
    }
}

#[inline]
fn between_braces(tag: &str) -> &str {
    tag.get(1..tag.len().saturating_sub(1)).unwrap_or_default()
}
