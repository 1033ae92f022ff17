//! Puts the generated code together.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::Context;
use super::methods::Impls;
use super::{accessors, checks, entity, forward, handle, layout, parsed};
use crate::model::Schema;
use crate::names;
use crate::push::Push as _;

pub(crate) fn schema(schema: &Schema<'_>) -> TokenStream {
    let cx = &Context::new(schema);
    let variants = parsed::variants(schema);

    let handle_type = handle::definition(cx);
    let parsed_enum = parsed::definition(cx, &variants);

    let mut items = layout::layout(cx);
    items.push(checks::checks(cx));
    #[cfg(feature = "catalog")]
    items.push(super::description::description(cx));
    items.push(parsed::trait_impls(cx, &variants));
    items.push(inherent_impls(cx, &variants));
    items.push(handle::trait_impls(cx));
    items.push(entity::impls(cx));

    // These come last, since everything above may ask for one more.
    let outer_aliases = cx.aliases.outer();
    let inner_aliases = cx.aliases.inner();

    let krate = &schema.krate;
    quote! {
        #handle_type
        #parsed_enum
        #outer_aliases

        // Allowing dead code also counts the tag as read in a struct that is never built.
        #[allow(dead_code, single_use_lifetimes, clippy::too_many_arguments)]
        const _: () = {
            use #krate::__private::{self as __keyschema, NoKeyPart as _};

            #inner_aliases
            #items
        };
    }
}

fn inherent_impls(cx: &Context<'_>, variants: &[parsed::Variant<'_>]) -> TokenStream {
    let mut impls = Impls::new();
    handle::add_constructor(cx, &mut impls.of_struct);
    forward::add_helpers(cx, &mut impls.of_struct);

    for key in &cx.schema.keys {
        accessors::add_key(cx, key, &mut impls);
    }
    for group in &cx.schema.groups {
        accessors::add_group(cx, group, &mut impls);
    }
    add_scripts(cx, &mut impls);

    let handle = &cx.handle;
    let handle_methods = impls.of_handle.take();
    let struct_methods = impls.of_struct.take();
    let parse_key = parsed::parse_key(cx, variants);

    let ident = names::respan(&cx.schema.input.ident);
    let (impl_generics, ty_generics, where_clause) = cx.schema.input.generics.split_for_impl();
    quote! {
        impl #handle {
            #handle_methods
        }

        impl #impl_generics #ident #ty_generics #where_clause {
            #struct_methods
            #parse_key
        }
    }
}

/// The runtime may lack the feature `lua` even if this crate has it, so the runtime chooses
/// between the methods and the error.
fn add_scripts(cx: &Context<'_>, impls: &mut Impls) {
    let Some(attribute) = cx.schema.scripts_attribute() else {
        return;
    };
    let message = "`#[scripts]` needs the feature `lua`; add `features = [\"lua\"]` to keyschema \
                   in Cargo.toml";
    let error = syn::Error::new_spanned(attribute, message).to_compile_error();

    let other_handle_methods = impls.of_handle.take();
    let other_struct_methods = impls.of_struct.take();

    #[cfg(feature = "lua")]
    for script in &cx.schema.scripts {
        super::scripts::add_script(cx, script, impls);
    }
    let handle_methods = impls.of_handle.take();
    let struct_methods = impls.of_struct.take();

    impls.of_handle.add_tokens(quote! {
        #other_handle_methods
        __keyschema::with_lua! { { #handle_methods } else { #error } }
    });
    impls.of_struct.add_tokens(quote! {
        #other_struct_methods
        __keyschema::with_lua! { { #struct_methods } else {} }
    });
}
