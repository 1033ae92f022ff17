//! From a schema to tokens. Nothing here can fail.

mod accessors;
#[cfg(feature = "catalog")]
mod description;
mod docs;
mod layout;
mod parsed;
#[cfg(feature = "lua")]
mod scripts;
mod types;

use std::cell::RefCell;
use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub(crate) use self::docs::escape;
pub(crate) use self::layout::{guard, require};
use self::types::Aliases;
use crate::model::Schema;
use crate::names;

struct Emitter<'a> {
    schema: &'a Schema<'a>,
    krate: &'a TokenStream,
    private: TokenStream,
    handle: Ident,
    parsed: Ident,
    layout: Ident,
    aliases: RefCell<Aliases>,
    /// A clash has been reported already, and rustc would report a second definition again.
    defined: RefCell<HashSet<String>>,
}

pub(crate) fn schema(schema: &Schema<'_>) -> TokenStream {
    let (ident, vis, krate) = (&schema.input.ident, &schema.input.vis, &schema.krate);
    let name = names::plain(ident);
    let emitter = Emitter {
        schema,
        krate,
        private: quote!(#krate::__private),
        handle: names::derived(&format!("{name}Keys")),
        parsed: names::derived(&format!("Parsed{name}Key")),
        layout: names::derived("__KEYSCHEMA_LAYOUT"),
        aliases: RefCell::default(),
        defined: RefCell::default(),
    };
    let (parsed_enum, parsed_impls, parse_key) = emitter.parsed();
    let (handle_methods, struct_methods) = emitter.accessors();
    let (layout, handle_docs) = (emitter.layout(), emitter.handle_docs());

    #[cfg(feature = "catalog")]
    let layout: TokenStream = [layout, emitter.description()].into_iter().collect();

    let Emitter {
        private,
        handle,
        aliases,
        ..
    } = emitter;
    let Aliases { inner, outer, .. } = aliases.into_inner();
    let handle_name = handle.to_string();
    let ident = names::respan(ident);
    let (impl_generics, ty_generics, where_clause) = schema.input.generics.split_for_impl();
    quote! {
        #[doc = #handle_docs]
        #vis struct #handle(#private::Tag);

        #parsed_enum
        #outer

        // Allowing dead code also counts the tag as read in a struct that is never built.
        #[allow(dead_code, single_use_lifetimes, clippy::too_many_arguments)]
        const _: () = {
            use #private::NoKeyPart as _;

            #inner
            #layout
            #parsed_impls

            impl #handle {
                #handle_methods
            }

            impl #impl_generics #ident #ty_generics #where_clause {
                #struct_methods
                #parse_key
            }

            #[automatically_derived]
            impl ::core::clone::Clone for #handle {
                #[inline]
                fn clone(&self) -> Self {
                    Self(::core::clone::Clone::clone(&self.0))
                }
            }

            #[automatically_derived]
            impl #private::fmt::Debug for #handle {
                fn fmt(&self, formatter: &mut #private::fmt::Formatter<'_>) -> #private::fmt::Result {
                    self.0.debug(#handle_name, formatter)
                }
            }
        };
    }
}

impl Emitter<'_> {
    /// Whether this is the first definition of `name` in `owner`.
    fn define(&self, owner: &str, name: &str) -> bool {
        self.defined.borrow_mut().insert(format!("{owner}::{name}"))
    }
}
