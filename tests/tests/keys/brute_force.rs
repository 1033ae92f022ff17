//! Random layouts over tiny alphabets, against a slow reader written from the manual's rules.
//!
//! The layouts are made at run time, so this drives what generated code would call.

use std::collections::HashMap;
use std::net::IpAddr;

use fastrand::Rng;
use keyschema::__private::{Entry, Layout, Parts, Piece, Shape, Tag, Value, Writer};
use keyschema::{ErrorKind, Escaped, KeyPart};
use keyschema_tests::layouts::{Asynq, AsynqServer, Bull, SpringLimiter};

#[derive(KeyPart, Clone, Copy)]
enum Word {
    A,
    #[keyschema(rename = "a:1")]
    Longer,
    #[keyschema(rename = "1")]
    One,
}

#[derive(KeyPart)]
#[keyschema(format = "<0>:<1>")]
struct Pair(String, u8);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Text,
    Escaped,
    Byte,
    Signed,
    Hex,
    Word,
    Ip,
    Pair,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Literal(&'static str),
    Value(Kind),
    Repeat,
}

pub(crate) fn is_escaped(text: &str) -> bool {
    let decoded = percent_encoding::percent_decode_str(text).decode_utf8();
    let encode = |plain: &str| {
        percent_encoding::utf8_percent_encode(plain, percent_encoding::NON_ALPHANUMERIC).to_string()
    };
    !text.is_empty() && decoded.is_ok_and(|plain| encode(&plain) == text)
}

impl Kind {
    fn shape(self) -> &'static Shape {
        match self {
            Self::Text => str::PART_SHAPE,
            Self::Escaped => Escaped::PART_SHAPE,
            Self::Byte => u8::PART_SHAPE,
            Self::Signed => i8::PART_SHAPE,
            Self::Hex => <[u8; 1]>::PART_SHAPE,
            Self::Word => Word::PART_SHAPE,
            Self::Ip => IpAddr::PART_SHAPE,
            Self::Pair => Pair::PART_SHAPE,
        }
    }

    fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Escaped | Self::Pair)
    }

    fn spells(self, text: &str) -> bool {
        fn canonical<T: std::str::FromStr + ToString>(text: &str) -> bool {
            text.parse::<T>()
                .is_ok_and(|value| value.to_string() == text)
        }
        match self {
            Self::Text => !text.is_empty() && !text.contains(['{', '}']),
            Self::Escaped => is_escaped(text),
            Self::Byte => canonical::<u8>(text),
            Self::Signed => canonical::<i8>(text),
            Self::Hex => {
                u8::from_str_radix(text, 16).is_ok_and(|byte| format!("{byte:02x}") == text)
            }
            Self::Word => ["a", "a:1", "1"].contains(&text),
            Self::Ip => canonical::<IpAddr>(text),
            Self::Pair => unreachable!("`flatten` takes it apart"),
        }
    }

    /// The spelling of a random value.
    fn sample(self, rng: &mut Rng) -> String {
        let mut text = || {
            (0..rng.u8(..30).div_ceil(8))
                .map(|_| char::from(rng.choice(*b"aaa111:::-%{").unwrap()))
                .collect::<String>()
        };
        let choices: &[&str] = match self {
            Self::Text => return text(),
            Self::Escaped => return Escaped::new(text()).to_string(),
            Self::Pair => unreachable!("`flatten` takes it apart"),
            Self::Byte => &["0", "1", "11", "111", "3"],
            Self::Signed => &["1", "-1", "11", "-11"],
            Self::Hex => &["11", "a1", "1a", "aa"],
            Self::Word => &["a", "a:1", "1"],
            Self::Ip => &["::", "::1", "1::", "::1:1", "1:1::", "a::1", "1.1.1.1"],
        };
        rng.choice(choices).unwrap().to_string()
    }
}

fn flatten(template: &[Part]) -> Vec<Part> {
    let fields = [
        Part::Value(Kind::Text),
        Part::Literal(":"),
        Part::Value(Kind::Byte),
    ];
    template
        .iter()
        .flat_map(|part| {
            if *part == Part::Value(Kind::Pair) {
                fields.to_vec()
            } else {
                vec![*part]
            }
        })
        .collect()
}

fn has_text(template: &[Part]) -> bool {
    template
        .iter()
        .any(|part| matches!(part, Part::Value(kind) if kind.is_text()))
}

/// Every way in which `text` fits a flat template, the one that the rules prefer first.
fn readings(template: &[Part], tag: &str, text: &str) -> Vec<Vec<String>> {
    let Some((first, rest)) = template.split_first() else {
        return if text.is_empty() {
            vec![vec![]]
        } else {
            vec![]
        };
    };
    let after = |literal| {
        text.strip_prefix(literal)
            .map_or(vec![], |text| readings(rest, tag, text))
    };
    let kind = match first {
        Part::Literal(literal) => return after(*literal),
        Part::Repeat => return after(tag),
        Part::Value(kind) => kind,
    };
    let mut ends: Vec<usize> = (1..=text.len())
        .filter(|&end| kind.spells(&text[..end]))
        .collect();
    if !kind.is_text() {
        ends.reverse();
    }
    let with_first = |end: usize| {
        readings(rest, tag, &text[end..])
            .into_iter()
            .map(move |values| [vec![text[..end].to_owned()], values].concat())
    };
    ends.into_iter().flat_map(with_first).collect()
}

/// The entry that owns `text`, and its values.
fn owner(templates: &[Vec<Part>], tag: &str, text: &str) -> Option<(usize, Vec<String>)> {
    let mut fitting: Vec<_> = (templates
        .iter()
        .map(|template| flatten(template))
        .enumerate())
    .filter_map(|(index, template)| {
        let literals = template.iter().map(|part| {
            if let Part::Literal(text) = part {
                text.len()
            } else {
                0
            }
        });
        let rank = if has_text(&template) {
            literals.sum()
        } else {
            usize::MAX
        };
        Some((
            rank,
            index,
            readings(&template, tag, text).into_iter().next()?,
        ))
    })
    .collect();
    fitting.sort();
    let (rank, index, values) = fitting.pop()?;
    fitting
        .last()
        .is_none_or(|second| second.0 < rank)
        .then_some((index, values))
}

fn random_template(rng: &mut Rng) -> Vec<Part> {
    const KINDS: [Kind; 11] = [
        Kind::Text,
        Kind::Text,
        Kind::Text,
        Kind::Escaped,
        Kind::Byte,
        Kind::Byte,
        Kind::Signed,
        Kind::Hex,
        Kind::Word,
        Kind::Ip,
        Kind::Pair,
    ];
    let literals = [
        ":", ":", ":", "-", "a", "1", ":a", "a:", ":1", "%", "%3", ":a:",
    ];
    let starts_with_literal = rng.bool();
    let part = |index: usize| match index.is_multiple_of(2) == starts_with_literal {
        true => Part::Literal(rng.choice(literals).unwrap()),
        false if rng.u8(..12) == 0 => Part::Repeat,
        false => Part::Value(rng.choice(KINDS).unwrap()),
    };
    (0..5).map(part).collect::<Vec<_>>()[..rng.usize(..=5)].to_vec()
}

/// Each template stands after the tag, as in `{id}…`. An entry's name is its index.
fn layout(templates: &[Vec<Part>]) -> &'static Layout {
    let entry = |(index, template): (usize, &Vec<Part>)| {
        let piece = |part: &Part| match *part {
            Part::Literal(text) => Piece::Literal(text),
            Part::Value(kind) => Piece::Value("value", kind.shape()),
            Part::Repeat => Piece::TagValue,
        };
        let after = template.iter().map(piece).collect::<Vec<_>>().leak();
        let rivals = (0..templates.len())
            .filter(|&other| other != index)
            .collect::<Vec<_>>()
            .leak();
        Entry {
            name: index.to_string().leak(),
            redis_type: None,
            template: "",
            before: &[],
            after,
            ttl_ms: None,
            rivals,
            was: &[],
            is_unprefixed: false,
        }
    };
    let entries = templates
        .iter()
        .enumerate()
        .map(entry)
        .collect::<Vec<_>>()
        .leak();
    Box::leak(Box::new(Layout {
        tag: &[Piece::Value("id", &Shape::Text)],
        entries,
    }))
}

/// A flat template with the spelling of each value.
struct Filled<'a>(&'a [Part], &'a str, &'a [String]);

impl Parts for Filled<'_> {
    fn write(&self, writer: &mut Writer<'_>) {
        let mut values = self.2.iter();
        for part in self.0 {
            match part {
                Part::Literal(text) => writer.literal(text),
                Part::Repeat => writer.literal(self.1),
                Part::Value(_) => values.next().unwrap().write_part(writer),
            }
        }
    }
}

/// Whether the derive would accept the layout. If not, its example key must be real.
fn compiles(templates: &[Vec<Part>], layout: &Layout) -> bool {
    let fits = |message: &str, index: usize| {
        let key = message
            .split('`')
            .find(|part| part.starts_with('{'))
            .unwrap_or_else(|| panic!("{message}"));
        let (tag, text) = key[1..].split_once('}').unwrap();
        readings(&templates[index], tag, text).len()
    };
    // The search takes each repeat of the tag for any text, so it may refuse too much there.
    let is_exact = !templates.concat().contains(&Part::Repeat);
    for later in 0..templates.len() {
        if let Some(message) = layout.ambiguity(later) {
            assert!(
                !is_exact || fits(message.as_str(), later) > 1,
                "{templates:?}: {}",
                message.as_str()
            );
            return false;
        }
        if let Some(message) = layout.collision(later) {
            let message = message.as_str();
            let earlier = message.split('`').nth(1).unwrap().parse().unwrap();
            assert!(
                !is_exact || fits(message, earlier) * fits(message, later) > 0,
                "{templates:?}: {message}"
            );
            return false;
        }
    }
    true
}

#[test]
fn every_key_reads_back_and_no_two_are_equal() {
    let mut rng = Rng::with_seed(1);
    let (mut rejected, mut built, mut refused) = (0, 0, 0);
    for _ in 0..keyschema_tests::fuzz_rounds(4_000) {
        let templates: Vec<_> = (0..rng.u8(1..=4))
            .map(|_| random_template(&mut rng))
            .collect();
        let layout = layout(&templates);
        if !compiles(&templates, layout) {
            rejected += 1;
            continue;
        }
        let id = rng.choice(["a", "1", "a:1"]).unwrap();
        let tag = Tag::new(("{", (Value(id), "}")));
        let mut seen = HashMap::new();
        for entry in (0..templates.len()).cycle().take(40) {
            let template = flatten(&templates[entry]);
            let (mut text, mut values) = (String::new(), Vec::new());
            for part in &template {
                text += match part {
                    Part::Literal(literal) => literal,
                    Part::Repeat => id,
                    Part::Value(kind) => {
                        values.push(kind.sample(&mut rng));
                        &values[values.len() - 1]
                    }
                };
            }
            let (expected, owner) = (format!("{{{id}}}{text}"), owner(&templates, id, &text));
            let context = || format!("{templates:?}, entry {entry}, {values:?}");

            let read = layout.read(&expected);
            assert_eq!(
                read.as_ref().map(|read| read.entry),
                owner.as_ref().map(|owner| owner.0),
                "{}",
                context()
            );
            let reads_back = owner == Some((entry, values.clone()));
            match tag.checked_key(layout, entry, (&tag, Filled(&template, id, &values))) {
                Ok(key) => {
                    built += 1;
                    assert!(key == expected && reads_back, "{}", context());
                    if template == templates[entry] {
                        assert!(
                            (0..values.len())
                                .map(|index| read.as_ref().unwrap().value(index))
                                .eq(&values),
                            "{}",
                            context()
                        );
                    }
                    let earlier = seen.insert(key, (entry, values.clone()));
                    assert!(
                        earlier.is_none_or(|earlier| earlier == (entry, values.clone())),
                        "{}",
                        context()
                    );
                }
                Err(error) => {
                    refused += 1;
                    assert!(has_text(&template) && !reads_back, "{}", context());
                    let is_malformed = values.iter().any(|value| !Kind::Text.spells(value));
                    assert_eq!(
                        matches!(error.kind(), ErrorKind::Empty | ErrorKind::Brace),
                        is_malformed,
                        "{}",
                        context()
                    );
                }
            }
        }
    }
    assert!(
        rejected > 100 && built > 20_000 && refused > 10_000,
        "{rejected} {built} {refused}"
    );
}

#[test]
fn arbitrary_bytes_never_panic() {
    let mut rng = Rng::with_seed(1);
    let scraps: [&[u8]; 16] = [
        b"asynq:",
        b"bull:",
        b"servers:",
        b"request_rate_limiter.",
        b"{",
        b"}",
        b"{q}:",
        b":",
        b"g:",
        b"unique:",
        b".tokens",
        b"1.",
        b"67e55044-10b1-426f-9247-bb680e5fe0c8",
        "é".as_bytes(),
        b"\xff",
        b"\0",
    ];
    let mut parsed = 0;
    for _ in 0..keyschema_tests::fuzz_rounds(200_000) {
        let start = [
            &b"asynq:{q}:"[..],
            b"bull:{q}:",
            b"asynq:servers:{",
            b"request_rate_limiter.{",
            b"",
        ][rng.usize(..5)];
        let key = [start]
            .into_iter()
            .chain((0..rng.u8(..7)).map(|_| scraps[rng.usize(..16)]))
            .collect::<Vec<_>>()
            .concat();
        let results = [
            Asynq::parse_key(&key).is_some(),
            Bull::parse_key(&key).is_some(),
            AsynqServer::parse_key(&key).is_some(),
            SpringLimiter::parse_key(&key).is_some(),
        ];
        parsed += results.into_iter().filter(|is_some| *is_some).count();
    }
    assert!(parsed > 1_000);
}

/// A quadratic reader would need hours for these.
#[test]
fn hostile_keys_are_read_to_the_end() {
    for (kind, separator, filler) in [
        (Kind::Text, ":", ":"),
        (Kind::Escaped, "a", "a"),
        (Kind::Escaped, "%", "%25"),
        (Kind::Escaped, "2", "%22"),
    ] {
        let template = [[Part::Value(kind), Part::Literal(separator)]; 4].concat();
        let layout = layout(&[[template, vec![Part::Value(Kind::Byte)]].concat()]);
        assert!(
            layout
                .read(&format!("{{a}}{}x", filler.repeat(100_000)))
                .is_none()
        );
    }
}

#[test]
fn a_long_repeat_of_the_tag_is_found_in_linear_time() {
    let text = Part::Value(Kind::Text);
    let layout = layout(&[vec![
        text,
        Part::Literal(":"),
        Part::Repeat,
        Part::Literal(":"),
        text,
    ]]);
    let tag = ":".repeat(100_000) + "x";
    assert!(
        layout
            .read(&format!("{{{tag}}}{}", ":".repeat(300_000)))
            .is_none()
    );
    let key = format!("{{{tag}}}a::::{tag}:b");
    assert_eq!(
        layout.read(&key).map(|read| [read.value(0), read.value(1)]),
        Some(["a:::", "b"])
    );
}
