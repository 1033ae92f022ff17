//! What the derive generates for each kind of entry and option.

use std::sync::LazyLock;
use std::time::Duration;

use keyschema::{Error, Key, KeySchema, Prefix, SameSlot, slot};
use keyschema_tests::layouts::{Outcome, ParsedUserKey, Product, User};

#[test]
fn the_struct_and_the_handle_agree() {
    let user = User { id: 10086 };
    let handle = User::keys(10086);

    assert_eq!(user.cart_key(), "user:{10086}:cart");
    assert_eq!(user.feed_key(2), "user:{10086}:feed:2");
    assert_eq!(
        user.home_keys()[..],
        [handle.profile(), handle.cart(), handle.unread()]
    );
    assert_eq!(
        user.front_keys(3)[..],
        ["user:{10086}:profile", "user:{10086}:feed:3"]
    );

    assert_eq!(handle.cart().ttl(), Some(Duration::from_secs(30 * 86_400)));
    assert_eq!(handle.profile().ttl(), None);
    assert_eq!(handle.feed(1).template(), "user:{id}:feed:<page>");
    assert_eq!(format!("{handle:?}"), r#"UserKeys("{10086}")"#);

    let parsed = User::parse_key(b"user:{1}:feed:2").unwrap();
    assert_eq!(format!("{parsed:?}"), "Feed { id: 1, page: 2 }");

    let parsed = User::parse_key("user:{1}:cart");
    assert_ne!(parsed, Some(ParsedUserKey::Cart { id: 2 }));
}

#[test]
fn a_refused_tag_names_the_key_that_was_asked_for() {
    let error = Product { sku: String::new() }.price_key().unwrap_err();
    assert_eq!(
        error.to_string(),
        "cannot build `product:{sku:<sku>}:price`: the value of `sku` is empty"
    );

    let error = Product::keys("").unwrap_err();
    assert_eq!(error.template(), Some("{sku:<sku>}"));

    assert!(Product { sku: "{".into() }.page_keys().is_err());
}

const FIRST: u8 = 1;

#[derive(KeySchema)]
#[keys(
    stock = "<region>/<<<depot>>>/{id}",
    echo(n: u8) = "{id}.<id>.<n>",
    note(title: &str) = "{id}:note:<title>",
)]
#[keys(
    #[was = "{all}:<region>:<id>:<outcome>"]
    #[was = "c:{id}:{<outcome>}:<id>"]
    count(outcome: Outcome) = "{id}:count:<outcome>",
    one = [stock],
    constants = [echo(0), echo(FIRST), count(Outcome::Failed)],
    five(n: u8, title: &str) = [echo(n), stock, note(title), note(region), echo(9)],
)]
struct Item {
    region: String,
    #[hash_tag]
    id: i32,
    depot: u16,
}

#[test]
fn other_fields_become_leading_parameters() -> Result<(), Error> {
    let item = Item {
        region: "eu".into(),
        id: -5,
        depot: 3,
    };

    assert_eq!(item.stock_key()?, "eu/<3>/{-5}");
    assert_eq!(Item::keys(-5).stock("eu", 3)?, item.stock_key()?);
    assert_eq!(item.one_keys()?.len(), 1);

    let five = Item::keys(-5).five("eu", 3, 4, "hi")?;
    assert_eq!(
        five[..],
        [
            "{-5}.-5.4",
            "eu/<3>/{-5}",
            "{-5}:note:hi",
            "{-5}:note:eu",
            "{-5}.-5.9"
        ]
    );

    let error = item.five_keys(4, "").unwrap_err();
    assert_eq!(error.placeholder(), Some("title"));

    let constants: SameSlot = item.constants_keys();
    assert_eq!(
        constants[..],
        ["{-5}.-5.0", "{-5}.-5.1", "{-5}:count:failed"]
    );
    Ok(())
}

#[test]
fn a_repeat_of_the_tag_must_be_equal() {
    assert_eq!(
        Item::parse_key("{7}.7.1"),
        Some(ParsedItemKey::Echo { id: 7, n: 1 })
    );
    assert_eq!(Item::parse_key("{7}.8.1"), None);
    assert_eq!(Item::keys(7).echo_pattern(), "{7}.7.*");
}

#[test]
fn earlier_names_may_break_the_rules_of_the_tag() -> Result<(), Error> {
    let old = Item::keys(7).count_was("eu", Outcome::Failed)?;

    assert_eq!(old[..], ["{all}:eu:7:failed", "c:{7}:{failed}:7"]);
    assert_eq!(old[0].slot(), slot("all"));
    assert_eq!(old[0].template(), "{all}:<region>:<id>:<outcome>");
    assert_eq!(old.current(), "{7}:count:failed");
    Ok(())
}

fn staging() -> &'static Prefix {
    static PREFIX: LazyLock<Prefix> = LazyLock::new(|| Prefix::new("st[1]:").unwrap());
    &PREFIX
}

#[derive(KeySchema)]
#[keyschema(constant_tag = "two small keys that change together", prefix = staging)]
#[keys(
    version = "{flags}:version",
    flag(name: &str) = "{flags}:<name>",
    both(name: &str) = [version, flag(name)],
)]
struct Flags;

#[derive(KeySchema)]
#[keyschema(untagged, prefix = staging)]
#[keys(
    #[was = "hits"]
    total = "total",
    page(path: &str) = "t<path>",
)]
struct Hits;

#[test]
fn a_prefix_is_in_keys_patterns_and_reading() -> Result<(), Error> {
    assert_eq!(
        Flags::keys().both("x")?[..],
        ["st[1]:{flags}:version", "st[1]:{flags}:x"]
    );
    assert_eq!(Flags.version_key().slot(), slot("flags"));
    assert!(Flags::keys().flag("version").is_err());
    assert_eq!(Flags::keys().flag_pattern(), r"st\[1\]:{flags}:*");

    assert_eq!(
        Flags::parse_key("st[1]:{flags}:version"),
        Some(ParsedFlagsKey::Version)
    );
    assert_eq!(Flags::parse_key("{flags}:version"), None);
    assert_eq!(Flags::parse_key("st[1]:{flagsx}:version"), None);

    let total: Key = Hits.total_key();
    assert_eq!(total.as_str(), "st[1]:total");
    assert_eq!(total.slot(), slot("st[1]:total"));
    assert!(Hits::keys().page("otal").is_err());
    assert_eq!(Hits::keys().total_was()[..], ["st[1]:hits"]);
    Ok(())
}

#[test]
fn prefixes_that_could_change_a_key_are_refused() {
    for prefix in ["e{u", "{eu}", "x{}", "eu", "v2", "é"] {
        assert!(Prefix::new(prefix).is_err(), "{prefix}");
    }
    assert_eq!(Prefix::new(""), Ok(Prefix::default()));
}

#[derive(KeySchema, clap::Parser)]
#[keys(lock = "lock:{tenant}")]
struct Arguments {
    /// Whose data to work on.
    #[hash_tag]
    #[arg(long)]
    tenant: u32,
}

#[test]
fn beside_clap() {
    let arguments = <Arguments as clap::Parser>::parse_from(["tool", "--tenant", "7"]);
    assert_eq!(arguments.lock_key(), "lock:{7}");
}

#[derive(KeySchema)]
#[keys(
    meta = "q:{id}:meta",
    #[was = "q:{id}:<job>"]
    job(job: &str) = "q:{id}:job:<job>",
)]
struct Renamed {
    #[hash_tag]
    id: u8,
}

#[test]
fn an_earlier_name_is_never_a_key_in_use() -> Result<(), Error> {
    assert_eq!(Renamed::keys(1).job_was("7")?[..], ["q:{1}:7"]);
    assert!(Renamed::keys(1).job_was("meta")?.is_empty());
    Ok(())
}
