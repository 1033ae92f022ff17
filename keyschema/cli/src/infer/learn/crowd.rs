//! Tells values from constant words by how they vary.
//!
//! Take all keys that start with `user:`. What they have in the next segment are the *alternatives*,
//! such as `ann`, `bob` and `index`. Those that go on alike are a *family*: `ann` and `bob` are both
//! followed by `:cart`, and `index` is not. A family that has too many alternatives is a *crowd*, and
//! they are values.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::alternatives::{Alternative, Member, Place};
use super::form::{VALUE, ends_segment, is_letter};

/// More alternatives than this are suspect.
pub const MANY: usize = 20;
/// After a label, so are more than this, if they are rare.
pub const SOME: usize = 10;
/// More than this are values, however many keys each has.
const TOO_MANY: usize = 200;
/// A keyspace may well have this many keys that are each the only one of their kind.
pub const MAX_LONE_KEYS: usize = 100;

/// So few alternatives are values only if they share the word after them, as queues do `:wait`.
pub const FEW: usize = 3;
/// An alternative with more families than this is itself followed by a value.
const MAX_FAMILIES: usize = 30;

/// An alternative with at most this many keys suggests that there are others that we have not seen.
const RARE: usize = 2;
const COMMON: usize = 10;

/// The alternatives of one segment that have words, with the families of each.
struct Worded<'s, 'a> {
    alternatives: Vec<&'s Alternative<'a>>,
    families: Vec<BTreeSet<&'a [u8]>>,
    place: Place,
}

/// The alternatives whose words are values.
pub fn crowd<'s, 'a>(
    alternatives: &'s [Alternative<'a>],
    place: Place,
    is_top: bool,
) -> Vec<&'s Alternative<'a>> {
    let worded = Worded::new(alternatives, place);
    let families = worded.by_family();

    let max_rare = if place == Place::AfterWord && !is_top {
        SOME
    } else {
        MANY
    };

    let mut values = worded.before_shared_words(&families);
    for members in families.values().filter(|members| members.len() >= FEW) {
        if worded.is_crowded(members, max_rare) || (!is_top && worded.is_one_list(members)) {
            values.extend(worded.without_constants(members.clone()));
        }
    }

    // Where another value follows, no two keys need go on alike.
    let unshared = families.values().filter(|members| members.len() < FEW);
    let unshared = Vec::from_iter(BTreeSet::from_iter(unshared.flatten().copied()));
    let max_rare = if place == Place::Start {
        MAX_LONE_KEYS
    } else {
        max_rare
    };
    if worded.is_crowded(&unshared, max_rare) {
        values.extend(worded.without_constants(unshared));
    }

    // Beside many users' carts, the only key of one more user is no constant either.
    if place == Place::AfterWord && (values.len() > MANY || alternatives.iter().any(is_much_text)) {
        let goes_on = |index: usize| !worded.families[index].contains(&[][..]);
        let all = 0..worded.alternatives.len();
        values.extend(all.filter(|&index| worded.keys(index) < COMMON && goes_on(index)));
    }

    values
        .into_iter()
        .map(|index| worded.alternatives[index])
        .collect()
}

/// Whether it has so many keys that it is a constant even beside a crowd. A plain word after a label
/// is more likely a popular value.
pub fn stands_out(alternative: &Alternative<'_>, usual_keys: usize, place: Place) -> bool {
    let may_be_popular = place == Place::AfterWord && !alternative.segment.contains(&VALUE);
    !may_be_popular && alternative.members.len() >= COMMON * usual_keys
}

impl<'s, 'a> Worded<'s, 'a> {
    fn new(all: &'s [Alternative<'a>], place: Place) -> Self {
        let alternatives: Vec<_> = all
            .iter()
            .filter(|each| each.segment.iter().any(is_letter))
            .collect();
        Self {
            families: alternatives.iter().map(|each| each.families()).collect(),
            alternatives,
            place,
        }
    }

    fn keys(&self, index: usize) -> usize {
        self.alternatives[index].members.len()
    }

    /// One with very many families is a label itself, and what follows it is the value.
    fn is_before_constants(&self, index: usize) -> bool {
        self.families[index].len() <= MAX_FAMILIES
    }

    fn by_family(&self) -> HashMap<&'a [u8], Vec<usize>> {
        let mut by_family = HashMap::<_, Vec<usize>>::default();
        for (index, families) in self.families.iter().enumerate() {
            for &family in families {
                by_family.entry(family).or_default().push(index);
            }
        }
        by_family
    }

    /// Such as the queues in `bull:mail:wait`, `bull:sms:wait` and `bull:push:wait`.
    fn before_shared_words(&self, families: &HashMap<&[u8], Vec<usize>>) -> BTreeSet<usize> {
        let mut shared_words = vec![0; self.alternatives.len()];
        let mut is_among_many = vec![false; self.alternatives.len()];

        for (_, members) in families
            .iter()
            .filter(|(family, _)| starts_with_word(family))
        {
            let sharing = Vec::from_iter(
                members
                    .iter()
                    .filter(|&&index| self.is_before_constants(index)),
            );
            for &&index in sharing.iter().filter(|_| sharing.len() >= FEW) {
                shared_words[index] += 1;
                is_among_many[index] |= sharing.len() > MANY;
            }
        }

        // Kinds may share a word too, as `app:user:meta` and `app:cart:meta` do beside `app:user:<id>`.
        let is_value = |&index: &usize| {
            let is_label = self.families[index]
                .iter()
                .any(|family| starts_with_value(family));
            let one_is_enough =
                !is_label && (self.place == Place::AfterWord || is_among_many[index]);
            shared_words[index] >= if one_is_enough { 1 } else { FEW }
        };
        (0..shared_words.len()).filter(is_value).collect()
    }

    fn is_crowded(&self, members: &[usize], max_rare: usize) -> bool {
        let rare = members.iter().filter(|&&index| self.keys(index) <= RARE);
        members.len() > TOO_MANY || rare.count() > max_rare
    }

    /// After a label, nearly all of many words go on in one way.
    fn is_one_list(&self, members: &[usize]) -> bool {
        let is_plain = |&&index: &&usize| {
            !self.alternatives[index].segment.contains(&VALUE) && self.is_before_constants(index)
        };
        let words = members.iter().filter(is_plain).count();

        self.place == Place::AfterWord && words > MANY && 10 * words >= 9 * self.alternatives.len()
    }

    fn without_constants(&self, mut members: Vec<usize>) -> Vec<usize> {
        // The constants may be the majority, so the measure is one of the lighter ones.
        members.sort_by_key(|&index| self.keys(index));
        let usual = self.keys(members[members.len() / 4]);

        members.retain(|&index| !stands_out(self.alternatives[index], usual, self.place));
        members
    }
}

/// Whether it is one value, which many keys have text for.
fn is_much_text(alternative: &Alternative<'_>) -> bool {
    let is_text = |member: &&Member<'_>| {
        alternative
            .text(member, 0..1)
            .bytes()
            .all(|byte| byte.is_ascii_lowercase())
    };
    alternative.segment == [VALUE] && alternative.members.iter().filter(is_text).count() > MANY
}

fn starts_with_value(family: &[u8]) -> bool {
    family.iter().find(|byte| !ends_segment(byte)) == Some(&VALUE)
}

fn starts_with_word(family: &[u8]) -> bool {
    !starts_with_value(family) && family.iter().any(is_letter)
}
