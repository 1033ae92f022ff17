//! `derive(KeyPart)` and `derive(StableId)`.

mod emit;

use proc_macro2::{Ident, TokenStream};
use syn::{Data, DataEnum, DeriveInput, Fields, LitStr, Member, Type};

use crate::errors::{Errors, unknown};
use crate::syntax::options::Options;
use crate::template::{self, Token};
use crate::value_type::ValueType;
use crate::{names, stability, syntax};

struct Part<'a> {
    input: &'a DeriveInput,
    krate: TokenStream,
    is_stable_id: bool,
    /// Why the type, or a field, is stable although it does not look so.
    reasons: Vec<String>,
    fields: Vec<Field<'a>>,
    /// `PhantomData` fields, which have no place in a key.
    markers: Vec<Member>,
    form: Form,
}

struct Field<'a> {
    member: Member,
    name: String,
    ty: &'a Type,
    /// A mistake in its type would be one that has been reported by name.
    looks_unstable: bool,
}

enum Form {
    Newtype,
    Displayed,
    Format(LitStr, Vec<Token>),
    Words(Vec<(Ident, String)>),
    /// The traits are still implemented, so that users of the type raise no more errors.
    Invalid,
}

pub(crate) fn derive(input: &DeriveInput, is_stable_id: bool, errors: &mut Errors) -> TokenStream {
    let stable = if is_stable_id { &["stable"][..] } else { &[] };
    let of_struct = if let Data::Struct(_) = input.data {
        &["format", "display"][..]
    } else {
        &[]
    };
    let options = Options::parse(
        &input.attrs,
        "keyschema",
        &[&["crate"], stable, of_struct].concat(),
        errors,
    );
    let mut part = Part {
        input,
        krate: options.krate(),
        is_stable_id,
        reasons: options
            .stable
            .iter()
            .map(|reason| reason.text.clone())
            .collect(),
        fields: Vec::new(),
        markers: Vec::new(),
        form: Form::Invalid,
    };
    part.form = match &input.data {
        Data::Struct(data) => {
            part.read_fields(&data.fields, errors);
            part.struct_form(options, errors)
        }
        Data::Enum(data) => part.enum_form(data, errors),
        Data::Union(data) => {
            errors.add(
                quote::ToTokens::to_token_stream(&data.union_token),
                "a union has no single spelling in a key; use a newtype or an enum",
            );
            Form::Invalid
        }
    };
    part.emit()
}

impl<'a> Part<'a> {
    fn read_fields(&mut self, fields: &'a Fields, errors: &mut Errors) {
        let judges = self.is_stable_id && self.reasons.is_empty();
        let judge = |at: &dyn quote::ToTokens, name: &str, errors: &mut Errors| {
            let objection = stability::objection(name).filter(|_| judges);
            let cure = "keep it out of the ID, or, if it never changes, write `#[keyschema(stable = \"reason\")]`";
            objection
                .inspect(|objection| errors.add(at, format!("{objection}; {cure}")))
                .is_some()
        };
        let type_looks_unstable =
            judge(&self.input.ident, &names::plain(&self.input.ident), errors);
        for (member, field) in fields.members().zip(fields) {
            let reason = if self.is_stable_id {
                Options::parse(&field.attrs, "keyschema", &["stable"], errors).stable
            } else {
                syntax::forbid(&field.attrs, &["keyschema"], "on the type", errors);
                None
            };
            if ValueType::new(&field.ty, &self.input.ident).name == "PhantomData" {
                self.markers.push(member);
                continue;
            }
            let name = names::of_member(&member);
            let looks_unstable =
                type_looks_unstable || (reason.is_none() && judge(&member, &name, errors));
            self.reasons
                .extend(reason.map(|reason| format!("{name}: {}", reason.text)));
            self.fields.push(Field {
                member,
                name,
                ty: &field.ty,
                looks_unstable,
            });
        }
    }

    fn struct_form(&self, options: Options, errors: &mut Errors) -> Form {
        let ident = &self.input.ident;
        match (options.format, options.display, &self.fields[..]) {
            (_, _, []) => errors.add(ident, format!("`{ident}` has no fields, so it is constant; write its text in the template instead")),
            (None, None, [_]) => return Form::Newtype,
            (None, Some(_), [_]) => return Form::Displayed,
            (Some(format), None, _) => {
                let (tokens, mistake) = template::tokenize(&format.value());
                match mistake.or_else(|| self.format_mistake(&tokens)) {
                    None => return Form::Format(format, tokens),
                    Some(mistake) => errors.add(format, mistake),
                }
            }
            (_, Some(display), _) => errors.add(display, "`display` is for a newtype with no `format`; wrap the one type that has `Display` and `FromStr`"),
            (None, None, fields) => {
                let format: Vec<_> = fields.iter().map(|field| format!("<{}>", field.name)).collect();
                let format = format.join(":");
                errors.add(ident, format!("say how the fields of `{ident}` are joined in a key: `#[keyschema(format = \"{format}\")]`"));
            }
        }
        Form::Invalid
    }

    fn format_mistake(&self, tokens: &[Token]) -> Option<String> {
        if tokens
            .iter()
            .any(|token| matches!(token, Token::Open | Token::Close))
        {
            return Some("a brace in a value would change which part of the key Redis Cluster hashes; write a field as `<name>`".to_owned());
        }
        let fields: Vec<&str> = self
            .fields
            .iter()
            .map(|field| field.name.as_str())
            .collect();
        if let Some(name) = template::placeholders(tokens).find(|name| !fields.contains(name)) {
            return Some(unknown("field", name, &fields));
        }
        template::placeholder_mistake(tokens, None).or_else(|| {
            let missing = fields.iter().find(|field| !template::placeholders(tokens).any(|name| name == **field))?;
            Some(format!("the format lacks `<{missing}>`, so values that differ only in that field would share a key; add it"))
        })
    }

    fn enum_form(&self, data: &DataEnum, errors: &mut Errors) -> Form {
        let (ident, errors_before) = (&self.input.ident, errors.count());
        if self.is_stable_id && self.reasons.is_empty() {
            errors.add(ident, format!(
                "an enum is rarely a stable ID: in a hash tag, a state moves keys to another node when it changes, and a few \
                 values fill only a few slots; derive `KeyPart` and put `{ident}` after the braces, or write \
                 `#[keyschema(stable = \"reason\")]`"
            ));
        } else if data.variants.is_empty() {
            errors.add(
                ident,
                format!("`{ident}` has no variants, so it has no value to put in a key"),
            );
        }
        let mut words: Vec<(Ident, String)> = Vec::new();
        for variant in &data.variants {
            let rename = Options::parse(&variant.attrs, "keyschema", &["rename"], errors).rename;
            let word = rename.as_ref().map_or_else(
                || names::words(&names::plain(&variant.ident)).join("_"),
                LitStr::value,
            );
            let at: &dyn quote::ToTokens = rename.as_ref().map_or(&variant.ident, |rename| rename);
            if !variant.fields.is_empty() {
                errors.add(&variant.fields, "a variant in a key is one fixed word, so it has no fields; make the data a placeholder of its own");
            } else if word.is_empty() || word.contains(['{', '}']) {
                errors.add(at, "a variant's word must not be empty or hold a brace, which could change the key's slot");
            } else if let Some((other, _)) = words.iter().find(|(_, known)| *known == word) {
                let name = &variant.ident;
                errors.add(at, format!("`{other}` and `{name}` are both `{word}` in a key; give one `#[keyschema(rename = \"..\")]`"));
            }
            words.push((variant.ident.clone(), word));
        }
        if errors.count() == errors_before {
            Form::Words(words)
        } else {
            Form::Invalid
        }
    }
}
