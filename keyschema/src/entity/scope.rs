//! Which stored keys are one entity's.

use keyschema_core::bytes::without_prefix;
use keyschema_core::{Entry, Layout, Piece, RedisType, Refusal, values};

use crate::buffer::Buffer;
use crate::error::Error;
use crate::glob::{Field, Keys};
use crate::key::Key;
use crate::tag::Tag;

/// All that tells one entity's keys from others.
pub struct Scope {
    pub(super) layout: &'static Layout,
    pub(super) prefix: String,
    pub(super) tag: Tag,
    /// Each with the index of an entry that holds it. In another entry, a parameter may have its name.
    fields: Vec<(usize, Field)>,
}

/// A field that no key could have is refused, as it is by an accessor.
pub fn scope(
    layout: &'static Layout,
    prefix: &str,
    tag: &Tag,
    fields: Vec<(usize, Field)>,
) -> Result<Scope, Error> {
    for (entry, field) in &fields {
        if let Some(refusal) = field.refusal {
            let template = layout.entries[*entry].template;
            return Err(Error::of_value(template, field.name, refusal));
        }
    }

    // A verbatim entry builds keys for such a field, but `parse_key` gives them to another value of it.
    for (index, entry) in layout.entries.iter().enumerate() {
        let of_entry = fields.iter().filter(|(holder, _)| *holder == index);
        let of_entry = Vec::from_iter(of_entry.map(|(_, field)| field.clone()));

        if entry.is_verbatim()
            && let Some(name) = Keys::new(layout, index, tag, &of_entry).misread_field()
        {
            return Err(Error::of_value(entry.template, name, Refusal::Ambiguous));
        }
    }

    Ok(Scope {
        layout,
        prefix: prefix.to_owned(),
        tag: tag.clone(),
        fields,
    })
}

impl Scope {
    /// The key, if `parse_key` gives it to this entity.
    pub(super) fn current_key(&self, text: &str) -> Option<Key> {
        let reading = self.layout.read(without_prefix(text, &self.prefix)?)?;
        let entry = &self.layout.entries[reading.entry];

        let mut names = values(entry.before).chain(values(entry.after)).enumerate();
        let has_our_fields = names.all(|(position, (name, _))| {
            let ours = self.field(reading.entry, name);
            ours.is_none_or(|ours| ours == reading.value(position))
        });

        let is_ours = reading.tag_value == self.id() && has_our_fields && is_stored(entry);
        is_ours.then(|| Key {
            text: Buffer::displayed(text),
            entry,
            slot: self.tag.slot(),
        })
    }

    /// It is empty for a constant tag.
    pub(super) fn id(&self) -> &str {
        self.tag.value(self.layout)
    }

    pub(super) fn field(&self, entry: usize, name: &str) -> Option<&str> {
        let is_it = |(holder, field): &&(usize, Field)| *holder == entry && field.name == name;
        let (_, field) = self.fields.iter().find(is_it)?;
        Some(&field.text)
    }

    /// A name with its tag that starts as its keys do, so that an ACL which allows those allows it.
    pub(super) fn sample_name(&self) -> String {
        let index = self.layout.entries.iter().position(is_stored).unwrap_or(0);
        let before = self
            .layout
            .entries
            .get(index)
            .map_or(&[][..], |entry| entry.before);

        let mut name = self.prefix.clone();
        for piece in before {
            name += match piece {
                Piece::Literal(text) => text,
                Piece::Value(value, _) => self.field(index, value).unwrap_or("0"),
                Piece::TagValue => self.id(),
            };
        }
        name + self.tag.as_str() + ":"
    }
}

pub(super) fn is_stored(entry: &Entry) -> bool {
    entry.redis_type != Some(RedisType::Channel)
}
