//! `parse_key`, and the enum that it returns.

use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Emitter;
use crate::model::{Key, Value};
use crate::names;
use crate::value_type::Class;

struct Variant<'a> {
    index: usize,
    key: &'a Key,
    ident: Ident,
    /// The tag's field first.
    values: Vec<&'a Rc<Value>>,
}

impl Emitter<'_> {
    /// The enum, its trait impls, and the method.
    pub(super) fn parsed(&self) -> (TokenStream, TokenStream, TokenStream) {
        self.define("struct", "parse_key");
        let variants: Vec<Variant<'_>> = (self.schema.keys.iter().enumerate())
            .map(|(index, key)| Variant {
                index,
                key,
                ident: names::derived(&names::variant(&key.accessor.name)),
                values: self
                    .schema
                    .tag
                    .field
                    .iter()
                    .chain(&key.accessor.inputs)
                    .collect(),
            })
            .filter(|variant| self.define("enum", &variant.ident.to_string()))
            .collect();
        (
            self.parsed_enum(&variants),
            self.parsed_impls(&variants),
            self.parse_key(&variants),
        )
    }

    fn parsed_enum(&self, variants: &[Variant<'_>]) -> TokenStream {
        let (vis, parsed) = (&self.schema.input.vis, &self.parsed);
        let variants = variants.iter().map(
            |Variant {
                 key, ident, values, ..
             }| {
                let fields = values.iter().map(|value| {
                    let (docs, name, (ty, _)) = (
                        format!("The value of `{}`.", value.name),
                        &value.variable,
                        self.owned(&value.ty),
                    );
                    quote!(#[doc = #docs] #name: #ty)
                });
                let (docs, fields) = (
                    Self::variant_docs(key),
                    (!values.is_empty()).then(|| quote!({ #(#fields),* })),
                );
                quote!(#[doc = #docs] #ident #fields)
            },
        );
        let docs = self.parsed_docs();
        quote!(#[doc = #docs] #vis enum #parsed { #(#variants),* })
    }

    /// The standard derives would demand each trait of every value. A bound under `for<>` is
    /// allowed to be false, and then the impl just does not apply.
    fn parsed_impls(&self, variants: &[Variant<'_>]) -> TokenStream {
        let (private, parsed) = (&self.private, &self.parsed);
        let mut opaque: Vec<TokenStream> = Vec::new();
        let mut seen = std::collections::HashSet::new();
        for value in variants
            .iter()
            .flat_map(|variant| &variant.values)
            .filter(|value| value.ty.class == Class::Opaque)
        {
            let (ty, _) = self.owned(&value.ty);
            opaque.extend(seen.insert(ty.to_string()).then_some(ty));
        }
        let header = |path: TokenStream| quote!(#[automatically_derived] impl #path for #parsed where #(for<'key> #opaque: #path),*);

        let (formatter, other) = (names::local("formatter"), names::local("other"));
        let (mut debug, mut clone, mut eq) =
            (TokenStream::new(), TokenStream::new(), TokenStream::new());
        for Variant { ident, values, .. } in variants {
            let fields: Vec<_> = values.iter().map(|value| &value.variable).collect();
            let others: Vec<_> = (0..fields.len())
                .map(|index| names::local(&format!("other{index}")))
                .collect();
            let (name, labels) = (
                ident.to_string(),
                fields.iter().map(|field| names::plain(field)),
            );
            let pattern = quote!(Self::#ident { #(ref #fields),* });
            debug.extend(quote!(#pattern => #private::debug_variant(#formatter, #name, &[#((#labels, #fields)),*]),));
            clone.extend(quote!(#pattern => Self::#ident { #(#fields: ::core::clone::Clone::clone(#fields)),* },));
            let equal = if fields.is_empty() {
                quote!(true)
            } else {
                quote!(#(*#fields == *#others)&&*)
            };
            eq.extend(quote!(#pattern => ::core::matches!(*#other, Self::#ident { #(#fields: ref #others),* } if #equal),));
        }
        let [debug_impl, clone_impl, partial_eq_impl, eq_impl] = [
            quote!(::core::fmt::Debug),
            quote!(::core::clone::Clone),
            quote!(::core::cmp::PartialEq),
            quote!(::core::cmp::Eq),
        ]
        .map(header);
        quote! {
            #debug_impl {
                fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    match *self { #debug }
                }
            }
            #clone_impl {
                #[inline]
                fn clone(&self) -> Self {
                    match *self { #clone }
                }
            }
            #partial_eq_impl {
                #[inline]
                fn eq(&self, #other: &Self) -> ::core::primitive::bool {
                    match *self { #eq }
                }
            }
            #eq_impl {}
        }
    }

    fn parse_key(&self, variants: &[Variant<'_>]) -> TokenStream {
        let (vis, private, parsed, layout) = (
            &self.schema.input.vis,
            &self.private,
            &self.parsed,
            &self.layout,
        );
        let (reading, id) = (names::local("reading"), names::local("id"));
        let arms = variants.iter().map(
            |Variant {
                 index, key, ident, ..
             }| {
                let tag = self.schema.tag.field.iter().map(|field| &field.variable);
                let fields = key.accessor.inputs.iter().map(|value| {
                    let position = key
                        .template
                        .values()
                        .position(|used| Rc::ptr_eq(used, value))
                        .unwrap_or(0);
                    let (name, (_, read)) = (&value.variable, self.owned(&value.ty));
                    quote!(#name: #read(#reading.value(#position))?)
                });
                quote!(#index => #private::Some(#parsed::#ident { #(#tag: #id,)* #(#fields),* }),)
            },
        );
        let read_id = self.schema.tag.field.as_ref().map(|field| {
            let (_, read) = self.owned(&field.ty);
            quote!(let #id = #read(#reading.tag_value)?;)
        });
        let docs = self.parse_key_docs();
        let prefix = self.prefix_text();
        quote! {
            #[doc = #docs]
            #vis fn parse_key(key: impl ::core::convert::AsRef<[::core::primitive::u8]>) -> #private::Option<#parsed> {
                let #reading = #private::read(&#layout, #prefix, ::core::convert::AsRef::as_ref(&key))?;
                #read_id
                match #reading.entry {
                    #(#arms)*
                    _ => #private::None,
                }
            }
        }
    }
}
