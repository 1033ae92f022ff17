//! Keys that could make the reader panic, or take too long.

use fastrand::Rng;
use keyschema_tests::fuzz_rounds;
use keyschema_tests::layouts::{Asynq, AsynqServer, Bull, SpringLimiter};

use super::layout::layout;
use super::template::{Kind, Part};

/// Most keys start like a real one, so that the reader gets past its first literal.
const STARTS: [&[u8]; 5] = [
    b"asynq:{q}:",
    b"bull:{q}:",
    b"asynq:servers:{",
    b"request_rate_limiter.{",
    b"",
];

const SCRAPS: [&[u8]; 18] = [
    b"h:1:67e55044-10b1-426f-9247-bb680e5fe0c8}",
    b"r.1.1.1.1}.tokens",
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

fn key_of_scraps(rng: &mut Rng) -> Vec<u8> {
    let start = STARTS[rng.usize(..STARTS.len())];
    let scrap_count = rng.u8(..7);

    let mut key = start.to_vec();
    for _ in 0..scrap_count {
        let scrap = SCRAPS[rng.usize(..SCRAPS.len())];
        key.extend_from_slice(scrap);
    }
    key
}

#[test]
fn arbitrary_bytes_never_panic() {
    let mut rng = Rng::with_seed(1);
    let mut parsed = [0; 4];

    for _ in 0..fuzz_rounds(200_000) {
        let key = key_of_scraps(&mut rng);

        parsed[0] += usize::from(Asynq::parse_key(&key).is_some());
        parsed[1] += usize::from(Bull::parse_key(&key).is_some());
        parsed[2] += usize::from(AsynqServer::parse_key(&key).is_some());
        parsed[3] += usize::from(SpringLimiter::parse_key(&key).is_some());
    }

    // Otherwise only the first steps of a reader would be tested.
    assert!(parsed.iter().all(|&count| count > 200), "{parsed:?}");
}

/// A quadratic reader would need hours for these.
#[test]
fn hostile_keys_are_read_to_the_end() {
    // Each filler holds its separator, so the reader meets that all through the key.
    let cases = [
        (Kind::Text, ":", ":"),
        (Kind::Escaped, "a", "a"),
        (Kind::Escaped, "%", "%25"),
        (Kind::Escaped, "2", "%22"),
        (Kind::Verbatim, ":", ":{"),
        (Kind::Pattern(0), ":", ":"),
        (Kind::Pattern(0), "a", "a1"),
        (Kind::Pattern(2), "1", "1"),
    ];

    for (kind, separator, filler) in cases {
        let mut template = [Part::Value(kind), Part::Literal(separator)].repeat(4);
        template.push(Part::Value(Kind::Byte));
        let layout = layout(&[template]);

        // No way to cut the key fits, because the `x` is no number.
        let key = format!("{{a}}{}x", filler.repeat(100_000));
        assert!(layout.read(&key).is_none(), "{filler}");
    }
}

#[test]
fn a_long_repeat_of_the_tag_is_found_in_linear_time() {
    let template = vec![
        Part::Value(Kind::Text),
        Part::Literal(":"),
        Part::Repeat,
        Part::Literal(":"),
        Part::Value(Kind::Text),
    ];
    let layout = layout(&[template]);
    let tag = ":".repeat(100_000) + "x";

    // Among the colons, the tag matches again and again up to its last byte.
    let colons = ":".repeat(300_000);
    let without_repeat = format!("{{{tag}}}{colons}");
    assert!(layout.read(&without_repeat).is_none());

    let with_repeat = format!("{{{tag}}}a::::{tag}:b");
    let read = layout.read(&with_repeat).unwrap();
    assert_eq!(read.value(0), "a:::");
    assert_eq!(read.value(1), "b");
}

/// A pattern tries its ends from the right, and text from the left.
#[test]
fn any_mix_of_text_and_patterns_is_read_in_linear_time() {
    const KINDS: [Kind; 4] = [Kind::Text, Kind::Escaped, Kind::Verbatim, Kind::Pattern(0)];

    for mix in 0..KINDS.len().pow(3) {
        let mut template = Vec::new();
        for place in 0..3 {
            let kind = KINDS[mix / KINDS.len().pow(place) % KINDS.len()];
            template.extend([Part::Value(kind), Part::Literal("a")]);
        }
        template.push(Part::Value(Kind::Byte));
        let layout = layout(&[template]);

        // In the second key, a colon ends each stretch that could be escaped text.
        let stretch = "a".repeat(15_000);
        for separator in ["", ":"] {
            let key = format!("{{a}}{stretch}{separator}{stretch}{separator}x");
            assert!(layout.read(&key).is_none(), "{mix}");
        }
    }
}
