//! The key layout as rustdoc.

use std::fmt::Write as _;

use quote::ToTokens;

use super::Emitter;
use crate::model::{Accessor, Argument, Call, Group, Key, Template, Value};
use crate::names;
use crate::template::Written;
use crate::value_type::{Class, ValueType};

impl Emitter<'_> {
    pub(super) fn handle_docs(&self) -> String {
        let (schema, tag) = (self.schema, &self.schema.tag);
        let ty = names::plain(&schema.input.ident);
        let mut docs = format!(
            "The Redis keys of [`{ty}`](struct@{ty}), from [`{ty}::keys`].\n\n# Hash tag\n\n"
        );
        let (written, reason) = (
            code(&Written(&tag.tokens).to_string()),
            tag.reason.as_deref().map(escape),
        );
        docs += &match (&tag.field, reason) {
            _ if tag.is_untagged() => {
                "None. Each key stands alone, in a slot of its own.".to_owned()
            }
            (None, reason) => format!(
                "{written}, a constant, so all these keys share one slot. Reason: {}",
                reason.unwrap_or_default()
            ),
            (Some(field), reason) => format!(
                "{written}, from the field {}. All keys with one value of it share a cluster slot.{}",
                code(&format!("{}: {}", field.name, field.ty.name)),
                reason
                    .map(|reason| format!(" It is declared stable. Reason: {reason}"))
                    .unwrap_or_default(),
            ),
        };
        if let Some(prefix) = &schema.prefix {
            let _ = write!(
                docs,
                "\n\nEvery key starts with the prefix from {}.",
                code(&source(prefix))
            );
        }

        docs += "\n\n# Keys\n\n| Key | Template<br>Example | Type | TTL | Description |\n|---|---|---|---|---|\n";
        for key in &schema.keys {
            let (template, example) =
                (code(&key.template.text), code(&self.example(&key.template)));
            let ttl = key.ttl.as_ref().map_or("", |ttl| &ttl.text);
            docs += &row(&[
                &link(&key.accessor),
                &format!("{template}<br>{example}"),
                key.redis_type.map_or("", |redis_type| redis_type.name()),
                ttl,
                &summary(&key.accessor),
            ]);
        }
        if !schema.groups.is_empty() {
            docs += "\n# Groups\n\n| Group | Keys | Description |\n|---|---|---|\n";
        }
        for group in &schema.groups {
            let members: Vec<_> = group
                .members
                .iter()
                .map(|member| self.call_docs(member))
                .collect();
            docs += &row(&[
                &link(&group.accessor),
                &members.join(", "),
                &summary(&group.accessor),
            ]);
        }
        #[cfg(feature = "lua")]
        docs.push_str(&self.script_table());
        docs
    }

    pub(super) fn constructor_docs(&self) -> String {
        let from = self
            .schema
            .tag
            .field
            .as_ref()
            .map(|id| format!(", from `{}` alone", id.name));
        format!(
            "The Redis keys of this type{}. [`{}`] shows their layout.",
            from.unwrap_or_default(),
            self.handle
        )
    }

    pub(super) fn key_docs(&self, key: &Key) -> String {
        let mut facts = format!("The key {}", code(&key.template.text));
        let example = self.example(&key.template);
        if example != key.template.text {
            let _ = write!(facts, ", such as {}", code(&example));
        }
        facts.push('.');
        if let Some(redis_type) = key.redis_type {
            let _ = write!(facts, " Type: {redis_type}.");
        }
        if let Some(ttl) = &key.ttl {
            let _ = write!(facts, " TTL: {}.", ttl.text);
        }
        if !key.was.is_empty() {
            let _ = write!(facts, " Earlier names: {}.", templates(&key.was));
        }
        described(&key.accessor, &facts)
    }

    pub(super) fn group_docs(&self, group: &Group) -> String {
        let members = group
            .members
            .iter()
            .map(|member| &self.schema.keys[member.key].template);
        described(
            &group.accessor,
            &format!("The keys {}, which share a slot.", templates(members)),
        )
    }

    pub(super) fn pattern_docs(&self, key: &Key) -> String {
        format!(
            "A SCAN pattern for every {} of this entity.\n\nIt can match other entries too, so filter the hits \
             through [`{}::parse_key`].",
            code(&key.template.text),
            names::plain(&self.schema.input.ident),
        )
    }

    pub(super) fn old_names_docs(&self, key: &Key) -> String {
        format!(
            "The earlier names of {}: {}.",
            link(&key.accessor),
            templates(&key.was)
        )
    }

    pub(super) fn parsed_docs(&self) -> String {
        format!(
            "A key that [`{}::parse_key`] has read back, with its values.",
            names::plain(&self.schema.input.ident)
        )
    }

    pub(super) fn variant_docs(key: &Key) -> String {
        code(&key.template.text)
    }

    pub(super) fn parse_key_docs(&self) -> String {
        "Reads a stored key, as text or bytes, back into its entry and values.\n\nGives `None` unless an accessor \
         of this type could have built it."
            .to_owned()
    }

    pub(super) fn call_docs(&self, call: &Call) -> String {
        code(&self.written_call(call))
    }

    /// A member as it is declared: `feed(page)`.
    pub(super) fn written_call(&self, call: &Call) -> String {
        let accessor = &self.schema.keys[call.key].accessor;
        let args = call
            .args
            .iter()
            .zip(&accessor.inputs)
            .filter(|(_, input)| input.field.is_none());
        let args: Vec<String> = args
            .map(|(arg, _)| match arg {
                Argument::Value(value, _) => value.name.clone(),
                Argument::Constant(constant) => source(constant),
            })
            .collect();
        if args.is_empty() {
            accessor.name.clone()
        } else {
            format!("{}({})", accessor.name, args.join(", "))
        }
    }

    fn example(&self, template: &Template) -> String {
        let tag = &self.schema.tag;
        template.fill(tag, &str::to_owned, &|value| {
            example(
                value,
                if tag.name() == Some(&value.name) {
                    "42"
                } else {
                    "7"
                },
            )
        })
    }
}

/// A value of an unknown type is shown by the type's name; a guess could be a key that cannot exist.
fn example(value: &Value, integer: &str) -> String {
    match value.ty.class {
        Class::Integer => integer.to_owned(),
        Class::Text => "abc".to_owned(),
        _ => known_example(&value.ty).map_or_else(|| format!("‹{}›", value.ty.name), str::to_owned),
    }
}

/// An example of a type that is known by its name.
pub(super) fn known_example(ty: &ValueType) -> Option<&'static str> {
    Some(match ty.name.as_str() {
        "Uuid" => "67e55044-10b1-426f-9247-bb680e5fe0c8",
        "IpAddr" | "Ipv4Addr" => "192.0.2.1",
        "Ipv6Addr" => "2001:db8::1",
        "NaiveDate" => "2027-01-31",
        "Escaped" => "a%20b",
        name if name.starts_with("NonZero") => "42",
        name => {
            let bytes: usize = name
                .strip_prefix("[u8; ")?
                .strip_suffix(']')?
                .parse()
                .ok()?;
            "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
                .get(..bytes.checked_mul(2)?)?
        }
    })
}

fn source(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(" :: ", "::")
}

fn templates<'a>(templates: impl IntoIterator<Item = &'a Template>) -> String {
    templates
        .into_iter()
        .map(|template| code(&template.text))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(super) fn described(accessor: &Accessor, facts: &str) -> String {
    match accessor.description.as_str() {
        "" => facts.to_owned(),
        description => format!(
            "{}\n\n{facts}",
            description
                .split("\n\n")
                .map(escape)
                .collect::<Vec<_>>()
                .join("\n\n")
        ),
    }
}

pub(super) fn summary(accessor: &Accessor) -> String {
    escape(
        accessor
            .description
            .split("\n\n")
            .next()
            .unwrap_or_default(),
    )
}

pub(super) fn link(accessor: &Accessor) -> String {
    format!("[`{0}`](Self::{0}())", accessor.name)
}

/// In a table, `|` needs its backslash even in code.
pub(super) fn row(cells: &[&str]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
    format!("| {} |\n", cells.join(" | "))
}

/// A code span that shows `text` as it is.
pub(super) fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || (text.starts_with(' ') && text.ends_with(' ')) {
        " "
    } else {
        ""
    };
    let visible = |c: char| {
        if c.is_control() {
            c.escape_debug().to_string()
        } else {
            c.to_string()
        }
    };
    format!(
        "{fence}{padding}{}{padding}{fence}",
        text.chars().map(visible).collect::<String>()
    )
}

/// One line of Markdown that shows `text` as it is, but for its `code spans`.
pub(crate) fn escape(text: &str) -> String {
    let runs: Vec<&str> = text.trim().split('`').collect();
    let has_spans = !runs.len().is_multiple_of(2) && !text.contains("``");
    let mut escaped = String::new();
    for (index, run) in runs.into_iter().enumerate() {
        if has_spans && index % 2 == 1 {
            escaped += &code(run);
            continue;
        }
        let backtick = (index > 0 && !has_spans).then_some('`');
        for character in backtick.into_iter().chain(run.chars()) {
            // `|` means nothing outside a table, and `row` escapes it inside one.
            if character.is_ascii_punctuation() && character != '|' {
                escaped.push('\\');
            }
            escaped.push(if character.is_control() {
                ' '
            } else {
                character
            });
        }
    }
    escaped
}
