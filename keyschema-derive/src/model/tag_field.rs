//! Which field is the hash tag: there is exactly one, or the struct says why not.

use std::slice;

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Attribute, Meta};

use super::scope::{Scope, StructField};
use crate::errors::Errors;
use crate::stability;
use crate::syntax::options::Options;
use crate::syntax::template::{self, Token};

/// What the struct's attributes say of its tag.
#[derive(Default)]
pub(super) struct TagField {
    /// `None` if the tag is constant, or there is none.
    pub(super) name: Option<String>,
    /// Why the tag may be constant, or may be a field with an unstable name.
    pub(super) reason: Option<String>,
    /// The attributes disagree, or one is missing, so `name` is a guess.
    pub(super) is_disputed: bool,
    /// The name has been reported as unstable.
    pub(super) looks_unstable: bool,
}

/// One `#[hash_tag]`.
struct Mark<'a> {
    field: &'a StructField<'a>,
    attr: &'a Attribute,
}

impl TagField {
    pub(super) fn find(
        scope: &Scope<'_>,
        options: &Options,
        templates: &[Vec<Token>],
        errors: &mut Errors,
    ) -> Self {
        let mut found = Self::default();
        if let (Some(_), Some(untagged)) = (&options.constant_tag, &options.untagged) {
            let message = "keys have a constant tag or none; keep `constant_tag` or `untagged`";
            found.dispute(untagged, message, errors);
        }

        let opt_out = match &options.constant_tag {
            Some(reason) => {
                found.reason = Some(reason.text.clone());
                Some(&reason.option)
            }
            None => options.untagged.as_ref(),
        };

        match &marks(scope)[..] {
            [] if opt_out.is_some() => {}
            [] => found.guess(scope, templates, errors),
            [mark, extra_marks @ ..] => {
                found.dispute_others(&mark.field.name, opt_out, extra_marks, errors);
                found.accept(mark, errors);
            }
        }
        found
    }

    /// Reports that no field is marked, and goes on with the likeliest.
    fn guess(&mut self, scope: &Scope<'_>, templates: &[Vec<Token>], errors: &mut Errors) {
        self.name = likeliest_field(&scope.field_names(), templates);

        let owner = &scope.input.ident;
        if let Some(constant) = constant_tag(&scope.field_names(), templates) {
            let message = format!(
                "`{owner}` has no `#[hash_tag]` field, and the constant `{{{constant}}}` puts all \
                 its keys in one slot, on one overloaded node; put `#[hash_tag]` on the field that \
                 identifies it and write that in the braces, or drop the braces and use \
                 `#[keyschema(untagged)]`, or keep the one slot with \
                 `#[keyschema(constant_tag = \"reason\")]`"
            );
            self.dispute(owner, &message, errors);
            return;
        }

        let field = match &self.name {
            Some(name) => format!("`{name}`"),
            None => "the field that identifies it".to_owned(),
        };
        let message = format!(
            "`{owner}` has no hash tag, so Redis Cluster would spread its keys over different \
             nodes, where no command can use two of them; put `#[hash_tag]` on {field}, or use \
             `#[keyschema(untagged)]` for keys that stand alone"
        );
        self.dispute(owner, &message, errors);
    }

    /// Reports every attribute which denies that the field `name` is the tag.
    fn dispute_others(
        &mut self,
        name: &str,
        opt_out: Option<&Ident>,
        extra_marks: &[Mark<'_>],
        errors: &mut Errors,
    ) {
        if let Some(option) = opt_out {
            let message = format!(
                "with `{option}`, no field is the hash tag; remove it, or the `#[hash_tag]` on \
                 `{name}`"
            );
            self.dispute(option, &message, errors);
        }

        for extra in extra_marks {
            let message = format!(
                "a struct has one hash tag, and that is `{name}`: Redis Cluster hashes only the \
                 first pair of braces; if the ID is several values, make them one field, of a \
                 struct with `#[derive(StableId)]` and `#[keyschema(format = \"<a>:<b>\")]`"
            );
            self.dispute(extra.attr, &message, errors);
        }
    }

    /// Takes the marked field, and judges its name.
    fn accept(&mut self, mark: &Mark<'_>, errors: &mut Errors) {
        self.name = Some(mark.field.name.clone());
        self.reason = stable_reason(mark.attr, errors);

        if self.reason.is_none()
            && let Some(objection) = stability::objection(&mark.field.name)
        {
            let message = format!(
                "{objection}; tag by the entity's ID and put this after the braces, or, if it \
                 never changes, write `#[hash_tag(stable = \"reason\")]`"
            );
            errors.add(&mark.field.member, &message);
            self.looks_unstable = true;
        }
    }

    fn dispute(&mut self, at: &dyn ToTokens, message: &str, errors: &mut Errors) {
        errors.add(at, message);
        self.is_disputed = true;
    }
}

fn marks<'a>(scope: &'a Scope<'_>) -> Vec<Mark<'a>> {
    let mut marks = Vec::new();
    for field in &scope.fields {
        for attr in &field.syntax.attrs {
            if attr.path().is_ident("hash_tag") {
                marks.push(Mark { field, attr });
            }
        }
    }
    marks
}

fn stable_reason(mark: &Attribute, errors: &mut Errors) -> Option<String> {
    if let Meta::Path(_) = mark.meta {
        return None;
    }

    let options = Options::parse(slice::from_ref(mark), "hash_tag", &["stable"], errors);
    Some(options.stable?.text)
}

/// The field that the templates treat as the tag: one in braces, or else any that they name.
fn likeliest_field(fields: &[&str], templates: &[Vec<Token>]) -> Option<String> {
    for tokens in templates {
        for token in template::in_first_braces(tokens) {
            if let Token::Literal(name) | Token::Placeholder(name) = token
                && fields.contains(&name.as_str())
            {
                return Some(name.clone());
            }
        }
    }

    for tokens in templates {
        for &name in &template::placeholders(tokens) {
            if fields.contains(&name) {
                return Some(name.to_owned());
            }
        }
    }
    None
}

/// The text in a template's braces, if that is no field's name.
fn constant_tag<'t>(fields: &[&str], templates: &'t [Vec<Token>]) -> Option<&'t str> {
    for tokens in templates {
        if let [Token::Literal(text)] = template::in_first_braces(tokens)
            && !fields.contains(&text.as_str())
        {
            return Some(text);
        }
    }
    None
}
