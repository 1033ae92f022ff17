//! The words before a mail address. No part of the address itself may become a literal.

use std::collections::{BTreeMap, BTreeSet};

use super::crowd::MANY;
use super::form::{Form, VALUE};

/// A word before mail addresses must stand before one in this many of them, which no first name does.
const MIN_SHARE: usize = 4;

/// `login_ann@x.test` could be one address, so it has been cut out whole. This gives back the words
/// that many different addresses have before them, in the segment at `start`.
pub fn give_back_words(forms: &mut [&mut Form<'_>], start: usize) {
    let mut by_word = BTreeMap::<&str, Vec<(&str, &mut Form<'_>)>>::new();
    let mut addresses = 0;

    for form in forms
        .iter_mut()
        .filter(|form| form.bytes.get(start) == Some(&VALUE))
    {
        let Some((name, _)) = form.text(start..start + 1).split_once('@') else {
            continue;
        };
        addresses += 1;
        if let Some((word, _)) = name.split_once(['_', '-']) {
            by_word.entry(word).or_default().push((name, form));
        }
    }

    for alike in by_word
        .into_values()
        .filter(|alike| MIN_SHARE * alike.len() >= addresses)
    {
        let names: BTreeSet<&str> = alike
            .iter()
            .map(|(name, _)| name.trim_end_matches(char::is_numeric))
            .collect();
        let words = common_words(&names);

        if names.len() > MANY && Form::new(words).values.is_empty() {
            for (_, form) in alike {
                form.give_back(start, words.len());
            }
        }
    }
}

fn common_words<'n>(names: &BTreeSet<&'n str>) -> &'n str {
    let first = names.first().copied().unwrap_or_default();
    let starts = first.match_indices(['_', '-']).map(|(at, _)| &first[..=at]);

    let mut common = starts.filter(|start| names.iter().all(|name| name.starts_with(start)));
    common.next_back().unwrap_or_default()
}
