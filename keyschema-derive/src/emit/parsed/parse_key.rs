//! The struct's `parse_key`.

use proc_macro2::TokenStream;
use quote::quote;

use super::variants::Variant;
use crate::emit::context::Context;
use crate::emit::{docs, prefix, values};
use crate::model::Value;
use crate::names;
use crate::push::Push as _;

pub(in crate::emit) fn parse_key(cx: &Context<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let reading = names::local("reading");
    let parsed = &cx.parsed;

    // Every variant has the ID, so it is read once, before the `match`.
    let mut read_id = TokenStream::new();
    let mut id_field = TokenStream::new();
    if let Some(id) = &cx.schema.tag.field {
        let field = &id.variable;
        let variable = names::local("id");
        let value = read(cx, id, &quote!(#reading.tag_value));
        read_id = quote!(let #variable = #value;);
        id_field = quote!(#field: #variable,);
    }

    let mut arms = TokenStream::new();
    for Variant { key, ident, .. } in variants {
        let mut fields = id_field.clone();
        for input in &key.accessor.inputs {
            // Only a parameter that has been reported is missing from the template.
            let position = key.current.values.position(input).unwrap_or(0);
            let field = &input.variable;
            let value = read(cx, input, &quote!(#reading.value(#position)));
            fields.push(quote!(#field: #value,));
        }

        let index = key.index;
        arms.push(quote!(#index => #parsed::#ident { #fields },));
    }

    let body = if variants.is_empty() {
        quote!(__keyschema::None)
    } else {
        let prefix = prefix::text_in_struct(cx);
        let read_key = or_return(&quote! {
            __keyschema::read(&__KEYSCHEMA_LAYOUT, #prefix, __keyschema::AsRef::as_ref(&key))
        });
        quote! {
            let #reading = #read_key;
            #read_id
            __keyschema::Some(match #reading.entry {
                #arms
                _ => return __keyschema::None,
            })
        }
    };

    let docs = docs::PARSE_KEY;
    let prefix = prefix::parameter(cx);
    let vis = &cx.schema.input.vis;
    quote! {
        #[doc = #docs]
        #vis fn parse_key(
            #prefix
            key: impl __keyschema::AsRef<[::core::primitive::u8]>,
        ) -> __keyschema::Option<#parsed> {
            #body
        }
    }
}

/// Converts the `text` of a value, or returns `None`.
fn read(cx: &Context<'_>, value: &Value, text: &TokenStream) -> TokenStream {
    let ty = values::parsed_type(cx, &value.ty);
    or_return(&quote!(<#ty as __keyschema::KeyPart>::read_part(#text)))
}

/// `option?`, which takes longer to compile.
fn or_return(option: &TokenStream) -> TokenStream {
    let inside = names::local("value");
    quote! {
        match #option {
            __keyschema::Some(#inside) => #inside,
            _ => return __keyschema::None,
        }
    }
}
