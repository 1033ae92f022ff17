//! Expressions that build keys, in a method of the handle.

use proc_macro2::{Span, TokenStream};
use quote::{TokenStreamExt as _, quote};

use super::context::Context;
use super::returns::{Fails, Returns};
use super::values::Side;
use super::{prefix, typed, values};
use crate::model::{Argument, Call, EarlierName, Key, Piece, TemplateView};
use crate::names;

/// What the handle's method for `key` returns.
pub(super) fn key_returns(key: &Key) -> Returns {
    Returns {
        value: typed::key_type(key),
        fails: Fails::taking(&key.accessor.inputs),
    }
}

/// The tag's value, as a `&str`.
pub(super) fn tag_value() -> TokenStream {
    quote!(self.0.value(&__KEYSCHEMA_LAYOUT))
}

/// The `Parts` of a key's template, or of its start, behind the environment's prefix.
pub(super) fn parts(cx: &Context<'_>, key: &Key, template: TemplateView<'_>) -> TokenStream {
    let mut parts = Vec::from_iter(prefix::part(cx));

    for piece in template.before {
        parts.push(part_in(cx, key, piece, Side::BeforeTag));
    }
    if !template.tag.is_empty() {
        parts.push(quote!(&self.0));
    }
    for piece in template.after {
        parts.push(part_in(cx, key, piece, Side::AfterTag));
    }
    nest(&parts)
}

/// A `Field` for each field of the struct that stands outside the key's tag.
pub(super) fn fields(cx: &Context<'_>, key: &Key) -> Vec<TokenStream> {
    let mut fields = Vec::new();

    for (pieces, side) in [
        (&key.current.before, Side::BeforeTag),
        (&key.current.after, Side::AfterTag),
    ] {
        for piece in pieces {
            if let Piece::Value(name, value) = piece
                && value.field.is_some()
            {
                let part = part_in(cx, key, piece, side);
                fields.push(quote!(__keyschema::field(#name, #part)));
            }
        }
    }
    fields
}

pub(super) fn part_in(cx: &Context<'_>, key: &Key, piece: &Piece, side: Side) -> TokenStream {
    let part = part(cx, piece);

    match piece {
        Piece::Value(_, value) if key.verbatim.is_some() => {
            let shape = values::shape_in(key, &value.ty, side);
            quote!(__keyschema::AsItIs(#shape, #part))
        }
        _ => part,
    }
}

/// The `Parts` of an earlier name.
pub(super) fn earlier_parts(cx: &Context<'_>, earlier: &EarlierName) -> TokenStream {
    let mut parts = Vec::new();
    if !earlier.is_unprefixed {
        parts.extend(prefix::part(cx));
    }

    for piece in &earlier.pieces {
        let part = part(cx, piece);
        parts.push(match piece {
            Piece::Value(_, value) if earlier.is_unescaped => {
                let shape = values::shape(&value.ty);
                quote!(__keyschema::unescaped(#shape, #part).as_str())
            }
            _ => part,
        });
    }
    nest(&parts)
}

fn part(cx: &Context<'_>, piece: &Piece) -> TokenStream {
    match piece {
        Piece::Literal(text) => quote!(#text),
        Piece::Value(_, value) if !cx.schema.tag.is_field(value) => values::part(cx, value),
        Piece::Value(..) | Piece::TagValue => tag_value(),
    }
}

/// `(a, (b, c))`.
pub(super) fn nest(parts: &[TokenStream]) -> TokenStream {
    match parts {
        [] => quote!(""),
        [only] => only.clone(),
        [first, rest @ ..] => {
            let rest = nest(rest);
            quote!((#first, #rest))
        }
    }
}

/// Builds `key`, if it has nothing but literal text around its tag.
pub(super) fn fixed_key(cx: &Context<'_>, key: &Key) -> Option<TokenStream> {
    let schema = cx.schema;
    if !key.accessor.inputs.is_empty() || schema.prefix.is_some() || schema.tag.is_untagged() {
        return None;
    }

    let index = key.index;
    let before = fixed_text(&key.current.before)?;
    let after = fixed_text(&key.current.after)?;
    Some(quote!(self.0.fixed_key(&__KEYSCHEMA_LAYOUT, #index, #before, #after)))
}

fn fixed_text(pieces: &[Piece]) -> Option<&str> {
    match pieces {
        [] => Some(""),
        [Piece::Literal(text)] => Some(text),
        _ => None,
    }
}

/// Builds one `Key`. If that is refused, it returns from the method, which `caller` describes.
pub(super) fn call(cx: &Context<'_>, call: &Call, caller: &Returns) -> TokenStream {
    let key = &cx.schema.keys[call.key];

    // Unlike a call, this is sure to be inlined, which saves moving the key.
    if let Some(fixed) = fixed_key(cx, key) {
        return fixed;
    }

    let mut args = Vec::new();
    for arg in &call.args {
        args.push(match arg {
            Argument::Value(value, span) => located_at(*span, values::borrowed(cx, value)),
            Argument::Constant(constant) => constant.clone(),
        });
    }
    let method = names::respan(&key.accessor.ident);
    let call = quote!(Self::#method(self, #(#args),*));

    let callee = key_returns(key);
    let built = match callee.fails {
        Fails::Never => call,
        _ => caller.try_result(cx, &callee.to_result(cx, call)),
    };
    typed::to_key(key, built)
}

/// Whether the key of `call` can be refused.
pub(super) fn call_fails(cx: &Context<'_>, call: &Call) -> Fails {
    Fails::taking(&cx.schema.keys[call.key].accessor.inputs)
}

/// A `SameSlot` of keys that all come from this handle.
pub(super) fn same_slot(keys: &[TokenStream]) -> TokenStream {
    let array = quote!([#(#keys),*]);
    let variant = match keys.len() {
        1 => quote!(One(#array)),
        2 => quote!(Two(#array)),
        3 => quote!(Three(#array)),
        4 => quote!(Four(#array)),
        _ => quote!(Many(__keyschema::vec! #array)),
    };
    quote!(__keyschema::group(__keyschema::Keys::#variant))
}

/// Makes errors in `tokens` point at `span`, without changing what their names refer to.
pub(super) fn located_at(span: Span, tokens: TokenStream) -> TokenStream {
    let mut located = TokenStream::new();
    for mut token in tokens {
        token.set_span(token.span().located_at(span));
        located.append(token);
    }
    located
}
