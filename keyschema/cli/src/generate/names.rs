//! Identifiers in each language's own style, which clash with nothing.

use std::collections::BTreeSet;

use heck::{
    ToLowerCamelCase as _, ToShoutySnakeCase as _, ToSnakeCase as _, ToUpperCamelCase as _,
};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory as _};

use super::language::Language::{self, Go, Python, TypeScript};
use super::runtime::Runtime;

const GO_KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var";

/// What generated code uses besides the runtime's own names.
const GO_NAMES: &str = "append bool byte err error false int int16 int32 int64 int8 k key keys len make min nil prefix string \
    true uint16 uint32 uint64 uint8";

/// `go vet` knows which signatures these should have.
const GO_METHODS: &str = "Error GobDecode GobEncode MarshalJSON ReadByte ReadRune Seek UnmarshalJSON UnreadByte UnreadRune \
    WriteByte";

const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// A method with one of these names would hide the type from the annotations after it.
const PYTHON_TYPES: &str = "bool bytes datetime int ipaddress str tuple typing uuid";

const PYTHON_NAMES: &str = "prefix self type";

const TYPESCRIPT_NAMES: &str = "arguments await break case catch class const continue debugger default delete do else enum \
    eval export extends false finally for function if implements import in instanceof interface key let new null package \
    prefix private protected public return static super switch this throw true try typeof undefined var void while with yield";

/// Go writes these in one case.
const INITIALISMS: &str = "api html http id ip json sku sql ttl uid uri url uuid";

#[derive(Clone, Copy)]
pub enum Style {
    Type,
    Method,
    Parameter,
    /// A TTL or a script.
    Constant,
    /// It is only for the file itself.
    Private,
}

/// Hands out names that differ from each other.
#[derive(Clone)]
pub struct Scope {
    language: Language,
    reserved: BTreeSet<String>,
    taken: BTreeSet<String>,
}

impl Scope {
    /// For the file's top level, and for parameters.
    pub fn of_file(language: Language) -> Self {
        let lists: &[&str] = match language {
            Go => &[GO_KEYWORDS, GO_NAMES],
            Python => &[PYTHON_KEYWORDS, PYTHON_TYPES, PYTHON_NAMES],
            TypeScript => &[TYPESCRIPT_NAMES],
        };

        let mut scope = Self::reserving(language, lists);
        scope
            .reserved
            .extend(Runtime::new(language).names().map(str::to_owned));
        scope
    }

    pub fn of_class(language: Language) -> Self {
        match language {
            Go => Self::reserving(language, &[GO_METHODS]),
            Python => Self::reserving(language, &[PYTHON_KEYWORDS, PYTHON_TYPES]),
            // `await` would take a handle with a `then` for a promise.
            TypeScript => Self::reserving(language, &["constructor then"]),
        }
    }

    fn reserving(language: Language, lists: &[&str]) -> Self {
        Self {
            language,
            reserved: lists
                .iter()
                .flat_map(|list| list.split_whitespace())
                .map(str::to_owned)
                .collect(),
            taken: BTreeSet::new(),
        }
    }

    /// It cannot hide a spelling or a template, though those are named later.
    pub fn claim_parameter(&mut self, words: &str) -> String {
        let words = words.to_snake_case();
        let stem = words.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_');
        let is_like_private = stem.ends_with("_spelling") || stem.ends_with("_template");

        // In Python those are in capitals.
        if is_like_private && self.language != Python {
            self.reserved
                .insert(styled(&words, Style::Parameter, self.language));
        }
        self.claim(&words, Style::Parameter)
    }

    /// A reserved name gets a `_`, and one that is taken a number.
    pub fn claim(&mut self, words: &str, style: Style) -> String {
        let mut wish = styled(words, style, self.language);
        if self.reserved.contains(&wish) {
            wish.push('_');
        }

        let separator = if self.language == Python { "_" } else { "" };
        let mut name = wish.clone();
        let mut number = 1;
        while self.reserved.contains(&name) || !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{}{separator}{number}", wish.trim_end_matches('_'));
        }
        name
    }
}

pub fn is_go_package(name: &str) -> bool {
    let is_word = name
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_word
        && name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && !is_among(GO_KEYWORDS, name)
}

fn styled(words: &str, style: Style, language: Language) -> String {
    // No language takes a digit such as `²`.
    let is_odd_digit = |character: char| character.is_numeric() && !character.is_ascii();
    let mut words = words.replace(is_odd_digit, "_").to_snake_case();

    // A tuple struct's fields are numbers.
    if !words.starts_with(char::is_alphabetic) {
        words.insert_str(0, "field_");
    }

    match (language, style) {
        (Go, Style::Parameter | Style::Private) => in_go_case(&words, false),
        (Go, _) => in_go_case(&words, true),
        (_, Style::Type) => words.to_upper_camel_case(),
        (Python, Style::Constant) => words.to_shouty_snake_case(),
        (Python, Style::Private) => format!("_{}", words.to_shouty_snake_case()),
        (Python, _) => words.to_snake_case(),
        (TypeScript, _) => words.to_lower_camel_case(),
    }
}

fn in_go_case(words: &str, is_exported: bool) -> String {
    let mut name = String::new();
    for word in words.split('_') {
        name += &match word {
            _ if name.is_empty() && !is_exported => word.to_owned(),
            _ if is_among(INITIALISMS, word) => word.to_uppercase(),
            _ => word.to_upper_camel_case(),
        };
    }

    // Go takes no combining mark, such as a vowel sign of Devanagari.
    name.retain(|character| {
        character.is_ascii() || character.general_category_group() == GeneralCategoryGroup::Letter
    });

    // Many scripts have no capitals.
    if is_exported && !name.starts_with(char::is_uppercase) {
        name.insert(0, 'X');
    }
    name
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|each| each == word)
}
