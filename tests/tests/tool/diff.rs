//! `keyschema diff`

use keyschema::{Escaped, KeyPart, KeySchema, Prefix, StableId, catalog};
use keyschema_tests::layouts::{Asynq, Bull};
use keyschema_tests::tool::{File, run};

/// The contract of one struct. Given only entries, it is `Lot` with a `u64` for its tag.
macro_rules! contract {
    ($(#[$option:meta])? $name:ident($id:ty) { $($entries:tt)* }) => {{
        #[derive(KeySchema)]
        $(#[$option])?
        #[keys($($entries)*)]
        struct $name {
            #[hash_tag]
            id: $id,
        }
        catalog![$name].to_json()
    }};
    ($($entries:tt)*) => { contract!(Lot(u64) { $($entries)* }) };
}

#[track_caller]
fn assert_findings(old: String, new: String, expected: &[&str]) {
    let run = run(&["diff", "--json", &File::new(old), &File::new(new)]);
    let report = run.json();

    let rules: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap())
        .collect();
    assert_eq!(rules, expected, "{report:#}");

    let expected_status = if expected.is_empty() { 0 } else { 1 };
    assert_eq!(run.status, expected_status, "{report:#}");
}

#[derive(KeyPart)]
enum One {
    A,
}

#[derive(KeyPart)]
enum Two {
    A,
    B,
}

#[derive(StableId)]
#[keyschema(format = "<0>:<1>")]
struct Pair(u8, u8);

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(lot(id: u64) = "lot:<id>")]
struct Lot;

#[test]
fn changes_that_leave_stored_keys_alone() {
    // Names, docs, a time to live, a type and a new entry.
    let renamed = contract!(Batch(u64) {
        #[doc = "New."]
        #[ttl = "1d"]
        other(page: u8): list = "lot:{id}:<page>",
        more = "lot:{id}:more",
    });
    assert_findings(contract!(a(n: u8) = "lot:{id}:<n>"), renamed, &[]);

    // The new type can spell every value of the old one.
    assert_findings(
        contract!(a(n: u8) = "{id}:<n>"),
        contract!(a(n: i16) = "{id}:<n>"),
        &[],
    );
    assert_findings(
        contract!(a(n: One) = "{id}:<n>"),
        contract!(a(n: Two) = "{id}:<n>"),
        &[],
    );
    assert_findings(
        contract!(a(n: Pair) = "{id}:<n>"),
        contract!(a(n: &str) = "{id}:<n>"),
        &[],
    );
    assert_findings(
        contract!(a(x: u8, y: u8) = "{id}:<x>:<y>"),
        contract!(a(n: Pair) = "{id}:<n>"),
        &[],
    );

    // The old template is declared as an earlier name.
    assert_findings(
        catalog![Lot].to_json(),
        contract!(
            #[was = "lot:<id>"]
            lot = "lot:{id}"
        ),
        &[],
    );
    assert_findings(
        contract!(a = "a:{id}"),
        contract!(
            #[was = "a:{id}"]
            b = "a:{n:<id>}"
        ),
        &[],
    );

    // The fixed word keeps its key beside the new placeholder.
    assert_findings(
        contract!(meta = "{id}:meta"),
        contract!(meta = "{id}:meta", job(job: &str) = "{id}:<job>"),
        &[],
    );

    let unchanged = || catalog![Bull, Asynq].to_json();
    assert_findings(unchanged(), unchanged(), &[]);
}

#[test]
fn changes_that_strand_keys() {
    fn prefix() -> &'static Prefix {
        unreachable!()
    }

    assert_findings(
        catalog![Lot].to_json(),
        contract!(lot = "lot:{id}"),
        &["tag_changed"],
    );
    assert_findings(
        contract!(a = "a:{id}"),
        contract!(a = "a:{n:<id>}"),
        &["tag_changed"],
    );
    assert_findings(
        contract!(a = "a:{id}"),
        contract!(a = "b:{id}"),
        &["template_changed"],
    );
    assert_findings(
        contract!(a = "a:{id}", b = "b:{id}"),
        contract!(a = "a:{id}"),
        &["entry_removed"],
    );
    assert_findings(
        contract!(a = "a:{id}", b = "b:{id}"),
        contract!(a = "b:{id}", b = "a:{id}"),
        &["template_changed"; 2],
    );
    assert_findings(
        contract!(a = "a:{id}"),
        contract!(#[keyschema(prefix = prefix)] Lot(u64) { a = "a:{id}" }),
        &["prefix_changed"],
    );
}

#[test]
fn a_prefix_or_escaping_is_no_finding_once_it_is_declared() {
    fn prefix() -> &'static Prefix {
        unreachable!()
    }

    let prefixed = contract!(#[keyschema(prefix = prefix)] Lot(u64) {
        #[was("a:{id}", unprefixed)]
        a = "a:{id}"
    });
    assert_findings(contract!(a = "a:{id}"), prefixed, &[]);

    let escaped = contract!(
        #[was("{id}:<n>", unescaped)]
        a(n: Escaped) = "{id}:<n>"
    );
    assert_findings(contract!(a(n: &str) = "{id}:<n>"), escaped, &[]);
}

#[test]
fn changes_that_misread_keys() {
    assert_findings(
        contract!(a: list = "a:{id}"),
        contract!(a: set = "a:{id}"),
        &["type_changed"],
    );
    assert_findings(
        contract!(a: list = "a:{id}"),
        contract!(#[was = "a:{id}"] a: set = "b:{id}"),
        &["type_changed"],
    );
    assert_findings(
        contract!(a = "a:{id}"),
        contract!(Lot(u32) { a = "a:{id}" }),
        &["value_narrowed"],
    );
    assert_findings(
        contract!(a(n: i8) = "{id}:<n>"),
        contract!(a(n: u64) = "{id}:<n>"),
        &["value_narrowed"],
    );
    assert_findings(
        contract!(a(n: Two) = "{id}:<n>"),
        contract!(a(n: One) = "{id}:<n>"),
        &["value_narrowed"],
    );
    assert_findings(
        contract!(a(n: &str) = "{id}:<n>"),
        contract!(a(n: Escaped) = "{id}:<n>"),
        &["value_narrowed"],
    );
    assert_findings(
        contract!(a(x: u8, y: u8) = "{id}:<x>:<y>"),
        contract!(a(x: u8, y: u8) = "{id}:<y>:<x>"),
        &["values_reordered"],
    );

    let job = || contract!(job(job: &str) = "{id}:<job>");
    assert_findings(
        job(),
        contract!(job(job: &str) = "{id}:<job>", meta = "{id}:meta"),
        &["keys_taken_over"],
    );
    assert_findings(
        job(),
        contract!(job(job: &str) = "{id}:<job>", logs(job: &str) = "{id}:<job>:logs"),
        &["keys_taken_over"],
    );
}
