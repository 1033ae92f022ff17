//! The struct's keys as a `static`, from which the runtime reads and checks them.
//!
//! Each expression in it costs compile time, so an entry spells out only the fields in which it
//! differs from a base. That is `BLANK_ENTRY`, or one with the text that several keys start with.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::Context;
use super::values;
use crate::model::{EarlierName, Key, Piece};
use crate::names;
use crate::push::Push as _;

pub(super) fn layout(cx: &Context<'_>) -> TokenStream {
    let keys = &cx.schema.keys;
    let tag = pieces(&cx.schema.tag.pieces);
    let shared_start = shared_start(keys);

    let mut entries = Vec::new();
    for key in keys {
        entries.push(entry(key, shared_start));
    }

    let mut items = quote! {
        static __KEYSCHEMA_LAYOUT: __keyschema::Layout = __keyschema::Layout {
            tag: #tag,
            entries: &[#(#entries),*],
        };
    };
    if let Some(text) = shared_start {
        items.push(quote! {
            const __KEYSCHEMA_SHARED_START: __keyschema::Entry = __keyschema::Entry {
                before: &[__keyschema::Piece::Literal(#text)],
                ..__keyschema::BLANK_ENTRY
            };
        });
    }
    if let Some(function) = &cx.schema.prefix {
        items.push(quote! {
            const __KEYSCHEMA_PREFIX: fn() -> &'static __keyschema::Prefix = #function;
        });
    }
    items
}

/// The text before the tag of the first key, if another key has the same.
fn shared_start(keys: &[Key]) -> Option<&str> {
    let (first, others) = keys.split_first()?;
    let text = literal_start(first)?;

    let is_shared = others.iter().any(|key| literal_start(key) == Some(text));
    is_shared.then_some(text)
}

fn literal_start(key: &Key) -> Option<&str> {
    match &key.current.before[..] {
        [Piece::Literal(text)] => Some(text),
        _ => None,
    }
}

fn entry(key: &Key, shared_start: Option<&str>) -> TokenStream {
    let mut fields = common_fields(key, &key.current.text, &pieces(&key.current.after));

    if !key.rivals.is_empty() {
        let rivals = &key.rivals;
        fields.push(quote!(rivals: &[#(#rivals),*],));
    }
    if !key.was.is_empty() {
        let mut was = Vec::new();
        for earlier in &key.was {
            was.push(earlier_entry(key, earlier));
        }
        fields.push(quote!(was: &[#(#was),*],));
    }

    if shared_start.is_some() && literal_start(key) == shared_start {
        return quote!(__keyschema::Entry { #fields ..__KEYSCHEMA_SHARED_START });
    }
    let before = pieces(&key.current.before);
    quote!(__keyschema::Entry { #fields before: #before, ..__keyschema::BLANK_ENTRY })
}

fn earlier_entry(key: &Key, earlier: &EarlierName) -> TokenStream {
    let after = if earlier.is_unescaped {
        pieces_with(&earlier.pieces, &quote!(.unescaped()))
    } else {
        pieces(&earlier.pieces)
    };

    let mut fields = common_fields(key, &earlier.text, &after);
    if earlier.is_unprefixed {
        fields.push(quote!(is_unprefixed: true,));
    }
    quote!(__keyschema::Entry { #fields ..__keyschema::BLANK_ENTRY })
}

/// The fields that an earlier name has as well as the current one.
fn common_fields(key: &Key, template: &str, after: &TokenStream) -> TokenStream {
    let name = &key.accessor.name;
    let mut fields = quote!(name: #name, template: #template, after: #after,);

    if let Some(redis_type) = key.redis_type {
        let variant = names::derived(&format!("{redis_type:?}"));
        fields.push(quote!(redis_type: __keyschema::Some(__keyschema::RedisType::#variant),));
    }
    if let Some(ttl) = &key.ttl {
        let millis = ttl.millis;
        fields.push(quote!(ttl_ms: __keyschema::Some(#millis),));
    }
    fields
}

fn pieces(pieces: &[Piece]) -> TokenStream {
    pieces_with(pieces, &TokenStream::new())
}

/// `method_call` is applied to the shape of each value.
fn pieces_with(pieces: &[Piece], method_call: &TokenStream) -> TokenStream {
    let mut elements = Vec::new();
    for piece in pieces {
        elements.push(match piece {
            Piece::Literal(text) => quote!(__keyschema::Piece::Literal(#text)),
            Piece::Value(name, value) => {
                let shape = values::shape(&value.ty);
                quote!(__keyschema::Piece::Value(#name, #shape #method_call))
            }
            Piece::TagValue => quote!(__keyschema::Piece::TagValue),
        });
    }
    quote!(&[#(#elements),*])
}
