//! What a catalog says of a struct.

use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::quote;

use super::context::Context;
use super::values::{part, probe};
use crate::model::{Argument, Call, Group, Key, Schema, Value, ValueList};
#[cfg(feature = "lua")]
use crate::model::{Checking, Script};
use crate::names;
use crate::push::Push as _;
use crate::syntax::attributes;
use crate::syntax::options::PrefixSource;
use crate::value_type::Class;

pub(super) fn description(cx: &Context<'_>) -> TokenStream {
    let schema = cx.schema;
    let name = &cx.name;
    let description = attributes::description(&schema.input.attrs);
    let tag = schema.tag.written();
    let prefix = match schema.prefix {
        Some(PrefixSource::Function(_)) => quote!(__keyschema::Some(
            __keyschema::PrefixSource::Function(__KEYSCHEMA_PREFIX)
        )),
        Some(PrefixSource::Argument) => {
            quote!(__keyschema::Some(__keyschema::PrefixSource::Argument))
        }
        None => quote!(__keyschema::None),
    };

    let keys = schema.keys.iter().map(|each| key(each, schema));
    let groups = schema.groups.iter().map(|each| group(cx, each));
    #[cfg(feature = "lua")]
    let scripts = schema.scripts.iter().map(|each| script(each, schema));
    #[cfg(not(feature = "lua"))]
    let scripts: [TokenStream; 0] = [];
    let opt_outs = opt_outs(schema);

    let ident = names::respan(&schema.input.ident);
    let (impl_generics, ty_generics, where_clause) = schema.input.generics.split_for_impl();
    quote! {
        // The runtime may lack the feature `catalog` even if this crate has it.
        __keyschema::with_catalog! {
            #[automatically_derived]
            impl #impl_generics __keyschema::Described for #ident #ty_generics #where_clause {
                const DESCRIPTION: &'static __keyschema::Description = &__keyschema::Description {
                    name: #name,
                    description: #description,
                    layout: &__KEYSCHEMA_LAYOUT,
                    prefix: #prefix,
                    tag: #tag,
                    keys: &[#(#keys),*],
                    groups: &[#(#groups),*],
                    scripts: &[#(#scripts),*],
                    opt_outs: #opt_outs,
                };
            }
        }
    }
}

fn key(key: &Key, schema: &Schema<'_>) -> TokenStream {
    let description = &key.accessor.description;
    let ttl = match &key.ttl {
        Some(ttl) => {
            let text = &ttl.text;
            quote!(__keyschema::Some(#text))
        }
        None => quote!(__keyschema::None),
    };

    let mut values = Vec::new();
    if let Some(stored) = &key.stored {
        for (value, rust_type) in stored.values.iter().zip(stored.written()) {
            let ty = value.with_lifetime("static");
            values.push(quote! {
                __keyschema::ValueDescription {
                    rust_type: #rust_type,
                    format: <#ty as __keyschema::Codec>::FORMAT,
                    shape: <#ty as __keyschema::Codec>::SHAPE,
                }
            });
        }
    }

    let inputs = key.was_inputs(&schema.tag);
    let parameters = inputs.names();
    quote! {
        __keyschema::KeyDescription {
            description: #description,
            ttl: #ttl,
            values: &[#(#values),*],
            parameters: &[#(#parameters),*],
        }
    }
}

fn group(cx: &Context<'_>, group: &Group) -> TokenStream {
    let name = &group.accessor.name;
    let description = &group.accessor.description;
    let keys = group.written_calls(&cx.schema.keys);
    let parameters = group.accessor.inputs.names();
    let members = group.calls.iter().map(|call| member(cx, call));

    quote! {
        __keyschema::GroupDescription {
            name: #name,
            description: #description,
            keys: &[#(#keys),*],
            parameters: &[#(#parameters),*],
            members: &[#(#members),*],
        }
    }
}

fn member(cx: &Context<'_>, call: &Call) -> TokenStream {
    let position = call.key;
    let inputs = &cx.schema.keys[position].accessor.inputs;

    let argument = |(given, wanted): (&Argument, &Rc<Value>)| match given {
        Argument::Value(value, _) => {
            let name = &value.name;
            quote!(__keyschema::ArgumentDescription::Parameter(#name))
        }
        Argument::Constant(constant) => {
            let variable = &wanted.variable;
            let part = part(cx, wanted);
            quote!(__keyschema::ArgumentDescription::Constant(|| {
                let #variable = #constant;
                __keyschema::spelled(#part)
            }))
        }
    };

    let arguments = call.args.iter().zip(inputs).map(argument);
    quote!((#position, &[#(#arguments),*]))
}

#[cfg(feature = "lua")]
fn script(script: &Script, schema: &Schema<'_>) -> TokenStream {
    let name = &script.accessor.name;
    let description = &script.accessor.description;
    let keys = script.written_keys(&schema.keys);
    let args = script.written_args(&schema.keys, &schema.tag);
    let is_portable = script.is_portable();
    let source = script.lua.source.text();
    let checked = match script.checking {
        Checking::Full => quote!(Full),
        Checking::Partial => quote!(Partial),
        Checking::Off(_) => quote!(Syntax),
    };

    quote! {
        __keyschema::ScriptDescription {
            name: #name,
            description: #description,
            keys: &[#(#keys),*],
            args: &[#(#args),*],
            checked: __keyschema::Checked::#checked,
            is_portable: #is_portable,
            source: #source,
        }
    }
}

/// A closure that lists each rule which the struct, or a type in its keys, sets aside.
fn opt_outs(schema: &Schema<'_>) -> TokenStream {
    let all = names::local("opt_outs");
    let mut statements = TokenStream::new();

    if let Some(reason) = &schema.tag.reason {
        let subject = match schema.tag.name() {
            Some(name) => format!("{name} is declared stable"),
            None => "constant hash tag".to_owned(),
        };
        statements.push(quote!(#all.push((#subject, #reason));));
    }

    for key in &schema.keys {
        if let Some(reason) = &key.verbatim {
            let subject = format!("the key {} is verbatim", key.accessor.name);
            statements.push(quote!(#all.push((#subject, #reason));));
        }
    }

    #[cfg(feature = "lua")]
    for script in &schema.scripts {
        if let Checking::Off(reason) = &script.checking {
            let subject = format!("the script {} is unchecked", script.accessor.name);
            statements.push(quote!(#all.push((#subject, #reason));));
        }
        if let Some(reason) = &script.derives_keys {
            let subject = format!("the script {} derives keys", script.accessor.name);
            statements.push(quote!(#all.push((#subject, #reason));));
        }
    }

    let mut values = ValueList::default();
    values.add_all(schema.tag.field.as_slice());
    for key in &schema.keys {
        values.add_all(&key.accessor.inputs);
    }
    for value in &values {
        if value.ty.class == Class::Opaque {
            let probe = probe(&value.ty);
            statements.push(quote!(#probe::opt_outs(#all);));
        }
    }

    quote!(|#all| { #statements })
}
