//! Attributes as they are written. Nothing here knows what a name refers to.

pub(crate) mod entries;
pub(crate) mod options;
#[cfg(feature = "lua")]
pub(crate) mod scripts;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser as _};
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta, Token, Type};

use crate::errors::Errors;

pub(crate) struct Param {
    pub(crate) name: Ident,
    pub(crate) ty: Type,
}

/// Parses items between commas. A bad one is reported and skipped, and the rest still count.
pub(crate) fn list<T>(
    tokens: TokenStream,
    errors: &mut Errors,
    mut item: impl FnMut(ParseStream<'_>, &mut Errors) -> syn::Result<T>,
) -> Vec<T> {
    let mut items = Vec::new();
    let all = |input: ParseStream<'_>| {
        while !input.is_empty() {
            let parsed = item(input, errors);
            let parsed = errors.keep(parsed);
            let is_whole = parsed.is_some();
            items.extend(parsed);
            if is_whole && !input.is_empty() && !input.peek(Token![,]) {
                errors.keep(input.parse::<Token![,]>());
                if input.peek(Token![#]) || input.peek(syn::Ident) {
                    continue;
                }
            }
            while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                input.parse::<TokenTree>()?;
            }
        }
        Ok(())
    };
    let outcome = all.parse2(tokens);
    errors.keep(outcome);
    items
}

/// The items of every `#[name(..)]` among `attrs`.
pub(crate) fn merged<T>(
    attrs: &[Attribute],
    name: &str,
    errors: &mut Errors,
    mut item: impl FnMut(ParseStream<'_>, &mut Errors) -> syn::Result<T>,
) -> Vec<T> {
    let mut items = Vec::new();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident(name)) {
        if let Some(meta) = errors.keep(attr.meta.require_list()) {
            items.extend(list(meta.tokens.clone(), errors, &mut item));
        }
    }
    items
}

/// The inside of the next group, if it has this delimiter.
pub(crate) fn group(input: ParseStream<'_>, delimiter: Delimiter) -> Option<TokenStream> {
    let inside = input.step(|cursor| match cursor.group(delimiter) {
        Some((inside, _, rest)) => Ok((Some(inside.token_stream()), rest)),
        None => Ok((None, *cursor)),
    });
    inside.ok().flatten()
}

/// `(name: Type, ..)`, if it is there.
pub(crate) fn params(input: ParseStream<'_>, errors: &mut Errors) -> Vec<Param> {
    list(
        group(input, Delimiter::Parenthesis).unwrap_or_default(),
        errors,
        |input, _| {
            let name: Ident = input.parse()?;
            if input.parse::<Option<Token![:]>>()?.is_none() {
                let message =
                    format!("a parameter needs a type, as in `{name}: u32` or `{name}: &str`");
                return Err(syn::Error::new(name.span(), message));
            }
            Ok(Param {
                name,
                ty: input.parse()?,
            })
        },
    )
}

/// The string in `#[name = "text"]`.
pub(crate) fn string_value(attr: &Attribute) -> Option<&LitStr> {
    let Meta::NameValue(pair) = &attr.meta else {
        return None;
    };
    let mut value = &pair.value;
    while let Expr::Group(group) = value {
        value = &group.expr;
    }
    match value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text),
        _ => None,
    }
}

/// The doc comments among `attrs`: one line to a paragraph, with a blank line between them.
pub(crate) fn description(attrs: &[Attribute]) -> String {
    let comments = attrs.iter().filter(|attr| attr.path().is_ident("doc"));
    let comments: Vec<String> = comments
        .filter_map(string_value)
        .map(LitStr::value)
        .collect();
    let lines: Vec<&str> = comments
        .iter()
        .flat_map(|text| text.split('\n'))
        .map(str::trim)
        .collect();
    let paragraphs = lines
        .split(|line| line.is_empty())
        .filter(|lines| !lines.is_empty());
    paragraphs
        .map(|lines| lines.join(" "))
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// Reports any of the derive's attributes that stand where they would mean nothing.
pub(crate) fn forbid(attrs: &[Attribute], names: &[&str], belongs: &str, errors: &mut Errors) {
    for attr in attrs {
        if let Some(name) = names.iter().find(|name| attr.path().is_ident(name)) {
            errors.add(attr, format!("`#[{name}]` belongs {belongs}"));
        }
    }
}
