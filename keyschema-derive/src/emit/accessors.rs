//! The methods for a key or a group.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::Context;
use super::forward::{self, Target, TargetKind};
use super::methods::{Impls, Method, MethodKind, Methods};
use super::returns::{Fails, Returns};
use super::{docs, expressions, prefix, typed};
use crate::model::{Call, Group, Key};
use crate::names;

/// Adds `target` to the handle, with this body, and a method that forwards to it to the struct.
pub(super) fn add_to_both(
    cx: &Context<'_>,
    target: &Target<'_>,
    body: TokenStream,
    impls: &mut Impls,
) {
    let method = Method {
        kind: MethodKind::OfHandle,
        ident: names::respan(&target.accessor.ident),
        docs: target.docs,
        params: &target.accessor.inputs,
        returns: target.returns,
        body,
    };
    impls.of_handle.add(cx, method);
    forward::add(cx, target, &mut impls.of_struct);
}

pub(super) fn add_key(cx: &Context<'_>, key: &Key, impls: &mut Impls) {
    if impls.of_handle.has(&key.accessor.name) {
        return;
    }

    let returns = expressions::key_returns(key);
    let target = Target {
        kind: TargetKind::Key(key),
        accessor: &key.accessor,
        docs: &docs::key(cx, key),
        returns: &returns,
    };
    add_to_both(cx, &target, key_body(cx, key, &returns), impls);

    if key.has_pattern() {
        add_pattern(cx, key, impls);
    }
    if !key.was.is_empty() {
        add_old_names(cx, key, &mut impls.of_handle);
    }
}

fn key_body(cx: &Context<'_>, key: &Key, returns: &Returns) -> TokenStream {
    if let Some(fixed) = expressions::fixed_key(cx, key) {
        return typed::of_key(key, fixed);
    }

    let index = key.index;
    let parts = expressions::parts(cx, key, key.template(&cx.schema.tag));
    let args = quote!(&__KEYSCHEMA_LAYOUT, #index, #parts);

    match returns.fails {
        Fails::Never => typed::of_key(key, quote!(self.0.key(#args))),
        _ => returns.of_result(cx, typed::of_result(key, quote!(self.0.checked_key(#args)))),
    }
}

/// `<name>_pattern`, and the struct's `<name>_key_pattern`.
fn add_pattern(cx: &Context<'_>, key: &Key, impls: &mut Impls) {
    let accessor = key.pattern_accessor();
    let returns = Returns {
        value: quote!(__keyschema::String),
        fails: Fails::taking(&accessor.inputs),
    };

    let index = key.index;
    let prefix = prefix::text_in_handle(cx);
    let args = quote!(&__KEYSCHEMA_LAYOUT, #index, #prefix, &self.0);

    let fields = expressions::fields(cx, key);
    let body = if fields.is_empty() {
        quote!(__keyschema::glob(#args))
    } else {
        returns.of_result(cx, quote!(__keyschema::glob_with(#args, &[#(#fields),*])))
    };

    let target = Target {
        kind: TargetKind::Pattern(key),
        accessor: &accessor,
        docs: &docs::pattern(cx, key),
        returns: &returns,
    };
    add_to_both(cx, &target, body, impls);
}

/// `<name>_was`.
fn add_old_names(cx: &Context<'_>, key: &Key, methods: &mut Methods) {
    let inputs = key.was_inputs(&cx.schema.tag);
    let returns = Returns {
        value: quote!(__keyschema::OldNames),
        fails: Fails::taking(&inputs),
    };

    let index = key.index;
    let mut old = Vec::new();
    for (position, earlier) in key.was.iter().enumerate() {
        let parts = expressions::earlier_parts(cx, earlier);
        old.push(quote! {
            __keyschema::earlier_name(&__KEYSCHEMA_LAYOUT.entries[#index].was[#position], #parts)
        });
    }

    let prefix = prefix::text_in_handle(cx);
    let current = expressions::call(cx, &Call::passing(key, &key.accessor.inputs), &returns);
    let old_names = quote! {
        __keyschema::old_names(&__KEYSCHEMA_LAYOUT, #prefix, #current, &[#(#old),*])
    };

    let method = Method {
        kind: MethodKind::OfHandle,
        ident: names::derived(&format!("{}_was", key.accessor.name)),
        docs: &docs::old_names(key),
        params: &inputs,
        returns: &returns,
        body: returns.of_value(cx, old_names),
    };
    methods.add(cx, method);
}

pub(super) fn add_group(cx: &Context<'_>, group: &Group, impls: &mut Impls) {
    if impls.of_handle.has(&group.accessor.name) {
        return;
    }

    let mut fails = Fails::Never;
    for call in &group.calls {
        fails = fails.or(&expressions::call_fails(cx, call));
    }
    let returns = Returns {
        value: typed::group_type(group, &cx.schema.keys),
        fails,
    };

    let mut keys = Vec::new();
    for call in &group.calls {
        keys.push(expressions::call(cx, call, &returns));
    }
    let value = typed::of_same_slot(group, expressions::same_slot(&keys));
    let body = returns.of_value(cx, value);

    let target = Target {
        kind: TargetKind::Group,
        accessor: &group.accessor,
        docs: &docs::group(cx, group),
        returns: &returns,
    };
    add_to_both(cx, &target, body, impls);
}
