//! What all parts of the generated code share.

use proc_macro2::Ident;

use super::aliases::Aliases;
use crate::model::Schema;
use crate::names;

pub(super) struct Context<'a> {
    pub(super) schema: &'a Schema<'a>,
    /// `User`, without any `r#`.
    pub(super) name: String,
    /// `UserKeys`.
    pub(super) handle: Ident,
    /// `ParsedUserKey`.
    pub(super) parsed: Ident,
    pub(super) aliases: Aliases,
}

impl<'a> Context<'a> {
    pub(super) fn new(schema: &'a Schema<'a>) -> Self {
        let name = names::plain(&schema.input.ident);
        let handle = names::derived(&format!("{name}Keys"));
        let parsed = names::derived(&format!("Parsed{name}Key"));
        let aliases = Aliases::new(&handle);

        Self {
            schema,
            name,
            handle,
            parsed,
            aliases,
        }
    }
}
