//! `#[scripts(..)]`.

use proc_macro2::{Delimiter, Ident};
use syn::parse::ParseStream;
use syn::{Attribute, LitStr, Token, Type};

use super::entries::{Member, member};
use super::{Param, description, group, list, merged, params, string_value};
use crate::errors::{Errors, unknown};

pub(crate) struct Script {
    pub(crate) name: Ident,
    pub(crate) description: String,
    pub(crate) unchecked: Option<String>,
    pub(crate) params: Vec<Param>,
    pub(crate) reply: Option<Type>,
    pub(crate) keys: Option<Vec<KeyItem>>,
    pub(crate) args: Option<Vec<ArgItem>>,
    pub(crate) source: Option<Source>,
    /// Part of it could not be parsed, so what follows from that is not reported.
    pub(crate) is_damaged: bool,
}

pub(crate) enum KeyItem {
    /// An entry, or a `&Key` parameter.
    One(Member),
    /// `..more`
    More(Ident),
}

pub(crate) enum ArgItem {
    Value(Ident),
    Prefix(Ident),
}

pub(crate) enum Source {
    Inline(LitStr),
    File(LitStr),
}

pub(crate) fn parse(attrs: &[Attribute], errors: &mut Errors) -> Vec<Script> {
    merged(attrs, "scripts", errors, script)
}

fn script(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Script> {
    let attrs = input.call(Attribute::parse_outer)?;
    let name: Ident = input.parse()?;
    let errors_before = errors.count();
    let params = params(input, errors);
    let reply = input
        .parse::<Option<Token![->]>>()?
        .map(|_| input.parse())
        .transpose()?;
    let Some(body) = group(input, Delimiter::Brace) else {
        let message =
            format!("expected `{name}(parameters) -> Reply {{ keys = [..], lua = \"..\" }}`");
        return Err(syn::Error::new(name.span(), message));
    };
    let description = description(&attrs);
    let mut script = Script {
        name,
        description,
        unchecked: None,
        params,
        reply,
        keys: None,
        args: None,
        source: None,
        is_damaged: false,
    };
    list(body, errors, |input, errors| script.setting(input, errors));
    for attr in attrs.iter().filter(|attr| !attr.path().is_ident("doc")) {
        let reason = string_value(attr)
            .map(LitStr::value)
            .filter(|reason| !reason.trim().is_empty());
        match (reason, attr.path().get_ident()) {
            (Some(reason), Some(name)) if name == "unchecked" => errors.set_once(&mut script.unchecked, name, reason),
            _ => errors.add(attr, "a script takes doc comments and `#[unchecked = \"reason\"]`, with a reason for the docs"),
        }
    }
    script.is_damaged = errors.count() > errors_before;
    Ok(script)
}

impl Script {
    fn setting(&mut self, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<()> {
        let name: Ident = input.parse()?;
        input.parse::<Token![=]>()?;
        let items = || {
            group(input, Delimiter::Bracket)
                .ok_or_else(|| syn::Error::new(name.span(), format!("expected `{name} = [..]`")))
        };
        match name.to_string().as_str() {
            "keys" => {
                let keys = list(items()?, errors, |input, errors| {
                    match input.parse::<Option<Token![..]>>()? {
                        Some(_) => input.parse().map(KeyItem::More),
                        None => member(input, errors).map(KeyItem::One),
                    }
                });
                errors.set_once(&mut self.keys, &name, keys);
            }
            "args" => {
                let args = list(items()?, errors, |input, _| arg(input));
                errors.set_once(&mut self.args, &name, args);
            }
            "lua" | "file" if self.source.is_some() => {
                return Err(syn::Error::new(
                    name.span(),
                    "a script has one source; keep one `lua` or `file`",
                ));
            }
            "lua" => self.source = Some(Source::Inline(input.parse()?)),
            "file" => self.source = Some(Source::File(input.parse()?)),
            other => {
                return Err(syn::Error::new(
                    name.span(),
                    unknown("setting", other, &["keys", "args", "lua", "file"]),
                ));
            }
        }
        Ok(())
    }
}

fn arg(input: ParseStream<'_>) -> syn::Result<ArgItem> {
    // A slice may be written as it is in `keys`.
    input.parse::<Option<Token![..]>>()?;
    let name: Ident = input.parse().map_err(|error| {
        syn::Error::new(
            error.span(),
            "expected a parameter, a field or `prefix(entry)`",
        )
    })?;
    match group(input, Delimiter::Parenthesis) {
        None => Ok(ArgItem::Value(name)),
        Some(entry) if name == "prefix" => syn::parse2(entry).map(ArgItem::Prefix),
        Some(_) => Err(syn::Error::new(
            name.span(),
            format!("a key is not passed in ARGV; move it to `keys`, or write `prefix({name})`"),
        )),
    }
}
