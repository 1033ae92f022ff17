//! What a typed key holds.

use keyschema_core::{Piece, Shape};

use super::json;
use super::part::{Place, into_pieces};

/// The type of a typed key's values, or of a hash's fields.
///
/// ```
/// # use keyschema::{Contract, KeySchema, Prefix};
/// #[derive(KeySchema)]
/// #[keys(cart: hash<String, u32> = "user:{id}:cart")]
/// struct User { #[hash_tag] id: u64 }
///
/// let contract = Contract::from_json(keyschema::catalog![User].to_json(), &Prefix::default())?;
/// let [field, value] = contract.entries()[0].value_types() else { panic!() };
///
/// assert_eq!(field.format(), "text");
/// assert_eq!((value.rust_type(), value.format()), ("u32", "integer"));
/// # Ok::<(), keyschema::Error>(())
/// ```
#[derive(Debug)]
pub struct ValueType {
    rust_type: String,
    format: String,
    shape: Option<&'static Shape>,
}

impl ValueType {
    /// As the schema names it. That says nothing of the stored bytes.
    pub fn rust_type(&self) -> &str {
        &self.rust_type
    }

    /// Its codec's [`FORMAT`](crate::Codec::FORMAT).
    pub fn format(&self) -> &str {
        &self.format
    }

    /// Its spellings, if it is stored as it would stand in a key.
    pub fn shape(&self) -> Option<&'static Shape> {
        self.shape
    }

    pub(super) fn load(declared: json::ValueType) -> Result<Self, String> {
        let spelling = Vec::from_iter(declared.spelling);
        let shape = match into_pieces(spelling, Place::Elsewhere)? {
            [] => None,
            [Piece::Value(_, shape)] => Some(*shape),
            _ => return Err("the `spelling` of a value type is no value".into()),
        };

        Ok(Self {
            rust_type: declared.rust_type,
            format: declared.format,
            shape,
        })
    }
}
