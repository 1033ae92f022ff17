//! The words of a template that could be part of a name.

use heck::ToSnakeCase as _;

use super::entry::Entry;

/// With fewer entries, a first word that they share is what they are about.
const MIN_ENTRIES_OF_NAMESPACE: usize = 8;

const MAX_SUBJECT_WORDS: usize = 3;

/// In lower case. A name has only ASCII, and does not start with a digit.
pub fn words(literal: &str) -> Vec<String> {
    let snake = literal.to_snake_case();
    let is_usable = |word: &&str| word.is_ascii() && word.starts_with(char::is_alphabetic);
    snake
        .split('_')
        .filter(is_usable)
        .map(str::to_owned)
        .collect()
}

pub fn words_of(entry: &Entry) -> Vec<String> {
    entry
        .outline
        .literals
        .iter()
        .flat_map(|literal| words(literal))
        .collect()
}

/// The word that nearly all keys start with, such as the application's name.
pub fn namespace<'e>(entries: impl Iterator<Item = &'e Entry>) -> Option<String> {
    let all: Vec<Vec<String>> = entries
        .map(|entry| words(&entry.outline.literals[0]))
        .collect();
    let starts_with = |word: &String| {
        all.iter()
            .filter(|words| words.len() > 1 && words[0] == *word)
            .count()
    };

    let mut firsts = all.iter().filter_map(|words| words.first());
    let found = firsts.find(|word| {
        all.len() >= MIN_ENTRIES_OF_NAMESPACE && 5 * starts_with(word) >= 4 * all.len()
    });
    found.cloned()
}

/// What an entry is about: the words just before its tag's value or in its constant tag, or else its first.
pub fn subject(entry: &Entry, namespace: Option<&str>) -> Option<String> {
    let outline = &entry.outline;
    let near_tag = match outline.tag_column() {
        Some(column) => outline.literals[column].clone(),
        None => outline.label().unwrap_or_default().open,
    };

    let mut segments = near_tag.rsplit([':', '/', '{']).map(words);
    if let Some(words) = segments.find(|words| !words.is_empty()) {
        return Some(words[words.len().saturating_sub(MAX_SUBJECT_WORDS)..].join("_"));
    }
    words_of(entry)
        .into_iter()
        .find(|word| Some(word.as_str()) != namespace)
}
