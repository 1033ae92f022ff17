//! `#[keys(..)]`.

use keyschema_core::RedisType;
use proc_macro2::{Delimiter, Ident, TokenStream};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Attribute, Expr, LitStr, Token};

use super::{Param, description, group, list, merged, params, string_value};
use crate::errors::{Errors, unknown};

const TTL_UNITS: [(&str, u64); 5] = [
    ("ms", 1),
    ("s", 1_000),
    ("m", 60_000),
    ("h", 3_600_000),
    ("d", 86_400_000),
];

pub(crate) struct Entry {
    pub(crate) name: Ident,
    pub(crate) description: String,
    pub(crate) params: Vec<Param>,
    pub(crate) redis_type: Option<RedisType>,
    pub(crate) ttl: Option<Ttl>,
    pub(crate) was: Vec<LitStr>,
    pub(crate) body: Body,
    /// Part of it could not be parsed, so what follows from that is not reported.
    pub(crate) is_damaged: bool,
}

pub(crate) enum Body {
    Template(LitStr),
    Group(Vec<Member>),
}

/// An entry, as a group or a script names it.
pub(crate) struct Member {
    pub(crate) name: Ident,
    pub(crate) args: Vec<Expr>,
}

#[derive(Clone)]
pub(crate) struct Ttl {
    pub(crate) text: String,
    pub(crate) millis: u64,
}

pub(crate) fn parse(attrs: &[Attribute], errors: &mut Errors) -> Vec<Entry> {
    merged(attrs, "keys", errors, entry)
}

fn entry(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Entry> {
    let attrs = input.call(Attribute::parse_outer)?;
    let name: Ident = input.parse()?;
    let errors_before = errors.count();
    let params = params(input, errors);
    let type_name = match input.parse::<Option<Token![:]>>()? {
        Some(_) => Some(input.parse::<Ident>()?),
        None => None,
    };
    let has_equals = input.parse::<Option<Token![=]>>()?.is_some();
    let body = match group(input, Delimiter::Bracket) {
        Some(members) => Some(Body::Group(list(members, errors, member))),
        None => input.parse::<Option<LitStr>>()?.map(Body::Template),
    };
    if !has_equals || body.is_none() {
        errors.add(
            &name,
            format!("expected `{name} = \"template\"`, or `{name} = [entry, ..]` for a group"),
        );
        while !input.is_empty() && !input.peek(Token![,]) {
            input.parse::<proc_macro2::TokenTree>()?;
        }
    }
    let mut entry = Entry {
        body: body.unwrap_or_else(|| Body::Template(LitStr::new("", name.span()))),
        name,
        description: description(&attrs),
        params,
        redis_type: None,
        ttl: None,
        was: Vec::new(),
        is_damaged: errors.count() > errors_before,
    };
    if let Some(type_name) = type_name {
        entry.redis_type = RedisType::from_name(&type_name.to_string());
        if entry.redis_type.is_none() {
            errors.add(
                &type_name,
                unknown(
                    "Redis type",
                    &type_name.to_string(),
                    &RedisType::ALL
                        .iter()
                        .map(|known| known.name())
                        .collect::<Vec<_>>(),
                ),
            );
        } else {
            entry.forbid_on_group(type_name.to_token_stream(), "type", errors);
        }
    }
    attrs.iter().for_each(|attr| entry.apply(attr, errors));
    Ok(entry)
}

pub(crate) fn member(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Member> {
    let name = input.parse()?;
    let args = group(input, Delimiter::Parenthesis).unwrap_or_default();
    Ok(Member {
        name,
        args: list(args, errors, |input, _| input.parse()),
    })
}

impl Entry {
    fn apply(&mut self, attr: &Attribute, errors: &mut Errors) {
        let Some(name) = attr.path().segments.last().map(|last| &last.ident) else {
            return;
        };
        match (name.to_string().as_str(), string_value(attr)) {
            ("doc", Some(_)) => {}
            ("ttl", Some(text)) if self.redis_type == Some(RedisType::Channel) => {
                errors.add(
                    text,
                    "a channel stores nothing, so it has no TTL; remove `#[ttl]`",
                );
            }
            ("ttl", Some(text)) => {
                self.forbid_on_group(attr.to_token_stream(), "TTL", errors);
                if let Some(ttl) = errors.keep(ttl(text)) {
                    errors.set_once(&mut self.ttl, name, ttl);
                }
            }
            ("was", Some(template)) => {
                self.forbid_on_group(attr.to_token_stream(), "earlier name", errors);
                self.was
                    .push(LitStr::new(&template.value(), template.span()));
            }
            ("doc", None) => errors.add(attr, "expected a doc comment, or `#[doc = \"text\"]`"),
            ("ttl", None) => errors.add(attr, "expected a TTL in quotes, as in `#[ttl = \"30d\"]`"),
            ("was", None) => errors.add(attr, "expected `#[was = \"earlier template\"]`"),
            ("cfg", _) => errors.add(
                attr,
                "to leave an entry out, give it its own `#[cfg_attr(condition, keys(..))]`",
            ),
            (other, _) => errors.add(name, unknown("attribute", other, &["ttl", "was"])),
        }
    }

    fn forbid_on_group(&self, at: TokenStream, what: &str, errors: &mut Errors) {
        if let Body::Group(_) = self.body {
            errors.add(
                at,
                format!("a group is not stored, so it has no {what}; move this to its keys"),
            );
        }
    }
}

fn ttl(literal: &LitStr) -> syn::Result<Ttl> {
    let text = literal.value();
    let (number, unit) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    let mistake = match TTL_UNITS.iter().find(|(name, _)| *name == unit) {
        Some((_, unit)) if !number.is_empty() => {
            match number
                .parse::<u64>()
                .ok()
                .and_then(|number| number.checked_mul(*unit))
            {
                Some(0) => "a TTL of zero would delete the key at once; give a longer one, or none",
                Some(millis) if i64::try_from(millis).is_ok() => return Ok(Ttl { text, millis }),
                _ => {
                    "this TTL is longer than Redis can store; leave `#[ttl]` out for a key that never expires"
                }
            }
        }
        _ => {
            "a TTL is a whole number and then `ms`, `s`, `m`, `h` or `d`, as in \"30d\" or \"90m\""
        }
    };
    Err(syn::Error::new(literal.span(), mistake))
}
