//! A draft as a Rust module.

use std::collections::BTreeSet;
use std::fmt::{self, Write as _};
use std::time::Duration;

use indicatif::HumanDuration;

use super::column::{GOOD_VARIETY, ValueType};
use super::counts::{Counts, written_ttl};
use super::draft::{Entry, Struct};
use super::spelling::Spelling;
use crate::output::printable;
use crate::report::with_commas;

const WIDTH: usize = 100;

/// `notes` are paragraphs for its head.
pub fn write(structs: &[Struct], notes: &[String]) -> String {
    let mut text = String::new();
    write_module(&mut text, structs, notes).expect("writing to a string cannot fail");
    text
}

fn write_module(text: &mut String, structs: &[Struct], notes: &[String]) -> fmt::Result {
    let entries = structs.iter().flat_map(|each| &each.entries);
    let types: BTreeSet<ValueType> = entries
        .flat_map(|entry| &entry.outline.columns)
        .map(|column| column.ty)
        .collect();

    let paragraphs = notes.iter().cloned().chain(dependencies(&types));
    let comments: Vec<String> = paragraphs.map(|paragraph| comment(&paragraph)).collect();
    writeln!(text, "{}", comments.join("//\n"))?;
    writeln!(text, "use keyschema::KeySchema;")?;

    for ty in &types {
        if let ValueType::Spelled(spelling) = ty {
            write_newtype(text, *spelling)?;
        }
    }
    structs.iter().try_for_each(|each| write_struct(text, each))
}

fn comment(paragraph: &str) -> String {
    let options = textwrap::Options::new(WIDTH - "// ".len())
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut comment = String::new();

    for line in paragraph.lines() {
        for part in textwrap::wrap(&printable(line), &options) {
            comment += &format!("// {part}\n");
        }
    }
    comment
}

fn dependencies(types: &BTreeSet<ValueType>) -> Option<String> {
    let needed = [
        (ValueType::Date, "chrono"),
        (ValueType::Ulid, "ulid"),
        (ValueType::Uuid, "uuid"),
    ];
    let needed = needed.into_iter().filter(|(ty, _)| types.contains(ty));
    let names = Vec::from_iter(needed.map(|(_, name)| format!("`{name}`"))).join(" and ");

    (!names.is_empty())
        .then(|| format!("It needs {names}, as a dependency and as a feature of keyschema."))
}

fn write_newtype(text: &mut String, spelling: Spelling) -> fmt::Result {
    writeln!(
        text,
        "\n/// {}, so that it cannot make another struct's key.",
        spelling.description()
    )?;
    writeln!(text, "#[derive(Clone, Debug, keyschema::StableId)]")?;
    writeln!(text, "#[keyschema(pattern = {:?})]", spelling.pattern())?;
    writeln!(text, "pub struct {}(pub String);", spelling.type_name())
}

fn write_struct(text: &mut String, declared: &Struct) -> fmt::Result {
    writeln!(text, "\n#[derive(KeySchema)]")?;
    if declared.label.is_none() {
        writeln!(text, "#[keyschema(untagged)]")?;
    } else if declared.tag().is_none() {
        writeln!(
            text,
            "#[keyschema(constant_tag = \"the stored keys have it\")]"
        )?;
    }

    writeln!(text, "#[keys(")?;
    for (position, entry) in declared.entries.iter().enumerate() {
        if position > 0 {
            writeln!(text)?;
        }
        write_entry(text, entry)?;
    }
    writeln!(text, ")]")?;

    let name = &declared.name;
    let Some(tag) = declared.tag() else {
        return writeln!(text, "pub struct {name};");
    };

    writeln!(text, "pub struct {name} {{")?;
    if tag.variety < GOOD_VARIETY {
        let values = counted(tag.variety as u64, "value");
        writeln!(
            text,
            "    // To decide: it had only {values}, and all keys with one value are on one node."
        )?;
    }
    writeln!(text, "    #[hash_tag]")?;
    writeln!(text, "    pub id: {},\n}}", rust_type(tag.ty, "String"))
}

fn write_entry(text: &mut String, entry: &Entry) -> fmt::Result {
    let outline = &entry.outline;

    writeln!(text, "    // {}", printable(&in_words(&entry.counts)))?;
    if let Some(ttl) = entry.counts.ttl_ms() {
        writeln!(text, "    #[ttl = \"{}\"]", written_ttl(ttl))?;
    }
    for literals in &entry.was {
        writeln!(text, "    #[was = {:?}]", entry.written(literals))?;
    }
    if outline.is_verbatim {
        writeln!(
            text,
            "    #[verbatim = \"stored keys have braces or separators in their text\"]"
        )?;
    }

    let values = entry.value_names.iter().zip(&outline.columns).enumerate();
    let parameters = values.filter(|(position, _)| Some(*position) != outline.tag_column());
    let parameters = Vec::from_iter(
        parameters.map(|(_, (name, column))| format!("{name}: {}", rust_type(column.ty, "&str"))),
    );

    write!(text, "    {}", entry.name)?;
    if !parameters.is_empty() {
        write!(text, "({})", parameters.join(", "))?;
    }
    if let Some(redis_type) = entry.counts.redis_type() {
        write!(text, ": {}", redis_type.name())?;
    }
    writeln!(text, " = {:?},", entry.template())
}

fn rust_type(ty: ValueType, text: &str) -> String {
    let name = match ty {
        ValueType::Unsigned => "u64",
        ValueType::Signed => "i64",
        ValueType::Uuid => "uuid::Uuid",
        ValueType::Ulid => "ulid::Ulid",
        ValueType::Date => "chrono::NaiveDate",
        ValueType::Ip => "std::net::IpAddr",
        ValueType::Hex(bytes) => return format!("[u8; {bytes}]"),
        ValueType::Spelled(spelling) => spelling.type_name(),
        ValueType::Text => text,
    };
    name.to_owned()
}

fn in_words(counts: &Counts) -> String {
    let mut parts = vec![counted(counts.stored, "key")];
    if counts.used > 0 {
        parts.push(format!("{} in the log", counted(counts.used, "use")));
    }

    if counts.redis_type().is_none() {
        parts.extend(
            counts
                .types
                .iter()
                .map(|(name, count)| format!("{} of type {name}", with_commas(*count))),
        );
    }

    if counts.expiring > 0 {
        let longest = HumanDuration(Duration::from_millis(counts.longest_life_ms));
        let which = if counts.expiring == counts.stored {
            "all".to_owned()
        } else {
            format!("only {}", with_commas(counts.expiring))
        };
        parts.push(format!(
            "{which} with an expiry, the last in about {longest}"
        ));
    }
    parts.join("; ")
}

/// `1 key`, or `1,200 keys`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", with_commas(count))
}
