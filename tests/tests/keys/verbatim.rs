//! Text as it is.

use keyschema::{ErrorKind, KeySchema, slot};

#[derive(KeySchema)]
#[keys(
    #[verbatim = "the counter is JSON, as other services write it"]
    counter(json: &str) = "limits:{namespace},counters:<json>",
    total = "limits:{namespace},counters:total",
    #[verbatim = "a label is any text"]
    labelled(label: &str) = "<label>/{namespace}",
    note(text: &str) = "limits:{namespace},notes:<text>",
)]
struct Limits {
    #[hash_tag]
    namespace: String,
}

#[test]
fn braces_after_the_tag_leave_the_slot_alone() {
    let limits = Limits::keys("api").unwrap();

    let key = limits.counter(r#"{"max":{"n":5}}"#).unwrap();
    assert_eq!(key, r#"limits:{api},counters:{"max":{"n":5}}"#);
    assert_eq!(key.slot(), slot("api"));

    let expected = ParsedLimitsKey::Counter {
        namespace: "api".into(),
        json: r#"{"max":{"n":5}}"#.into(),
    };
    assert_eq!(Limits::parse_key(key), Some(expected));
}

#[test]
fn a_brace_before_the_tag_and_the_key_of_another_entry_are_still_refused() {
    let limits = Limits::keys("api").unwrap();

    assert_eq!(limits.labelled("").unwrap(), "/{api}");
    assert_eq!(limits.labelled("{a").unwrap_err().kind(), ErrorKind::Brace);
    assert_eq!(limits.labelled("a}").unwrap_err().kind(), ErrorKind::Brace);

    let error = limits.counter("total").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Collision);
}

#[test]
fn the_tag_and_the_other_entries_are_judged_as_before() {
    let error = Limits::keys("{api}").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Brace);
    assert!(error.to_string().contains("without any"), "{error}");
    assert!(!error.to_string().contains("Escaped"), "{error}");

    let error = Limits::keys("api").unwrap().note("{a}").unwrap_err();
    assert!(error.to_string().contains("`#[verbatim]`"), "{error}");
    assert_eq!(Limits::parse_key("limits:{api},notes:{a}"), None);
}

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(
    #[verbatim = "a query is any text"]
    search(query: &str, page: u32) = "search:<query>:<page>",
    #[verbatim = "Ruby's workers write these too"]
    unique(queue: &str, class: &str) = "unique:<queue>:<class>",
)]
struct Loose;

#[test]
fn text_may_be_empty_or_hold_a_separator() {
    let keys = Loose::keys();

    assert_eq!(keys.search("", 1).unwrap(), "search::1");
    assert_eq!(
        keys.unique("ruby:stats", "Mailer").unwrap(),
        "unique:ruby:stats:Mailer"
    );

    let expected = ParsedLooseKey::Search {
        query: String::new(),
        page: 1,
    };
    assert_eq!(Loose::parse_key("search::1"), Some(expected));
}
