//! The struct's keys as a `static`, from which the runtime reads and checks them.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::Context;
use super::values;
use crate::model::{EarlierName, Key, Piece};
use crate::names;

pub(super) fn layout(cx: &Context<'_>) -> TokenStream {
    let tag = pieces(&cx.schema.tag.pieces);

    let mut entries = Vec::new();
    for key in &cx.schema.keys {
        entries.push(entry(key));
    }

    let mut items = quote! {
        static __KEYSCHEMA_LAYOUT: __keyschema::Layout = __keyschema::Layout {
            tag: #tag,
            entries: &[#(#entries),*],
        };
    };
    if let Some(function) = &cx.schema.prefix {
        items.extend(quote! {
            const __KEYSCHEMA_PREFIX: fn() -> &'static __keyschema::Prefix = #function;
        });
    }
    items
}

/// Most fields of most entries are empty. Leaving them to `BLANK_ENTRY` saves compile time.
fn entry(key: &Key) -> TokenStream {
    let mut fields = fields_of_every_name(key);

    if !key.current.before.is_empty() {
        let before = pieces(&key.current.before);
        fields.extend(quote!(before: #before,));
    }
    if !key.rivals.is_empty() {
        let rivals = &key.rivals;
        fields.extend(quote!(rivals: &[#(#rivals),*],));
    }
    if !key.was.is_empty() {
        let mut was = Vec::new();
        for earlier in &key.was {
            was.push(earlier_entry(key, earlier));
        }
        fields.extend(quote!(was: &[#(#was),*],));
    }

    complete_entry(&key.current.text, &key.current.after, &fields)
}

fn earlier_entry(key: &Key, earlier: &EarlierName) -> TokenStream {
    complete_entry(&earlier.text, &earlier.pieces, &fields_of_every_name(key))
}

/// What a key's earlier names share with its current one.
fn fields_of_every_name(key: &Key) -> TokenStream {
    let name = &key.accessor.name;
    let mut fields = quote!(name: #name,);

    if let Some(redis_type) = key.redis_type {
        let variant = names::derived(&format!("{redis_type:?}"));
        fields.extend(quote!(redis_type: __keyschema::Some(__keyschema::RedisType::#variant),));
    }
    if let Some(ttl) = &key.ttl {
        let millis = ttl.millis;
        fields.extend(quote!(ttl_ms: __keyschema::Some(#millis),));
    }
    fields
}

fn complete_entry(template: &str, after: &[Piece], other_fields: &TokenStream) -> TokenStream {
    let after = pieces(after);
    quote! {
        __keyschema::Entry {
            template: #template,
            after: #after,
            #other_fields
            ..__keyschema::BLANK_ENTRY
        }
    }
}

fn pieces(pieces: &[Piece]) -> TokenStream {
    let mut elements = Vec::new();
    for piece in pieces {
        elements.push(match piece {
            Piece::Literal(text) => quote!(__keyschema::Piece::Literal(#text)),
            Piece::Value(name, value) => {
                let shape = values::shape(&value.ty);
                quote!(__keyschema::Piece::Value(#name, #shape))
            }
            Piece::TagValue => quote!(__keyschema::Piece::TagValue),
        });
    }
    quote!(&[#(#elements),*])
}
