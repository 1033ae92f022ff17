//! The handle, such as `UserKeys`: its type, its constructor and its traits.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::context::Context;
use super::expressions::nest;
use super::methods::{Method, MethodKind, Methods};
use super::returns::{Fails, Returns};
use super::{docs, values};
use crate::model::Piece;
use crate::names;

pub(super) fn definition(cx: &Context<'_>) -> TokenStream {
    let docs = docs::handle_page(cx);
    let vis = &cx.schema.input.vis;
    let handle = &cx.handle;
    let krate = &cx.schema.krate;

    quote! {
        #[doc = #docs]
        #vis struct #handle(#krate::__private::Tag);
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

    let body = match returns.fails {
        Fails::Never if tag.is_untagged() => quote!(#handle(__keyschema::Tag::NONE)),
        Fails::Never => quote!(#handle(__keyschema::Tag::new(#parts))),
        _ => {
            let template = tag.written();
            let result = quote! {
                __keyschema::Tag::checked(&__KEYSCHEMA_LAYOUT, #template, #parts, #handle)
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
fn tag_parts(cx: &Context<'_>) -> TokenStream {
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

/// These are written out, since the standard derives would add to the compile time.
pub(super) fn trait_impls(cx: &Context<'_>) -> TokenStream {
    let handle = &cx.handle;
    let name = handle.to_string();
    let argument = names::local("argument");

    let mut impls = quote! {
        #[automatically_derived]
        impl __keyschema::Clone for #handle {
            #[inline]
            fn clone(&self) -> Self {
                Self(__keyschema::Clone::clone(&self.0))
            }
        }

        #[automatically_derived]
        impl __keyschema::Debug for #handle {
            fn fmt(&self, #argument: &mut __keyschema::Formatter<'_>) -> __keyschema::fmt::Result {
                self.0.debug(#name, #argument)
            }
        }

        #[automatically_derived]
        impl __keyschema::PartialEq for #handle {
            #[inline]
            fn eq(&self, #argument: &Self) -> ::core::primitive::bool {
                self.0 == #argument.0
            }
        }

        #[automatically_derived]
        impl __keyschema::Eq for #handle {}

        #[automatically_derived]
        impl __keyschema::Hash for #handle {
            #[inline]
            fn hash<__H: __keyschema::Hasher>(&self, #argument: &mut __H) {
                __keyschema::Hash::hash(&self.0, #argument)
            }
        }
    };

    if !cx.schema.tag.is_untagged() {
        impls.extend(quote! {
            #[automatically_derived]
            impl __keyschema::Entity for #handle {
                #[inline]
                fn slot(&self) -> ::core::primitive::u16 {
                    self.0.slot()
                }
            }
        });
    }
    impls
}
