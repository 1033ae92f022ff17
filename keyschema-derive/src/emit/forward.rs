//! The struct's methods, each of which makes the handle and calls the same method of that.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::context::Context;
use super::handle::constructor_returns;
use super::methods::{Method, MethodKind, Methods};
use super::prefix;
use super::returns::{Fails, Returns};
use crate::model::{Accessor, Key, Value};
use crate::names;

/// A method of the handle, for the struct to forward to.
pub(super) struct Target<'a> {
    pub(super) kind: TargetKind<'a>,
    pub(super) accessor: &'a Accessor,
    pub(super) docs: &'a str,
    pub(super) returns: &'a Returns,
}

#[derive(Clone, Copy)]
pub(super) enum TargetKind<'a> {
    Key(&'a Key),
    /// The SCAN pattern of a key.
    Pattern(&'a Key),
    Group,
    #[cfg(feature = "lua")]
    Script,
}

/// Where the tag can be refused, the methods share two private ones. That code is slow to compile,
/// so it is written once.
pub(super) fn add_helpers(cx: &Context<'_>, methods: &mut Methods) {
    let constructor = constructor_returns(cx);
    if let Fails::Never = constructor.fails {
        return;
    }

    let handle = &cx.handle;
    let template = names::local("template");
    let accessor = names::local("accessor");
    let prefix_parameter = prefix::parameter(cx);
    let prefix = prefix::argument(cx);
    let new_handle = constructor.to_result(cx, new_handle(cx));

    let key = Returns {
        value: quote!(__Key),
        fails: constructor.fails,
    };
    let key_type = key.ty(cx);
    let new_key =
        quote!(__keyschema::key_of(self.__keyschema_handle(#prefix #template), #accessor));
    let new_key = key.of_result(cx, new_key);

    methods.add_tokens(quote! {
        #[doc(hidden)]
        #[inline(always)]
        fn __keyschema_handle(
            &self,
            #prefix_parameter
            #template: &'static ::core::primitive::str,
        ) -> __keyschema::Result<#handle, __keyschema::Error> {
            __keyschema::tag_for(#new_handle, #template)
        }

        #[doc(hidden)]
        #[inline(always)]
        fn __keyschema_key<__Key>(
            &self,
            #prefix_parameter
            #template: &'static ::core::primitive::str,
            #accessor: fn(&#handle) -> __Key,
        ) -> #key_type {
            #new_key
        }
    });
}

pub(super) fn add(cx: &Context<'_>, target: &Target<'_>, methods: &mut Methods) {
    let name = &target.accessor.name;
    let name = match target.kind {
        TargetKind::Key(_) => format!("{name}_key"),
        TargetKind::Pattern(key) => format!("{}_key_pattern", key.accessor.name),
        TargetKind::Group => format!("{name}_keys"),
        #[cfg(feature = "lua")]
        TargetKind::Script => format!("{name}_script"),
    };

    let tag_fails = Fails::taking(cx.schema.tag.field.as_slice());
    let returns = Returns {
        value: target.returns.value.clone(),
        fails: tag_fails.or(&target.returns.fails),
    };
    let body = match tag_fails {
        Fails::Never => call(&new_handle(cx), target.accessor),
        _ => checked_call(cx, target, &returns),
    };

    let method = Method {
        kind: MethodKind::OfStruct,
        ident: names::derived(&name),
        docs: target.docs,
        params: &target.accessor.params,
        returns: &returns,
        body,
    };
    methods.add(cx, method);
}

/// Calls `target`, unless the tag is refused.
fn checked_call(cx: &Context<'_>, target: &Target<'_>, returns: &Returns) -> TokenStream {
    // The error names the key that was asked for. Several keys have only their tag in common.
    let template = match target.kind {
        TargetKind::Key(key) | TargetKind::Pattern(key) => key.current.text.clone(),
        _ => cx.schema.tag.written(),
    };
    let prefix = prefix::argument(cx);

    if matches!(target.kind, TargetKind::Key(_)) && target.accessor.inputs.is_empty() {
        let handle = &cx.handle;
        let method = names::respan(&target.accessor.ident);
        return quote!(self.__keyschema_key(#prefix #template, #handle::#method));
    }

    let inside = names::local("value");
    let call = call(&inside.to_token_stream(), target.accessor);
    let success = returns.of_result(cx, target.returns.to_result(cx, call));
    let failure = returns.of_result(cx, quote!(__keyschema::Err(#inside)));
    quote! {
        match self.__keyschema_handle(#prefix #template) {
            __keyschema::Ok(#inside) => #success,
            __keyschema::Err(#inside) => #failure,
        }
    }
}

pub(super) fn new_handle(cx: &Context<'_>) -> TokenStream {
    let id = cx.schema.tag.field.as_deref().map(argument);
    let prefix = prefix::argument(cx);
    quote!(Self::keys(#prefix #id))
}

fn call(handle: &TokenStream, accessor: &Accessor) -> TokenStream {
    let mut args = Vec::new();
    for input in &accessor.inputs {
        args.push(argument(input));
    }

    let method = names::respan(&accessor.ident);
    quote!(#handle.#method(#(#args),*))
}

/// A parameter as it is, or a field by reference.
pub(super) fn argument(value: &Value) -> TokenStream {
    let Some(member) = &value.field else {
        return value.variable.to_token_stream();
    };

    let mut place = quote!(self.#member);
    for _ in 0..value.ty.references {
        place = quote!(*#place);
    }
    quote!(&#place)
}
