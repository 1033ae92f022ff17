//! Values that are spelled by their `Display`.

use std::fmt::Display;
use std::str::FromStr;

use keyschema_core::Shape;

use crate::buffer::Buffer;
use crate::writer::Writer;

/// How a `#[keyschema(display)]` value is spelled.
pub struct Displayed<T> {
    display: fn(&T) -> &dyn Display,
    parse: fn(&str) -> Option<T>,
}

impl<T> Displayed<T> {
    /// Only this has bounds, so that a type without the traits gives its error once.
    #[expect(clippy::new_without_default, reason = "only generated code makes one")]
    pub fn new() -> Self
    where
        T: Display + FromStr,
    {
        Self {
            display: |value| value,
            parse: |text| text.parse().ok(),
        }
    }

    /// Gives a value only if `text` is how it displays.
    pub fn read(&self, text: &str) -> Option<T> {
        let value = (self.parse)(text)?;
        let displayed = Buffer::displayed((self.display)(&value));
        (displayed.as_str() == text).then_some(value)
    }

    /// Writes the value, and refuses it unless it reads back.
    #[inline(always)]
    pub fn write(&self, value: &T, shape: &Shape, writer: &mut Writer<'_>) {
        writer.displayed(shape, (self.display)(value), |text| {
            self.read(text).is_some()
        });
    }
}
