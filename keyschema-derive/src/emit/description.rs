//! What a catalog says of a struct.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use crate::template::Written;
use crate::value_type::Class;
use crate::{names, syntax};

impl Emitter<'_> {
    pub(super) fn description(&self) -> TokenStream {
        let (schema, private, layout) = (self.schema, &self.private, &self.layout);
        let keys = schema.keys.iter().map(|key| {
            let description = &key.accessor.description;
            let ttl = self.option(key.ttl.as_ref().map(|ttl| &ttl.text));
            quote!(#private::KeyDescription { description: #description, ttl: #ttl })
        });
        let groups = schema.groups.iter().map(|group| {
            let (name, description) = (&group.accessor.name, &group.accessor.description);
            let keys = group.members.iter().map(|member| self.written_call(member));
            quote!(#private::GroupDescription { name: #name, description: #description, keys: &[#(#keys),*] })
        });

        let subject = schema
            .tag
            .name()
            .map_or("constant hash tag".to_owned(), |name| {
                format!("{name} is declared stable")
            });
        let opt_outs = schema
            .tag
            .reason
            .iter()
            .map(|reason| (subject.clone(), reason));
        #[cfg(feature = "lua")]
        let (scripts, opt_outs) = (
            self.script_descriptions(),
            opt_outs.chain(self.unchecked_scripts()),
        );
        #[cfg(not(feature = "lua"))]
        let scripts = TokenStream::new();
        let opt_outs = opt_outs.map(|(subject, reason)| quote!((#subject, #reason)));
        let values = schema
            .tag
            .field
            .iter()
            .chain(schema.keys.iter().flat_map(|key| &key.accessor.inputs));
        let probes = values
            .filter(|value| value.ty.class == Class::Opaque)
            .map(|value| self.probe(&value.ty));

        let (input, all) = (schema.input, names::local("opt_outs"));
        let (ident, name, description) = (
            names::respan(&input.ident),
            names::plain(&input.ident),
            syntax::description(&input.attrs),
        );
        let (tag, (impl_generics, ty_generics, where_clause)) = (
            Written(&schema.tag.tokens).to_string(),
            input.generics.split_for_impl(),
        );
        let prefix = self.option(schema.prefix.as_ref().map(|_| quote!(__KEYSCHEMA_PREFIX)));
        quote! { #private::with_catalog! {
            #[automatically_derived]
            impl #impl_generics #private::Described for #ident #ty_generics #where_clause {
                const DESCRIPTION: &'static #private::Description = &#private::Description {
                    name: #name,
                    description: #description,
                    layout: &#layout,
                    prefix: #prefix,
                    tag: #tag,
                    keys: &[#(#keys),*],
                    groups: &[#(#groups),*],
                    scripts: &[#scripts],
                    opt_outs: |#all| {
                        #(#all.push(#opt_outs);)*
                        #(#probes::opt_outs(#all);)*
                    },
                };
            }
        } }
    }

    #[cfg(feature = "lua")]
    fn script_descriptions(&self) -> TokenStream {
        use crate::model::{Checking, Script};
        let describe = |script: &Script| {
            let (private, name, description) = (
                &self.private,
                &script.accessor.name,
                &script.accessor.description,
            );
            let ([keys, args], is_portable) = (self.script_lists(script), script.is_portable());
            let checked = match script.checking {
                Checking::Full => quote!(Full),
                Checking::Partial => quote!(Partial),
                Checking::Off(_) => quote!(Syntax),
            };
            quote! {
                #private::ScriptDescription {
                    name: #name,
                    description: #description,
                    keys: &[#(#keys),*],
                    args: &[#(#args),*],
                    checked: #private::Checked::#checked,
                    is_portable: #is_portable,
                },
            }
        };
        self.schema.scripts.iter().map(describe).collect()
    }

    #[cfg(feature = "lua")]
    fn unchecked_scripts(&self) -> impl Iterator<Item = (String, &String)> {
        self.schema
            .scripts
            .iter()
            .filter_map(|script| match &script.checking {
                crate::model::Checking::Off(reason) => Some((
                    format!("the script {} is unchecked", script.accessor.name),
                    reason,
                )),
                _ => None,
            })
    }
}
