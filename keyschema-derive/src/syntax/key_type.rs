//! `: hash` or `: hash<String, u32>`.

use proc_macro2::Ident;
use syn::parse::ParseStream;
use syn::{Token, Type};

pub(crate) struct KeyType {
    pub(crate) name: Ident,
    /// `None` if there are no angle brackets.
    pub(crate) values: Option<Vec<Type>>,
}

pub(super) fn parse(input: ParseStream<'_>) -> syn::Result<Option<KeyType>> {
    if input.parse::<Token![:]>().is_err() {
        return Ok(None);
    }

    let name = input.parse()?;
    if input.parse::<Token![<]>().is_err() {
        return Ok(Some(KeyType { name, values: None }));
    }

    let mut values = Vec::new();
    while !input.peek(Token![>]) {
        values.push(input.parse()?);
        if input.parse::<Token![,]>().is_err() {
            break;
        }
    }
    input.parse::<Token![>]>()?;

    Ok(Some(KeyType {
        name,
        values: Some(values),
    }))
}
