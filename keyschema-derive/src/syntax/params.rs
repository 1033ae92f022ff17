//! The parameters of a key, a group or a script.

use proc_macro2::{Delimiter, Ident};
use syn::parse::ParseStream;
use syn::{Token, Type};

use super::list::{delimited, read_items};
use crate::errors::{Errors, error_at};

pub(crate) struct Param {
    pub(crate) name: Ident,
    pub(crate) ty: Type,
}

/// `(name: Type, ..)`, if it is there.
pub(super) fn parse(input: ParseStream<'_>, errors: &mut Errors) -> Vec<Param> {
    let mut params = Vec::new();
    if let Some(list) = delimited(input, Delimiter::Parenthesis) {
        read_items(list, errors, &mut |input, _| {
            params.push(param(input)?);
            Ok(())
        });
    }
    params
}

fn param(input: ParseStream<'_>) -> syn::Result<Param> {
    let name: Ident = input.parse()?;
    if input.parse::<Token![:]>().is_err() {
        let message = format!("a parameter needs a type, as in `{name}: u32` or `{name}: &str`");
        return Err(error_at(&name, &message));
    }

    let ty = input.parse()?;
    Ok(Param { name, ty })
}
