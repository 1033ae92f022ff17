//! The methods that prepare a script's call.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned as _;

use super::accessors::add_to_both;
use super::context::Context;
use super::forward::{Target, TargetKind};
use super::methods::Impls;
use super::returns::{Fails, Returns};
use super::{docs, expressions, values};
use crate::model::{Key, Piece, Script, ScriptArg, ScriptKey, TemplateView, Value};
use crate::names;
use crate::push::Push as _;

pub(super) fn add_script(cx: &Context<'_>, script: &Script, impls: &mut Impls) {
    if impls.of_handle.has(&script.accessor.name) {
        return;
    }

    let reply = &script.reply;
    let returns = Returns {
        value: quote!(__keyschema::ScriptCall<#reply>),
        fails: fails(cx, script),
    };

    let target = Target {
        kind: TargetKind::Script,
        accessor: &script.accessor,
        docs: &docs::script(cx, script),
        returns: &returns,
    };
    add_to_both(cx, &target, body(cx, script, &returns), impls);
}

/// Only KEYS can be refused. A key that is passed in may have another tag.
fn fails(cx: &Context<'_>, script: &Script) -> Fails {
    let mut fails = Fails::Never;
    for key in &script.keys {
        match key {
            ScriptKey::Entry(call) => fails = fails.or(&expressions::call_fails(cx, call)),
            ScriptKey::Passed(_) | ScriptKey::More(_) => return Fails::Sometimes,
        }
    }
    fails
}

fn body(cx: &Context<'_>, script: &Script, returns: &Returns) -> TokenStream {
    let mut body = TokenStream::new();

    // Including the file makes Cargo rebuild when it is edited.
    if let Some(file) = &script.lua.file
        && let Some(path) = file.to_str()
    {
        body.push(quote!(
            const _: &[::core::primitive::u8] = ::core::include_bytes!(#path);
        ));
    }

    let args = names::local("args");
    let count = script.args.len();
    body.push(quote!(let mut #args = __keyschema::Arguments::with_capacity(#count);));
    for arg in &script.args {
        let append = append_arg(cx, arg);
        body.push(quote!(#args.#append;));
    }

    let source = &script.lua.text;
    let sha = script.lua.sha();
    let keys = keys(cx, script, returns);
    let call = quote!(__keyschema::script_call(#source, #sha, #keys, #args));
    body.push(returns.of_value(cx, call));
    body
}

/// KEYS, as a `SameSlot`.
fn keys(cx: &Context<'_>, script: &Script, returns: &Returns) -> TokenStream {
    let mut keys = Vec::new();
    let mut more = quote!([]);
    for key in &script.keys {
        match key {
            ScriptKey::Entry(call) => keys.push(expressions::call(cx, call, returns)),
            ScriptKey::Passed(value) => {
                let key = &value.variable;
                keys.push(quote!(__keyschema::Key::clone(&#key)));
            }
            ScriptKey::More(value) => {
                let list = &value.variable;
                more = quote!(#list[..]);
            }
        }
    }

    let is_own = |key: &ScriptKey| matches!(key, ScriptKey::Entry(_));
    if script.keys.iter().all(is_own) {
        return expressions::same_slot(&keys);
    }

    let tag = cx.schema.tag.written();
    let joined = quote!(__keyschema::join(&self.0, #tag, __keyschema::vec![#(#keys),*], &#more));
    returns.try_result(cx, &joined)
}

/// The call of `Arguments` that appends `arg`.
fn append_arg(cx: &Context<'_>, arg: &ScriptArg) -> TokenStream {
    let spell = |parts: TokenStream| quote!(spell(#parts));

    match arg {
        ScriptArg::Plain(value) => {
            let reference = reference_at_type(value);
            quote!(push(#reference))
        }
        ScriptArg::Slice(value) => {
            let reference = reference_at_type(value);
            quote!(extend(#reference))
        }
        ScriptArg::Part(value) => spell(values::part(cx, value)),
        ScriptArg::TagValue => spell(expressions::tag_value()),
        ScriptArg::Prefix(key) => spell(prefix_parts(cx, &cx.schema.keys[*key])),
    }
}

/// `&value`, such that a type which cannot go in ARGV is reported where it is declared.
fn reference_at_type(value: &Value) -> TokenStream {
    let variable = &value.variable;
    expressions::located_at(value.ty.tokens.span(), quote!(&#variable))
}

/// The `Parts` of a key up to its first value.
fn prefix_parts(cx: &Context<'_>, key: &Key) -> TokenStream {
    let whole = key.template(&cx.schema.tag);
    let start = TemplateView {
        before: until_value(whole.before),
        after: until_value(whole.after),
        ..whole
    };
    expressions::parts(cx, key, start)
}

fn until_value(pieces: &[Piece]) -> &[Piece] {
    let is_value = |piece: &Piece| matches!(piece, Piece::Value(..));
    match pieces.iter().position(is_value) {
        Some(first_value) => &pieces[..first_value],
        None => pieces,
    }
}
