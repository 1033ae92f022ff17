//! One entry's template and earlier names, resolved against the fields and its parameters.

use std::rc::Rc;

use syn::LitStr;

use super::tag::expand_shorthand;
use super::{Accessor, Key, Piece, Scope, Tag, Template, Value, push_unique};
use crate::errors::{Errors, nearest, unknown};
use crate::syntax::entries::Entry;
use crate::template::{self, Token};

/// Past this the compiler's checks would run long, and the key would be hard to read anyway.
const MAX_TEMPLATE_BYTES: usize = 1024;

impl Key {
    pub(super) fn new(
        entry: &Entry,
        literal: &LitStr,
        tag: &Tag,
        scope: &mut Scope<'_>,
        errors: &mut Errors,
    ) -> Self {
        let errors_before = errors.count();
        let params = scope.params(&entry.params, tag, errors);
        let is_damaged = entry.is_damaged || errors.count() > errors_before;
        let mut resolver = Resolver {
            tag,
            params: &params,
            scope,
            errors,
        };

        let (template, mistake) = resolver.current(literal);
        let is_sound = mistake.is_none() && !is_damaged && !tag.is_disputed;
        if let (Some(mistake), false) = (mistake, is_damaged) {
            resolver.errors.add(literal, mistake);
        }
        for (param, value) in entry.params.iter().zip(&params) {
            if is_sound && !template.values().any(|used| Rc::ptr_eq(used, value)) {
                let name = &value.name;
                resolver.errors.add(&param.name, format!(
                    "the parameter `{name}` is not in the template, so all its values would give one key; add \
                     `<{name}>` to the template, or remove the parameter"
                ));
            }
        }
        let was = entry
            .was
            .iter()
            .map(|old| resolver.earlier(old, is_sound.then_some(&template)))
            .collect();

        let mut inputs = Vec::new();
        let fields = template.values().filter(|value| value.field.is_some());
        fields
            .chain(&params)
            .for_each(|value| push_unique(&mut inputs, value));
        Self {
            accessor: Accessor::new(&entry.name, &entry.description, inputs),
            template,
            redis_type: entry.redis_type,
            ttl: entry.ttl.clone(),
            was,
            rivals: Vec::new(),
            is_sound,
        }
    }

    /// What `<name>_was` takes. An earlier name may hold a field that the current one has dropped.
    pub(crate) fn was_inputs(&self) -> Vec<Rc<Value>> {
        let mut inputs = Vec::new();
        let values = self
            .accessor
            .inputs
            .iter()
            .chain(self.was.iter().flat_map(Template::values));
        let fields = values.filter(|value| value.field.is_some());
        fields
            .chain(self.accessor.params())
            .for_each(|value| push_unique(&mut inputs, value));
        inputs
    }
}

struct Resolver<'a, 's> {
    tag: &'a Tag,
    params: &'a [Rc<Value>],
    scope: &'a mut Scope<'s>,
    errors: &'a mut Errors,
}

impl Resolver<'_, '_> {
    /// The template and its first mistake. Later ones tend to follow from the first.
    fn current(&mut self, literal: &LitStr) -> (Template, Option<String>) {
        let (mut tokens, mut mistake) = self.tokenize(literal);
        let pair = self.tag.locate(&tokens).or_else(|_| {
            // In "c:{id}:{item}", `item` was meant as a value.
            let names = self.names();
            expand_shorthand(
                &mut tokens,
                &names.iter().map(String::as_str).collect::<Vec<_>>(),
            );
            self.tag.locate(&tokens)
        });
        let pair = pair.unwrap_or_else(|tag_mistake| {
            // A name that is neither field nor parameter is still worth reporting for what it is.
            let in_tag = tokens
                .iter()
                .skip_while(|token| **token != Token::Open)
                .take_while(|token| **token != Token::Close);
            let names_a_time = template::placeholders(&in_tag.cloned().collect::<Vec<_>>())
                .any(|name| crate::stability::objection(name).is_some());
            if !self.tag.is_disputed && (mistake.is_none() || names_a_time) {
                mistake = Some(tag_mistake);
            }
            0..0
        });
        let (before, after) = (
            self.pieces(&tokens[..pair.start]),
            self.pieces(&tokens[pair.end..]),
        );
        (
            Template {
                literal: literal.token(),
                text: literal.value(),
                before,
                after,
                has_tag: !self.tag.is_untagged(),
            },
            mistake,
        )
    }

    /// An earlier name may break any rule of the tag; that is often why it changed.
    fn earlier(&mut self, literal: &LitStr, current: Option<&Template>) -> Template {
        let (tokens, mistake) = self.tokenize(literal);
        let flat = template::flatten(&tokens);
        if let Some(current) = current {
            let mut needed = self
                .tag
                .name()
                .into_iter()
                .chain(current.values().map(|value| value.name.as_str()));
            let missing =
                needed.find(|name| !template::placeholders(&flat).any(|found| found == *name));
            let missing = missing.map(|name| {
                format!(
                    "this earlier name lacks `<{name}>`, which the new name needs, so a stored key would not say \
                     where it belongs; write the earlier template with `<{name}>` where that value stood"
                )
            });
            if let Some(mistake) = mistake.or(missing) {
                self.errors.add(literal, mistake);
            }
        }
        Template {
            literal: literal.token(),
            text: literal.value(),
            before: Vec::new(),
            after: self.pieces(&flat),
            has_tag: false,
        }
    }

    /// Every placeholder comes back under a valid name, if there is one near it.
    fn tokenize(&self, literal: &LitStr) -> (Vec<Token>, Option<String>) {
        let text = literal.value();
        if text.is_empty() {
            return (
                Vec::new(),
                Some("the template is empty; write the key's name".to_owned()),
            );
        }
        if text.len() > MAX_TEMPLATE_BYTES {
            return (
                Vec::new(),
                Some(format!(
                    "a template has at most {MAX_TEMPLATE_BYTES} bytes; shorten it"
                )),
            );
        }
        let (mut tokens, mut mistake) = template::tokenize(&text);
        expand_shorthand(&mut tokens, self.tag.name().as_slice());
        let names = self.names();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        for token in &mut tokens {
            if let Token::Placeholder(name) = token
                && !names.contains(&name.as_str())
            {
                let near = nearest(name, &names);
                mistake.get_or_insert_with(|| match near {
                    Some(_) => unknown("field or parameter", name, &names),
                    None => format!("unknown field or parameter `{name}`; add the field, or declare a parameter, as in `entry({name}: u32)`"),
                });
                if let Some(near) = near {
                    near.clone_into(name);
                }
            }
        }
        let mistake = mistake.or_else(|| template::placeholder_mistake(&tokens, self.tag.name()));
        (tokens, mistake)
    }

    fn names(&self) -> Vec<String> {
        self.params
            .iter()
            .map(|param| param.name.clone())
            .chain(self.scope.field_names())
            .collect()
    }

    fn pieces(&mut self, tokens: &[Token]) -> Vec<Piece> {
        let piece = |token: &Token| match token {
            Token::Literal(text) => Some(Piece::Literal(text.clone())),
            Token::Placeholder(name) if self.tag.name() == Some(name) => Some(Piece::Repeat),
            Token::Placeholder(name) => {
                let param = self
                    .params
                    .iter()
                    .find(|param| param.name == *name)
                    .cloned();
                param
                    .or_else(|| self.scope.field(name, self.errors))
                    .map(Piece::Value)
            }
            Token::Open | Token::Close => None,
        };
        tokens.iter().filter_map(piece).collect()
    }
}
