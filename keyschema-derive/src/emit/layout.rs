//! The struct's keys as a `static`, from which the runtime reads and checks them.
//!
//! Each expression in it costs compile time, so an entry spells out only the fields in which it
//! differs from a base. That is `BLANK_ENTRY`, or one with the text that several keys start with.

use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::quote;

use super::context::Context;
use super::values::{self, Side};
use crate::model::{EarlierName, HashTag, Key, Piece, RetiredName, Value};
use crate::names;
use crate::push::Push as _;
use crate::syntax::options::PrefixSource;

pub(super) fn layout(cx: &Context<'_>) -> TokenStream {
    let keys = &cx.schema.keys;
    let tag = pieces(&cx.schema.tag.pieces, &|value| values::shape(&value.ty));
    let shared_start = shared_start(keys);

    let mut entries = Vec::new();
    for key in keys {
        entries.push(entry(key, &cx.schema.tag, shared_start));
    }
    let mut retired = Vec::new();
    for name in cx.schema.all_retired() {
        retired.push(retired_entry(name));
    }

    let mut items = quote! {
        static __KEYSCHEMA_LAYOUT: __keyschema::Layout = __keyschema::Layout {
            tag: #tag,
            entries: &[#(#entries),*],
            retired: &[#(#retired),*],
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
    if let Some(PrefixSource::Function(function)) = &cx.schema.prefix {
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

fn entry(key: &Key, tag: &HashTag, shared_start: Option<&str>) -> TokenStream {
    let on_side = |side, all| {
        pieces(all, &|value: &Rc<Value>| {
            values::shape_in(key, &value.ty, side)
        })
    };
    let mut fields = common_fields(
        key,
        &key.current.text,
        &on_side(Side::AfterTag, &key.current.after),
    );

    if !key.rivals.is_empty() {
        let rivals = &key.rivals;
        fields.push(quote!(rivals: &[#(#rivals),*],));
    }
    if !key.was.is_empty() {
        let mut was = Vec::new();
        for earlier in &key.was {
            was.push(earlier_entry(key, tag, earlier));
        }
        fields.push(quote!(was: &[#(#was),*],));
    }

    if shared_start.is_some() && literal_start(key) == shared_start {
        return quote!(__keyschema::Entry { #fields ..__KEYSCHEMA_SHARED_START });
    }
    let before = on_side(Side::BeforeTag, &key.current.before);
    quote!(__keyschema::Entry { #fields before: #before, ..__keyschema::BLANK_ENTRY })
}

fn earlier_entry(key: &Key, tag: &HashTag, earlier: &EarlierName) -> TokenStream {
    let after = pieces(&earlier.pieces, &|value| {
        let shape = if tag.is_field(value) {
            values::shape(&value.ty)
        } else {
            values::shape_in(key, &value.ty, Side::AfterTag)
        };

        if earlier.is_unescaped {
            quote!(__keyschema::Shape::unescaped(#shape))
        } else {
            shape
        }
    });

    let mut fields = common_fields(key, &earlier.text, &after);
    if earlier.is_unprefixed {
        fields.push(quote!(is_unprefixed: true,));
    }
    quote!(__keyschema::Entry { #fields ..__keyschema::BLANK_ENTRY })
}

fn retired_entry(retired: &RetiredName) -> TokenStream {
    let template = &retired.text;
    let after = pieces(&retired.pieces, &|value| match value {
        Some(value) => values::shape(&value.ty),
        None => quote!(&__keyschema::Shape::Text),
    });
    quote!(__keyschema::Entry { template: #template, after: #after, ..__keyschema::BLANK_ENTRY })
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

fn pieces<Type>(
    pieces: &[keyschema_core::Piece<String, Type>],
    shape: &dyn Fn(&Type) -> TokenStream,
) -> TokenStream {
    use keyschema_core::Piece;

    let mut elements = Vec::new();
    for piece in pieces {
        elements.push(match piece {
            Piece::Literal(text) => quote!(__keyschema::Piece::Literal(#text)),
            Piece::Value(name, value) => {
                let shape = shape(value);
                quote!(__keyschema::Piece::Value(#name, #shape))
            }
            Piece::TagValue => quote!(__keyschema::Piece::TagValue),
        });
    }
    quote!(&[#(#elements),*])
}
