//! Text with a known spelling.

use std::fmt;
use std::str::FromStr;

use fastrand::Rng;
use keyschema::__private::{Pattern, Shape};
use keyschema::{ErrorKind, KeyPart, KeySchema, StableId};
use keyschema_tests::fuzz_rounds;
use regex::Regex;

#[derive(StableId, Clone, Debug, PartialEq)]
#[keyschema(pattern = "org_[0-9A-Za-z]{27}")]
struct OrgId(String);

#[derive(StableId, Clone, Debug, PartialEq)]
#[keyschema(pattern = "app_[0-9A-Za-z]{27}")]
struct AppId(Box<str>);

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(app(org: OrgId, app: AppId) = "CACHE_APP_<org>_<app>")]
struct Cache;

#[test]
fn a_value_may_hold_the_separator_beside_it() {
    let org = OrgId(format!("org_{}", "1aZ".repeat(9)));
    let app = AppId(format!("app_{}", "Za1".repeat(9)).into());

    let key = Cache::keys().app(&org, &app).unwrap();
    assert_eq!(key, format!("CACHE_APP_{}_{}", org.0, app.0));
    assert_eq!(
        Cache::parse_key(key),
        Some(ParsedCacheKey::App { org, app })
    );
    assert_eq!(Cache::parse_key("CACHE_APP_org_1_app_2"), None);
}

#[derive(StableId, Clone, Debug, PartialEq)]
#[keyschema(pattern = "[a-z0-9@._+-]+")]
struct Mail(String);

#[derive(KeySchema)]
#[keys(requests = "limit:{client}")]
struct Limiter {
    #[hash_tag]
    client: Mail,
}

#[test]
fn another_spelling_is_refused_without_being_shown() {
    let keys = |mail: &str| Limiter::keys(Mail(mail.into()));
    assert_eq!(keys("ann@x.test").unwrap().requests(), "limit:{ann@x.test}");

    let error = keys("Ann@x.test").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Pattern);
    assert_eq!(error.placeholder(), Some("client"));
    assert!(error.to_string().contains("`[a-z0-9@._+-]+`"), "{error}");
    assert!(!format!("{error} {error:?}").contains("Ann"));

    assert_eq!(keys("").unwrap_err().kind(), ErrorKind::Empty);
    assert_eq!(keys("{ann}").unwrap_err().kind(), ErrorKind::Brace);
    assert_eq!(Limiter::parse_key("limit:{Ann@x.test}"), None);
}

/// Stands for another crate's date.
#[derive(Clone, Debug, PartialEq)]
struct ForeignDay(String);

impl fmt::Display for ForeignDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for ForeignDay {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        Ok(Self(text.into()))
    }
}

#[derive(KeyPart)]
#[keyschema(display)]
struct AnyDay(ForeignDay);

#[derive(KeyPart, Clone, Debug, PartialEq)]
#[keyschema(display, pattern = r"\d{4}-\d{2}-\d{2}")]
struct Day(ForeignDay);

#[derive(KeySchema)]
#[keys(
    unknown(day: AnyDay, name: &str) = "any:{id}:<day>-<name>",
    known(day: Day, name: &str) = "log:{id}:<day>-<name>",
)]
struct Log {
    #[hash_tag]
    id: u64,
}

#[test]
fn a_pattern_says_where_a_displayed_value_ends() {
    let day = ForeignDay("2027-01-04".into());

    let error = Log::keys(1).unknown(AnyDay(day.clone()), "a").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Ambiguous);
    assert!(error.to_string().contains("`pattern`"), "{error}");

    let key = Log::keys(1).known(Day(day.clone()), "a-b").unwrap();
    assert_eq!(key, "log:{1}:2027-01-04-a-b");
    assert!(matches!(
        Log::parse_key(key),
        Some(ParsedLogKey::Known { day: read, name, .. }) if read.0 == day && name == "a-b"
    ));

    let error = Log::keys(1).known(Day(ForeignDay("today".into())), "a");
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Pattern);
}

const ITEMS: [&str; 11] = [
    "a", "b", "1", "-", r"\.", "[ab]", "[a-b1]", "[.-]", r"[\]a]", r"\d", r"\w",
];
const COUNTS: [&str; 8] = ["", "", "", "+", "+", "{2}", "{0,1}", "{1,3}"];

#[test]
fn a_pattern_matches_what_the_regex_crate_matches() {
    let mut rng = Rng::with_seed(1);
    let mut matches = 0;

    for _ in 0..fuzz_rounds(500) {
        let mut source = String::new();
        for _ in 0..rng.u8(1..5) {
            source += rng.choice(ITEMS).unwrap();
            source += rng.choice(COUNTS).unwrap();
        }

        let regex = Regex::new(&format!("^(?-u:{source})$")).unwrap();
        let Ok(pattern) = Pattern::parse(&source) else {
            assert!(regex.is_match(""), "{source}");
            continue;
        };
        assert!(regex.is_match(&pattern.example()), "{source}");
        assert!(regex.is_match(&pattern.awkward_example()), "{source}");

        for _ in 0..300 {
            let characters = (0..rng.u8(..7)).map(|_| rng.choice(*b"aaabb11.-]").unwrap());
            let text: String = characters.map(char::from).collect();

            let is_match = Shape::Pattern(pattern).spells(&text);
            assert_eq!(is_match, regex.is_match(&text), "{source} on {text}");
            matches += usize::from(is_match);
        }
    }
    assert!(matches > 2_000, "{matches}");
}

#[test]
fn any_text_is_a_pattern_or_an_error_that_points_into_it() {
    let mut rng = Rng::with_seed(1);
    let characters: Vec<char> = r"a1é[]{}\,+-^.*(|d".chars().collect();

    for _ in 0..fuzz_rounds(50_000) {
        let len = rng.usize(1..9);
        let source: String = (0..len).map(|_| rng.choice(&characters).unwrap()).collect();

        match Pattern::parse(&source) {
            Ok(pattern) => {
                let example = pattern.example();
                assert!(Shape::Text.spells(&example), "{source}");
                assert!(Shape::Pattern(pattern).spells(&example), "{source}");
            }
            Err(error) => assert!(error.at < len, "{source}"),
        }
    }
}

/// A matcher that backtracks without a memory would never end.
#[test]
fn runs_that_overlap_are_matched_in_linear_time() {
    let pattern = Pattern::parse(&format!("{}b", "[ab]+a{1,9}".repeat(10))).unwrap();
    let text = "a".repeat(50_000);

    assert!(!Shape::Pattern(pattern).spells(&text));
    assert!(Shape::Pattern(pattern).spells(&(text + "b")));
}
