//! The handle, such as `UserKeys`: its type, its constructor and its traits.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::context::Context;
use super::expressions::nest;
use super::methods::{Method, MethodKind, Methods};
use super::returns::{Fails, Returns};
use super::{docs, prefix, values};
use crate::model::Piece;
use crate::names;

pub(super) fn definition(cx: &Context<'_>) -> TokenStream {
    let docs = docs::handle_page(cx);
    let vis = &cx.schema.input.vis;
    let handle = &cx.handle;
    let krate = &cx.schema.krate;
    let prefix = prefix::field_type(cx);

    quote! {
        #[doc = #docs]
        #vis struct #handle(#krate::__private::Tag, #prefix);
    }
}

/// What `keys(id)` returns.
pub(super) fn constructor_returns(cx: &Context<'_>) -> Returns {
    Returns {
        value: cx.handle.to_token_stream(),
        fails: Fails::taking(cx.schema.tag.field.as_slice()),
    }
}

/// Adds the struct's `keys(id)`.
pub(super) fn add_constructor(cx: &Context<'_>, methods: &mut Methods) {
    let tag = &cx.schema.tag;
    let handle = &cx.handle;
    let returns = constructor_returns(cx);
    let parts = tag_parts(cx);
    let prefix = prefix::field_value(cx);

    let body = match returns.fails {
        Fails::Never if tag.is_untagged() => quote!(#handle(__keyschema::Tag::NONE, #prefix)),
        Fails::Never => quote!(#handle(__keyschema::Tag::new(#parts), #prefix)),
        _ => {
            let template = tag.written();
            let inside = names::local("tag");
            let make_handle = match prefix {
                Some(prefix) => quote!(|#inside| #handle(#inside, #prefix)),
                None => handle.to_token_stream(),
            };
            let result = quote! {
                __keyschema::Tag::checked(&__KEYSCHEMA_LAYOUT, #template, #parts, #make_handle)
            };
            returns.of_result(cx, result)
        }
    };

    let method = Method {
        kind: MethodKind::Constructor,
        ident: names::derived("keys"),
        docs: &docs::constructor(cx),
        params: tag.field.as_slice(),
        returns: &returns,
        body,
    };
    methods.add(cx, method);
}

/// The `Parts` of the tag, with its braces.
pub(super) fn tag_parts(cx: &Context<'_>) -> TokenStream {
    let mut parts = Vec::new();
    for piece in &cx.schema.tag.template().flatten() {
        match piece {
            Piece::Literal(text) => parts.push(quote!(#text)),
            Piece::Value(_, id) => parts.push(values::part(cx, id)),
            Piece::TagValue => {}
        }
    }
    nest(&parts)
}

pub(super) fn trait_impls(cx: &Context<'_>) -> TokenStream {
    let handle = &cx.handle;

    match cx.schema.prefix {
        Some(_) => quote!(__keyschema::impl_handle!(#handle, 1);),
        None => quote!(__keyschema::impl_handle!(#handle);),
    }
}
