//! What the spelling of a type tells a macro.

use proc_macro2::{Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericArgument, GenericParam, Generics, PathArguments, Type};

use crate::errors::Errors;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Integer,
    Text,
    /// Only the compiler can tell.
    Opaque,
    /// Already reported.
    Invalid,
}

/// The type of a field or parameter that fills a placeholder.
#[derive(Clone)]
pub(crate) struct ValueType {
    pub(crate) class: Class,
    /// Without its outer references, and with `Self` written out.
    pub(crate) tokens: TokenStream,
    pub(crate) references: usize,
    /// The last segment of its path.
    pub(crate) name: String,
}

const INTEGERS: [&str; 12] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
];

impl ValueType {
    /// `owner` is the type that the field or parameter is declared in.
    pub(crate) fn new(ty: &Type, owner: &Ident) -> Self {
        let (ty, references) = peel(ty);
        let class = match standard_name(ty) {
            Some((name, None)) if INTEGERS.contains(&name.as_str()) => Class::Integer,
            Some((name, None)) if name == "str" || name == "String" => Class::Text,
            Some((name, Some(inner))) if ["Box", "Rc", "Arc", "Cow"].contains(&name.as_str()) => {
                if standard_name(inner).is_some_and(|(name, _)| name == "str") {
                    Class::Text
                } else {
                    Class::Opaque
                }
            }
            _ => Class::Opaque,
        };
        let name = match ty {
            Type::Path(path) => path.path.segments.last().map(|last| last.ident.to_string()),
            _ => None,
        };
        let name = name.unwrap_or_else(|| ty.to_token_stream().to_string().replace(" ;", ";"));
        let tokens = rewrite(ty.to_token_stream(), &|token, _| match token {
            TokenTree::Ident(ident) if ident == "Self" => Some(owner.to_token_stream()),
            _ => None,
        });
        Self {
            class,
            tokens,
            references,
            name,
        }
    }

    /// As `new`, for a schema, whose checks need one concrete type.
    pub(crate) fn concrete(
        ty: &Type,
        owner: &Ident,
        generics: &Generics,
        errors: &mut Errors,
    ) -> Self {
        let mut value = Self::new(ty, owner);
        let is_impl = matches!(peel(ty).0, Type::ImplTrait(_));
        if is_impl || value.is_generic(generics) {
            errors.add(
                ty,
                "a value in a key needs one concrete type, so that collisions can be ruled out at \
                 compile time; write such a type, as in `u64`, or `&str` to take any text",
            );
            let is_text =
                is_impl && contains(value.tokens.clone(), &|token| token.to_string() == "str");
            value.class = if is_text { Class::Text } else { Class::Invalid };
            value.tokens = quote!(::core::primitive::str);
        }
        value
    }

    pub(crate) fn is_generic(&self, generics: &Generics) -> bool {
        generics.params.iter().any(|param| {
            let name = match param {
                GenericParam::Type(param) => &param.ident,
                GenericParam::Const(param) => &param.ident,
                GenericParam::Lifetime(_) => return false,
            };
            contains(
                self.tokens.clone(),
                &|token| matches!(token, TokenTree::Ident(ident) if ident == name),
            )
        })
    }

    pub(crate) fn is_known_to_differ(&self, other: &Self) -> bool {
        match (self.class, other.class) {
            (Class::Integer, Class::Integer) => self.name != other.name,
            (Class::Integer, Class::Text) | (Class::Text, Class::Integer) => true,
            _ => false,
        }
    }

    pub(crate) fn has_lifetime(&self) -> bool {
        contains(self.tokens.clone(), &|token| is_punct(token, '\''))
    }

    /// The type with every lifetime renamed, for use where the struct's are out of scope.
    pub(crate) fn with_lifetime(&self, name: &str) -> TokenStream {
        rewrite(self.tokens.clone(), &|token, previous| match token {
            TokenTree::Ident(ident)
                if previous.is_some_and(|previous| is_punct(previous, '\'')) =>
            {
                Some(Ident::new(name, ident.span()).into_token_stream())
            }
            _ => None,
        })
    }

    /// `&self.field`, through the references that the field's type has.
    pub(crate) fn borrow(&self, place: &TokenStream) -> TokenStream {
        let stars = (0..self.references).map(|_| Punct::new('*', Spacing::Alone));
        quote!(&#(#stars)* #place)
    }
}

/// Takes off references, parentheses and the invisible groups of `macro_rules!`.
pub(crate) fn peel(mut ty: &Type) -> (&Type, usize) {
    let mut references = 0;
    loop {
        ty = match ty {
            Type::Group(group) => &group.elem,
            Type::Paren(paren) => &paren.elem,
            Type::Reference(reference) => {
                references += 1;
                &reference.elem
            }
            _ => return (ty, references),
        };
    }
}

/// The name and last type argument of a path that could be the standard library's.
fn standard_name(ty: &Type) -> Option<(String, Option<&Type>)> {
    let (Type::Path(ty), 0) = peel(ty) else {
        return None;
    };
    let (first, last) = (ty.path.segments.first()?, ty.path.segments.last()?);
    let is_standard = ty.path.segments.len() == 1
        || ["std", "core", "alloc"]
            .iter()
            .any(|root| first.ident == root);
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(list) => match list.args.last()? {
            GenericArgument::Type(argument) => Some(argument),
            _ => return None,
        },
        _ => None,
    };
    (is_standard && ty.qself.is_none()).then(|| (last.ident.to_string(), argument))
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

fn contains(tokens: TokenStream, test: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match &token {
        TokenTree::Group(group) => contains(group.stream(), test),
        _ => test(&token),
    })
}

type Replace<'a> = dyn Fn(&TokenTree, Option<&TokenTree>) -> Option<TokenStream> + 'a;

/// Replaces tokens, given each with the one before it.
fn rewrite(tokens: TokenStream, replace: &Replace<'_>) -> TokenStream {
    let (mut output, mut previous) = (TokenStream::new(), None);
    for token in tokens {
        output.extend(match &token {
            TokenTree::Group(group) => {
                let mut rewritten = Group::new(group.delimiter(), rewrite(group.stream(), replace));
                rewritten.set_span(group.span());
                rewritten.into_token_stream()
            }
            _ => replace(&token, previous.as_ref()).unwrap_or_else(|| token.to_token_stream()),
        });
        previous = Some(token);
    }
    output
}
