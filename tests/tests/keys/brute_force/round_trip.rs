//! Builds and reads the keys of random layouts, with the slow reader as the oracle.

use std::collections::HashMap;
use std::fmt;

use fastrand::Rng;
use keyschema::__private::{Layout, Parts, Tag, Value, Writer};
use keyschema::{Error, ErrorKind, Key, KeyPart as _};
use keyschema_tests::fuzz_rounds;

use super::layout::layout;
use super::random;
use super::slow_reader::{self, Owner};
use super::template::{Kind, Part, flatten, has_text};

const KEYS_PER_LAYOUT: usize = 40;

#[derive(Debug, Default)]
struct Counts {
    rejected_layouts: usize,
    built_keys: usize,
    refused_keys: usize,
}

#[test]
fn every_key_reads_back_and_no_two_are_equal() {
    let mut rng = Rng::with_seed(1);
    let mut counts = Counts::default();

    for _ in 0..fuzz_rounds(4_000) {
        let templates = random::templates(&mut rng);
        let layout = layout(&templates);

        if compiles(&templates, layout) {
            check_random_keys(&templates, layout, &mut rng, &mut counts);
        } else {
            counts.rejected_layouts += 1;
        }
    }

    // The run proves little unless it often met each outcome.
    assert!(counts.rejected_layouts > 100, "{counts:?}");
    assert!(counts.built_keys > 20_000, "{counts:?}");
    assert!(counts.refused_keys > 10_000, "{counts:?}");
}

/// Whether the derive would accept the layout. If not, its example key must be real.
fn compiles(templates: &[Vec<Part>], layout: &Layout) -> bool {
    // The search takes each repeat of the tag for any text, so it may refuse too much there.
    let is_exact = !templates.concat().contains(&Part::Repeat);

    for (index, template) in templates.iter().enumerate() {
        if let Some(message) = layout.ambiguity(index) {
            let message = message.as_str();
            if is_exact {
                let readings = readings_of_example(message, template);
                assert!(readings > 1, "{templates:?}: {message}");
            }
            return false;
        }

        if let Some(message) = layout.collision(index) {
            let message = message.as_str();
            let rival = first_entry_named(message);
            if is_exact {
                for colliding in [&templates[rival], template] {
                    let readings = readings_of_example(message, colliding);
                    assert!(readings > 0, "{templates:?}: {message}");
                }
            }
            return false;
        }
    }
    true
}

/// In how many ways the key that `message` quotes fits `template`.
fn readings_of_example(message: &str, template: &[Part]) -> usize {
    let example = message.split('`').find_map(|part| part.strip_prefix('{'));
    let example = example.unwrap_or_else(|| panic!("{message}"));

    let (tag, text) = example.split_once('}').unwrap();
    slow_reader::readings(template, tag, text).len()
}

fn first_entry_named(message: &str) -> usize {
    let name = message.split('`').nth(1).unwrap();
    name.parse().unwrap()
}

fn check_random_keys(
    templates: &[Vec<Part>],
    layout: &'static Layout,
    rng: &mut Rng,
    counts: &mut Counts,
) {
    let id = random::id(rng);
    let tag = Tag::new(("{", (Value(id), "}")));
    let mut seen = HashMap::new();

    for entry in (0..templates.len()).cycle().take(KEYS_PER_LAYOUT) {
        let flat = flatten(&templates[entry]);
        let values = random::values(&flat, rng);
        let case = Case {
            templates,
            layout,
            id,
            entry,
            flat: &flat,
            values: &values,
        };

        let owner = slow_reader::owner(templates, id, &case.text_after_tag());
        case.assert_is_read_as(owner.as_ref());

        let builder = Owner {
            entry,
            values: values.clone(),
        };
        let reads_back = owner.as_ref() == Some(&builder);

        match tag.checked_key(layout, entry, (&tag, case)) {
            Ok(key) => {
                counts.built_keys += 1;
                assert!(reads_back, "{case}");
                case.assert_built(&key);

                if let Some(earlier_builder) = seen.insert(key, builder.clone()) {
                    assert_eq!(earlier_builder, builder, "{case}");
                }
            }
            Err(error) => {
                counts.refused_keys += 1;
                assert!(!reads_back, "{case}");
                case.assert_refused(&error);
            }
        }
    }
}

/// One call of an accessor.
#[derive(Clone, Copy)]
struct Case<'a> {
    templates: &'a [Vec<Part>],
    layout: &'static Layout,
    id: &'a str,
    entry: usize,
    /// The entry's template, flattened.
    flat: &'a [Part],
    /// The spelling of each value in `flat`.
    values: &'a [String],
}

impl Case<'_> {
    fn text_after_tag(&self) -> String {
        let mut values = self.values.iter();
        let mut text = String::new();
        for part in self.flat {
            match part {
                Part::Literal(literal) => text.push_str(literal),
                Part::Repeat => text.push_str(self.id),
                Part::Value(_) => text.push_str(values.next().unwrap()),
            }
        }
        text
    }

    fn expected_key(&self) -> String {
        format!("{{{}}}{}", self.id, self.text_after_tag())
    }

    fn assert_is_read_as(&self, owner: Option<&Owner>) {
        let key = self.expected_key();
        let entry = self.layout.read(&key).map(|read| read.entry);
        let expected = owner.map(|owner| owner.entry);
        assert_eq!(entry, expected, "{self}");
    }

    fn assert_built(&self, key: &Key) {
        let expected = self.expected_key();
        assert_eq!(*key, expected, "{self}");

        // The real reader gives a composite as one value, where the case has its fields.
        let has_composite = self.flat != self.templates[self.entry];
        if has_composite {
            return;
        }

        let read = self.layout.read(&expected).unwrap();
        for (index, value) in self.values.iter().enumerate() {
            assert_eq!(read.value(index), value, "{self}");
        }
    }

    fn assert_refused(&self, error: &Error) {
        assert!(has_text(self.flat), "{self}");

        let is_text = |value: &String| slow_reader::is_spelling(Kind::Text, value);
        let is_malformed = !self.values.iter().all(is_text);
        let says_malformed = matches!(error.kind(), ErrorKind::Empty | ErrorKind::Brace);
        assert_eq!(says_malformed, is_malformed, "{self}");
    }
}

/// Writes what follows the tag, as an accessor would.
impl Parts for Case<'_> {
    fn write(&self, writer: &mut Writer<'_>) {
        let mut values = self.values.iter();
        for part in self.flat {
            match part {
                Part::Literal(literal) => writer.literal(literal),
                Part::Repeat => writer.literal(self.id),
                Part::Value(_) => values.next().unwrap().write_part(writer),
            }
        }
    }
}

impl fmt::Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:?}, id {:?}, entry {}, {:?}",
            self.templates, self.id, self.entry, self.values
        )
    }
}
