//! `#[scripts(..)]`.

use proc_macro2::{Delimiter, Ident, TokenStream};
use syn::parse::ParseStream;
use syn::{Attribute, LitStr, Token, Type};

use super::attributes::{description, string_value};
use super::entries::{Member, member};
use super::list::{delimited, read_attributes, read_items};
use super::params::{self, Param};
use crate::errors::{Errors, error_at};
use crate::suggest::unknown;

pub(crate) struct Declaration {
    pub(crate) name: Ident,
    pub(crate) description: String,
    /// The reason in `#[unchecked = ".."]`.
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
    /// A parameter or a field.
    Value(Ident),
    /// `prefix(entry)`
    Prefix(Ident),
}

pub(crate) enum Source {
    Inline(LitStr),
    File(LitStr),
}

pub(crate) fn parse(attrs: &[Attribute], errors: &mut Errors) -> Vec<Declaration> {
    let mut declarations = Vec::new();
    read_attributes(attrs, "scripts", errors, &mut |input, errors| {
        declarations.push(declaration(input, errors)?);
        Ok(())
    });
    declarations
}

fn declaration(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Declaration> {
    let errors_before = errors.count();

    let attrs = Attribute::parse_outer(input)?;
    let name: Ident = input.parse()?;
    let params = params::parse(input, errors);
    let reply = reply(input)?;
    let Some(settings) = delimited(input, Delimiter::Brace) else {
        let message =
            format!("expected `{name}(parameters) -> Reply {{ keys = [..], lua = \"..\" }}`");
        return Err(error_at(&name, &message));
    };

    let mut declaration = Declaration {
        name,
        description: description(&attrs),
        unchecked: None,
        params,
        reply,
        keys: None,
        args: None,
        source: None,
        is_damaged: false,
    };
    read_items(settings, errors, &mut |input, errors| {
        declaration.read_setting(input, errors)
    });
    for attr in &attrs {
        declaration.apply(attr, errors);
    }

    declaration.is_damaged = errors.count() > errors_before;
    Ok(declaration)
}

/// `-> Reply`, if it is there.
fn reply(input: ParseStream<'_>) -> syn::Result<Option<Type>> {
    if input.parse::<Token![->]>().is_err() {
        return Ok(None);
    }
    Ok(Some(input.parse()?))
}

impl Declaration {
    /// The items of `keys = [..]`.
    pub(crate) fn key_items(&self) -> &[KeyItem] {
        self.keys.as_deref().unwrap_or_default()
    }

    fn read_setting(&mut self, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<()> {
        let name: Ident = input.parse()?;
        input.parse::<Token![=]>()?;

        match name.to_string().as_str() {
            "keys" => {
                let keys = key_items(bracketed(input, &name)?, errors);
                errors.set_once(&mut self.keys, &name, keys);
            }
            "args" => {
                let args = arg_items(bracketed(input, &name)?, errors);
                errors.set_once(&mut self.args, &name, args);
            }
            "lua" | "file" if self.source.is_some() => {
                let message = "a script has one source; keep one `lua` or `file`";
                return Err(error_at(&name, message));
            }
            "lua" => self.source = Some(Source::Inline(input.parse()?)),
            "file" => self.source = Some(Source::File(input.parse()?)),
            other => {
                let message = unknown("setting", other, &["keys", "args", "lua", "file"]);
                return Err(error_at(&name, &message));
            }
        }
        Ok(())
    }

    fn apply(&mut self, attr: &Attribute, errors: &mut Errors) {
        if attr.path().is_ident("doc") {
            return;
        }

        let reason = string_value(attr).map(LitStr::value).unwrap_or_default();
        match attr.path().get_ident() {
            Some(name) if name == "unchecked" && !reason.trim().is_empty() => {
                errors.set_once(&mut self.unchecked, name, reason);
            }
            _ => errors.add(
                attr,
                "a script takes doc comments and `#[unchecked = \"reason\"]`, with a reason for \
                 the docs",
            ),
        }
    }
}

fn bracketed(input: ParseStream<'_>, setting: &Ident) -> syn::Result<TokenStream> {
    delimited(input, Delimiter::Bracket)
        .ok_or_else(|| error_at(setting, &format!("expected `{setting} = [..]`")))
}

fn key_items(list: TokenStream, errors: &mut Errors) -> Vec<KeyItem> {
    let mut items = Vec::new();
    read_items(list, errors, &mut |input, errors| {
        items.push(key_item(input, errors)?);
        Ok(())
    });
    items
}

fn key_item(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<KeyItem> {
    if input.parse::<Token![..]>().is_ok() {
        Ok(KeyItem::More(input.parse()?))
    } else {
        Ok(KeyItem::One(member(input, errors)?))
    }
}

fn arg_items(list: TokenStream, errors: &mut Errors) -> Vec<ArgItem> {
    let mut items = Vec::new();
    read_items(list, errors, &mut |input, _| {
        items.push(arg_item(input)?);
        Ok(())
    });
    items
}

fn arg_item(input: ParseStream<'_>) -> syn::Result<ArgItem> {
    // A slice may be written as it is in `keys`.
    input.parse::<Option<Token![..]>>()?;

    let name: Ident = input.parse().map_err(|error| {
        let message = "expected a parameter, a field or `prefix(entry)`";
        syn::Error::new(error.span(), message)
    })?;

    match delimited(input, Delimiter::Parenthesis) {
        None => Ok(ArgItem::Value(name)),
        Some(entry) if name == "prefix" => Ok(ArgItem::Prefix(syn::parse2(entry)?)),
        Some(_) => {
            let message = format!(
                "a key is not passed in ARGV; move it to `keys`, or write `prefix({name})`"
            );
            Err(error_at(&name, &message))
        }
    }
}
