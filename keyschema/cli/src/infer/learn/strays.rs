//! Among random tokens, a few look like a word or hold a separator. This gives them back to their kind.
//!
//! Say that 900 keys have the form `reset:*`, with 8 letters and digits for the value. That is the *host*.
//! `reset:deadbeef` is a *stray*: it is far rarer, goes on alike, and has 8 characters there. `reset:count` is not.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::alternatives::{Alternative, Cuts, Member, Place};
use super::crowd::stands_out;
use super::form::{VALUE, is_letter};

/// A host has at least this many times the keys of a stray.
const MAJORITY: u64 = 4;

const MAX_HOSTS: usize = 200;

/// An alternative that has text among its values.
struct Host<'a> {
    /// Around and between its values.
    literals: Vec<&'a [u8]>,
    keys: u64,
    /// For each family, what each value has been.
    values: HashMap<&'a [u8], Vec<Seen>>,
}

#[derive(Clone)]
struct Seen {
    lengths: Range<usize>,
    is_text: bool,
}

pub fn strays(alternatives: &[Alternative<'_>], place: Place) -> Cuts {
    let mut hosts: Vec<Host<'_>> = alternatives.iter().filter_map(Host::new).collect();
    hosts.sort_by_key(|host| Reverse(host.keys));
    hosts.truncate(MAX_HOSTS);

    let mut cuts = Cuts::new();
    for stray in alternatives {
        if stray.segment.iter().any(is_letter) && stands_out(stray, 1, place) {
            continue;
        }

        let keys: u64 = stray.members.iter().map(|member| member.form.weight).sum();
        let larger = hosts.iter().take_while(|host| host.keys >= MAJORITY * keys);
        for member in &stray.members {
            let values = larger
                .clone()
                .find_map(|host| host.values_of(stray, member));
            cuts.extend(values.map(|values| (member.position, values)));
        }
    }
    cuts
}

impl<'a> Host<'a> {
    fn new(alternative: &Alternative<'a>) -> Option<Self> {
        if (alternative.members.len() as u64) < MAJORITY {
            return None;
        }

        let places: Vec<usize> = memchr::memchr_iter(VALUE, alternative.segment).collect();
        let mut host = Self {
            literals: alternative.segment.split(|&byte| byte == VALUE).collect(),
            keys: 0,
            values: HashMap::default(),
        };

        for member in &alternative.members {
            let texts = places
                .iter()
                .map(|&at| alternative.text(member, at..at + 1));
            if !texts.clone().any(is_text) {
                continue;
            }

            let first = || Vec::from_iter(texts.clone().map(Seen::new));
            let seen = host.values.entry(member.family).or_insert_with(first);
            seen.iter_mut()
                .zip(texts)
                .for_each(|(seen, text)| seen.add(text));
            host.keys += member.form.weight;
        }
        (host.keys > 0).then_some(host)
    }

    /// Where its values would be in a stray, if that could be one of its own keys.
    fn values_of(&self, stray: &Alternative<'a>, member: &Member<'a>) -> Option<Vec<Range<usize>>> {
        let segment = stray.segment;
        let (first, others) = self.literals.split_first()?;
        let mut start = segment.starts_with(first).then_some(first.len())?;

        let mut values = Vec::new();
        for (position, (seen, literal)) in self
            .values
            .get(member.family)?
            .iter()
            .zip(others)
            .enumerate()
        {
            let is_last = position + 1 == others.len();
            let fits = |&end: &usize| {
                let is_followed = if is_last {
                    segment[end..] == **literal
                } else {
                    segment[end..].starts_with(literal)
                };
                is_followed && seen.could_be(&segment[start..end], stray.text(member, start..end))
            };

            let end = (start + 1..=segment.len()).find(fits)?;
            values.push(start..end);
            start = end + literal.len();
        }
        Some(values)
    }
}

impl Seen {
    fn new(text: &str) -> Self {
        Self {
            lengths: text.len()..text.len(),
            is_text: false,
        }
    }

    fn add(&mut self, text: &str) {
        self.lengths = self.lengths.start.min(text.len())..self.lengths.end.max(text.len() + 1);
        self.is_text |= is_text(text);

        // A few random letters always pass for a word, so the host has none of those.
        if text.bytes().all(|byte| byte.is_ascii_lowercase()) {
            self.lengths.start = 1;
        }
    }

    fn could_be(&self, form: &[u8], text: &str) -> bool {
        form == [VALUE] || (self.is_text && self.lengths.contains(&text.len()))
    }
}

fn is_text(value: &str) -> bool {
    value
        .bytes()
        .any(|byte| is_letter(&byte) && !byte.is_ascii_digit())
}
