//! One struct of a contract.

use keyschema_core::Layout;

use super::stored::ValueType;
use crate::prefix::Prefix;

/// The keys of one struct, from [`Contract::schemas`](super::Contract::schemas).
///
/// ```
/// # use keyschema::{Contract, KeySchema, Prefix};
/// # #[derive(KeySchema)]
/// # #[keys(cart = "user:{id}:cart")]
/// # struct User { #[hash_tag] id: u64 }
/// # let json = keyschema::catalog![User].to_json();
/// let contract = Contract::from_json(json, &Prefix::default())?;
///
/// let user = &contract.schemas()[0];
/// assert_eq!(user.name(), "User");
/// assert_eq!(user.tag_template(), Some("{id}"));
/// # Ok::<(), keyschema::Error>(())
/// ```
#[derive(Debug)]
pub struct Schema {
    pub(super) name: String,
    pub(super) is_prefixed: bool,
    pub(super) prefix: Prefix,
    pub(super) tag_template: Option<String>,
    pub(super) layout: Layout,
    /// For each entry.
    pub(super) value_types: Vec<Vec<ValueType>>,
}

impl Schema {
    /// The name of the struct.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the struct declares that an environment's prefix goes in front of its keys.
    pub fn is_prefixed(&self) -> bool {
        self.is_prefixed
    }

    /// What stands in front of its keys. It is empty if the contract's prefix does not apply.
    pub fn prefix(&self) -> &Prefix {
        &self.prefix
    }

    /// The hash tag as it was declared, with its braces, unless the keys have none.
    pub fn tag_template(&self) -> Option<&str> {
        self.tag_template.as_deref()
    }

    /// The templates piece by piece, for tools that also depend on `keyschema-core`.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }
}
