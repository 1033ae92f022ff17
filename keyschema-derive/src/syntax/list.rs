//! Items between commas. A bad one is reported and skipped, and the rest still count.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser as _};
use syn::{Attribute, Token};

use crate::errors::Errors;

/// Parses one item, and stores it. Behind `dyn`, the loop around it is compiled only once.
type ReadItem<'a> = dyn FnMut(ParseStream<'_>, &mut Errors) -> syn::Result<()> + 'a;

/// Calls `read` for each item of every `#[name(..)]` among `attrs`.
pub(super) fn read_attributes(
    attrs: &[Attribute],
    name: &str,
    errors: &mut Errors,
    read: &mut ReadItem<'_>,
) {
    for attr in attrs {
        if !attr.path().is_ident(name) {
            continue;
        }

        match attr.meta.require_list() {
            Ok(list) => read_items(list.tokens.clone(), errors, read),
            Err(error) => errors.push(error),
        }
    }
}

/// Calls `read` for each item of `tokens`.
pub(super) fn read_items(tokens: TokenStream, errors: &mut Errors, read: &mut ReadItem<'_>) {
    let read_all = |input: ParseStream<'_>| {
        while !input.is_empty() {
            match read(input, errors) {
                Ok(()) => finish_item(input, errors)?,
                Err(error) => {
                    errors.push(error);
                    skip_past_comma(input)?;
                }
            }
        }
        Ok(())
    };

    if let Err(error) = read_all.parse2(tokens) {
        errors.push(error);
    }
}

/// Steps over the comma after an item.
fn finish_item(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<()> {
    if input.is_empty() {
        return Ok(());
    }
    let Err(no_comma) = input.parse::<Token![,]>() else {
        return Ok(());
    };
    errors.push(no_comma);

    // If only the comma was forgotten, the next item is still worth reading.
    let starts_item = input.peek(Token![#]) || input.peek(syn::Ident);
    if starts_item {
        Ok(())
    } else {
        skip_past_comma(input)
    }
}

fn skip_past_comma(input: ParseStream<'_>) -> syn::Result<()> {
    skip_to_comma(input)?;
    input.parse::<Option<Token![,]>>()?;
    Ok(())
}

pub(super) fn skip_to_comma(input: ParseStream<'_>) -> syn::Result<()> {
    while !input.is_empty() && !input.peek(Token![,]) {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}

/// Takes the next group, if it has this delimiter, and gives what is inside it.
pub(super) fn delimited(input: ParseStream<'_>, delimiter: Delimiter) -> Option<TokenStream> {
    let inside = input.step(|cursor| match cursor.group(delimiter) {
        Some((inside, _, rest)) => Ok((Some(inside.token_stream()), rest)),
        None => Ok((None, *cursor)),
    });
    inside.unwrap_or(None)
}
