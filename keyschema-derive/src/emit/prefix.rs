//! How generated code comes by the environment's prefix. A handle keeps it in its second field.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::context::Context;
use crate::syntax::options::PrefixSource;

/// With this span, it does not clash with a parameter of the user's that has the same name.
fn variable() -> Ident {
    Ident::new("prefix", Span::mixed_site())
}

/// The first parameter of a method of the struct, if it takes the prefix.
pub(super) fn parameter(cx: &Context<'_>) -> TokenStream {
    let variable = variable();
    match cx.schema.prefix {
        Some(PrefixSource::Argument) => quote!(#variable: &__keyschema::Prefix,),
        _ => TokenStream::new(),
    }
}

/// Passes that parameter on.
pub(super) fn argument(cx: &Context<'_>) -> TokenStream {
    let variable = variable();
    match cx.schema.prefix {
        Some(PrefixSource::Argument) => quote!(#variable,),
        _ => TokenStream::new(),
    }
}

/// The type of the handle's field.
pub(super) fn field_type(cx: &Context<'_>) -> Option<TokenStream> {
    let krate = &cx.schema.krate;
    Some(match cx.schema.prefix.as_ref()? {
        PrefixSource::Argument => quote!(#krate::__private::Prefix),
        PrefixSource::Function(_) => quote!(&'static #krate::__private::Prefix),
    })
}

/// The value of that field, in a method of the struct.
pub(super) fn field_value(cx: &Context<'_>) -> Option<TokenStream> {
    let variable = variable();
    Some(match cx.schema.prefix.as_ref()? {
        PrefixSource::Argument => {
            quote!(<__keyschema::Prefix as __keyschema::Clone>::clone(#variable))
        }
        PrefixSource::Function(_) => quote!(__KEYSCHEMA_PREFIX()),
    })
}

/// The prefix as a `&str`, in a method of the struct.
pub(super) fn text_in_struct(cx: &Context<'_>) -> TokenStream {
    let variable = variable();
    match cx.schema.prefix {
        Some(PrefixSource::Argument) => quote!(#variable.as_str()),
        Some(PrefixSource::Function(_)) => quote!(__KEYSCHEMA_PREFIX().as_str()),
        None => quote!(""),
    }
}

/// The prefix as a `&str`, in a method of the handle.
pub(super) fn text_in_handle(cx: &Context<'_>) -> TokenStream {
    match cx.schema.prefix {
        Some(_) => quote!(self.1.as_str()),
        None => quote!(""),
    }
}

/// The prefix as one of a key's `Parts`, in a method of the handle.
pub(super) fn part(cx: &Context<'_>) -> Option<TokenStream> {
    Some(match cx.schema.prefix.as_ref()? {
        PrefixSource::Argument => quote!(&self.1),
        PrefixSource::Function(_) => quote!(self.1),
    })
}
