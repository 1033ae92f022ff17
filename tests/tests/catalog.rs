//! The catalog: its check and its two documents.

use std::fs;
use std::net::IpAddr;
use std::panic::catch_unwind;
use std::sync::LazyLock;

use keyschema::{Catalog, ErrorKind, Escaped, Key, KeySchema, Prefix, StableId, catalog};
use keyschema_tests::layouts::*;

fn unset() -> &'static Prefix {
    panic!("the documents must not depend on the prefix")
}

#[derive(StableId)]
#[keyschema(stable = "a ledger is opened for one year, for good")]
struct Year(i16);

#[derive(StableId)]
#[keyschema(format = "<year>/<book>")]
struct LedgerId {
    #[keyschema(stable = "see its type")]
    year: Year,
    book: Escaped,
}

// The docs and templates here are full of characters that the Markdown page must escape.
/// # Not a heading, with <script>alert(1)</script>, a | bar, `ticks`, *stars* and [a link](x).
///
/// 1. Not a list &amp; no entity.
#[derive(KeySchema)]
#[keyschema(prefix = unset)]
#[keys(
    /// <b>Bold</b> | `a|b` \| done.
    #[ttl = "90m"]
    #[was = "ledger|<id>|<from>"]
    lines(from: IpAddr): stream = "ledger|`{id}`|<from>|<id>",
    total: json = "ledger:{id}",
)]
#[scripts(
    /// Closes the books.
    close(note: &str, others: &[Key]) {
        keys = [total, ..others],
        lua = "return redis.call('DEL', unpack(KEYS))",
    },
    dynamic(command: &str) {
        keys = [total],
        args = [command, prefix(lines)],
        lua = "return redis.call(ARGV[1])",
    },
    #[unchecked = "it reads <another> service's key"]
    foreign() {
        keys = [total],
        lua = "return redis.call('GET', 'x')",
    },
)]
struct Ledger {
    #[hash_tag]
    id: LedgerId,
}

#[derive(KeySchema)]
#[keyschema(constant_tag = "two small keys | that change together", prefix = unset)]
#[keys(
    version: string = "{flags}:version",
    room(room: &str, who: &str) = "{flags}:<room>:<who>",
)]
struct Flags;

#[derive(StableId)]
#[keyschema(pattern = "org_[0-9a-z|]{4,8}")]
struct OrgId(String);

/// An organisation, in a layout that was there first.
#[derive(KeySchema)]
#[keyschema(prefix, retired = "org:{id}:quota:<plan>")]
#[keys(
    member(user: ulid::Ulid, is_admin: bool): hash = "org:{id}:member:<user>:<is_admin>",
    partner(other: OrgId, topic: &str) = "org:{id}:partner_<other>_<topic>",
    #[verbatim = "the counter is <JSON>"]
    counter(scope: &str, json: &str): string = "limits/<scope>/org:{id},counters:<json>",
    total(scope: &str): string = "limits/<scope>/org:{id},counters:total",
    #[retired = "org:{id}:hits"]
    hits: string = "org:{id}:hits:v2",
)]
struct Org {
    #[hash_tag]
    id: OrgId,
}

#[derive(KeySchema)]
#[keyschema(untagged, prefix)]
#[keys(
    #[verbatim = "a query is any text"]
    search(query: &str, page: u32) = "search:<query>:<page>",
)]
struct Search;

#[derive(keyschema::KeyPart)]
enum Role {
    Viewer,
    Editor,
}

/// A team, with typed keys.
#[derive(KeySchema)]
#[keys(
    #[ttl = "10m"]
    settings: string<keyschema::Json<Vec<(String, u8)>>> = "team:{id}:settings",
    roles: hash<ulid::Ulid, Role> = "team:{id}:roles",
    scores: zset<u16> = "team:{id}:scores",
    events: channel<String> = "team:{id}:events",
    page = [settings, scores],
)]
struct Team {
    #[hash_tag]
    id: u64,
}

fn adopted() -> Catalog {
    catalog![Org, Search]
}

fn shop() -> Catalog {
    catalog![User, Product]
}

fn awkward() -> Catalog {
    catalog![Ledger, Flags]
}

#[test]
fn golden_files() {
    shop().assert_current("golden/shop");
    awkward().assert_current("golden/awkward");
    adopted().assert_current("golden/adopted");
    catalog![Team].assert_current("golden/typed");
}

#[test]
fn vectors_agree_with_the_accessors() {
    let contract: serde_json::Value = serde_json::from_str(&catalog![Bull].to_json()).unwrap();
    let entries = contract["schemas"][0]["keys"].as_array().unwrap();
    let job = entries.iter().find(|entry| entry["name"] == "job").unwrap();
    let vectors = job["vectors"].as_array().unwrap();
    assert!(vectors.len() > 8);

    for vector in vectors {
        let value = |name: &str| vector["values"][name].as_str().unwrap();
        match Bull::keys(value("queue")).and_then(|keys| keys.job(value("job"))) {
            Ok(key) => {
                assert_eq!(key.as_str(), vector["key"]);
                assert_eq!(key.slot(), vector["slot"]);
            }
            Err(error) => {
                let kind = format!("{:?}", error.kind()).to_lowercase();
                assert_eq!(kind, vector["refused"]);
            }
        }
    }
}

#[test]
fn a_stale_file_fails_with_a_diff_and_a_crlf_one_passes() {
    let directory = tempfile::tempdir().unwrap();
    let stem = directory.path().join("keys.v2");
    let markdown_path = directory.path().join("keys.v2.md");
    let json_path = directory.path().join("keys.v2.json");
    let failure = || {
        let panic = catch_unwind(|| shop().assert_current(&stem)).unwrap_err();
        *panic.downcast::<String>().unwrap()
    };

    // Neither file exists yet.
    assert!(failure().contains("KEYSCHEMA_UPDATE=1"));

    let saved_on_windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    fs::write(&markdown_path, saved_on_windows(shop().to_markdown())).unwrap();
    fs::write(&json_path, saved_on_windows(shop().to_json())).unwrap();
    shop().assert_current(&stem);

    let stale = shop().to_markdown().replace("A shopper", "A buyer");
    fs::write(&markdown_path, stale).unwrap();
    assert!(failure().contains("-A buyer.\n+A shopper.\n"));
}

#[test]
fn real_layouts_do_not_collide_but_a_bare_name_does() {
    // `User` is here twice, since a struct must not collide with itself.
    let real = catalog![
        User,
        Product,
        Asynq,
        AsynqServer,
        AsynqGlobal,
        Bull,
        SpringLimiter,
        RedissonWaiters,
        User
    ];
    assert_eq!(real.check(), Ok(()));

    let error = catalog![AsynqGlobal, RedissonLock].check().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Collision);

    let message = error.to_string();
    assert!(message.contains(
        "`AsynqGlobal::queues` and `RedissonLock::lock` can both give the key `asynq:queues`"
    ));
    assert!(!message.contains("cancel"), "a channel is no key");
}

macro_rules! schema {
    ($name:ident: $id:ty, $template:literal $(, $option:meta)?) => {
        #[derive(KeySchema)]
        #[keyschema($($option)?)]
        #[keys(entry = $template)]
        struct $name {
            #[hash_tag]
            id: $id,
        }
    };
}

#[test]
fn the_check_knows_types_labels_and_prefixes() {
    fn eu() -> &'static Prefix {
        static PREFIX: LazyLock<Prefix> = LazyLock::new(|| Prefix::new("eu:").unwrap());
        &PREFIX
    }

    schema!(ByUuid: uuid::Uuid, "user:{id}:cart");
    schema!(ByText: String, "user:{id}:cart");
    schema!(Labelled: u64, "user:{u:<id>}:cart");
    schema!(Prefixed: u64, "user:{id}:cart", prefix = eu);
    schema!(Spelled: u64, "eu:user:{id}:cart");

    assert_eq!(catalog![User, ByUuid, Labelled, Prefixed].check(), Ok(()));

    let error = catalog![ByText, Labelled].check().unwrap_err();
    assert!(error.to_string().contains("`user:{u:1}:cart`"));

    let error = catalog![Prefixed, Spelled].check().unwrap_err();
    assert!(error.to_string().contains("`eu:user:{42}:cart`"));
}

#[test]
fn an_earlier_name_may_not_be_another_structs_key() {
    #[derive(KeySchema)]
    #[keys(
        #[was = "cart:<id>"]
        #[was = "basket:{id}"]
        cart = "user:{id}:cart",
    )]
    struct User {
        #[hash_tag]
        id: u64,
    }

    #[derive(KeySchema)]
    #[keys(items = "basket:{token}")]
    struct Guest {
        #[hash_tag]
        token: String,
    }

    #[derive(KeySchema)]
    #[keyschema(untagged)]
    #[keys(limits = "cart:limits")]
    struct Settings;

    catalog![User, Settings].check().unwrap();

    for catalog in [catalog![User, Guest], catalog![Guest, User]] {
        let error = catalog.check().unwrap_err().to_string();
        let pair =
            "`Guest::items` and an earlier name of `User::cart` can both give the key `basket:{";
        assert!(error.contains(pair), "{error}");
    }
}

#[test]
fn two_structs_may_not_share_an_earlier_name() {
    #[derive(KeySchema)]
    #[keys(#[was = "cart:<id>"] cart = "user:{id}:cart")]
    struct User {
        #[hash_tag]
        id: u64,
    }

    #[derive(KeySchema)]
    #[keys(#[was = "cart:<token>"] cart = "guest:{token}:cart")]
    struct Guest {
        #[hash_tag]
        token: String,
    }

    let error = catalog![User, Guest].check().unwrap_err().to_string();
    let pair = "an earlier name of `User::cart` and an earlier name of `Guest::cart` can both give";
    assert!(error.contains(pair), "{error}");
}

#[test]
fn the_flags_of_an_earlier_name_are_written_out() {
    #[derive(KeySchema)]
    #[keyschema(prefix = unset)]
    #[keys(#[was("cart:{id}", unprefixed)] cart = "cart:{id}")]
    struct Prefixed {
        #[hash_tag]
        id: u64,
    }

    #[derive(KeySchema)]
    #[keys(#[was("box:{owner}", unescaped)] inbox = "box:{owner}")]
    struct Mailbox {
        #[hash_tag]
        owner: keyschema::Escaped,
    }

    for (catalog, cell) in [
        (catalog![Prefixed], "| `cart:{id}` without the prefix |"),
        (catalog![Mailbox], "| `box:{owner}` with unescaped text |"),
    ] {
        assert!(catalog.to_markdown().contains(cell));

        // A reader of version 1 would move the wrong keys.
        let contract: serde_json::Value = serde_json::from_str(&catalog.to_json()).unwrap();
        assert_eq!(contract["version"], 2);
    }
}

#[test]
fn the_version_rises_only_where_an_old_reader_would_misread() {
    schema!(Prefixed: u64, "a:{id}", prefix);
    schema!(Retired: u64, "a:v2:{id}", retired = "a:{id}");
    schema!(ByPattern: OrgId, "a:{id}");
    schema!(ByUlid: ulid::Ulid, "a:{id}");

    // An old `migrate` would move the retired keys too.
    #[derive(KeySchema)]
    #[keyschema(retired = "a:<id>:old")]
    #[keys(#[was = "a:<id>:<name>"] entry(name: &str) = "a:{id}:<name>")]
    struct Overlapping {
        #[hash_tag]
        id: u64,
    }

    for (catalog, version) in [
        (catalog![Prefixed, Retired, Team], 1),
        (catalog![ByPattern], 2),
        (catalog![ByUlid], 2),
        (catalog![Search], 2),
        (catalog![Overlapping], 2),
    ] {
        let contract: serde_json::Value = serde_json::from_str(&catalog.to_json()).unwrap();
        assert_eq!(contract["version"], version, "{contract}");
    }
}

#[test]
fn a_prefix_that_is_passed_in_may_be_any() {
    schema!(Passed: u64, "user:{id}:cart", prefix);
    schema!(AlsoPassed: u64, "user:{id}:cart", prefix);
    schema!(Fixed: u64, "user:{id}:cart", prefix = unset);

    assert!(catalog![Passed, AlsoPassed].check().is_err());
    assert!(catalog![Passed, Fixed].check().is_err());
    assert!(catalog![Passed, User].check().is_err());
}

#[test]
fn a_collision_of_two_structs_names_its_cures_and_they_work() {
    macro_rules! sessions {
        ($token:ty) => {{
            #[derive(KeySchema)]
            #[keyschema(untagged)]
            #[keys(session(token: $token) = "session:<token>")]
            struct Session;

            #[derive(KeySchema)]
            #[keyschema(untagged)]
            #[keys(data(token: $token) = "session:<token>:data")]
            struct Data;

            catalog![Session, Data].check()
        }};
    }

    let message = sessions!(&str).unwrap_err().to_string();
    assert!(message.contains("one struct"), "{message}");
    assert!(message.contains("`pattern`"), "{message}");

    assert_eq!(sessions!(OrgId), Ok(()));
}

#[test]
fn no_struct_may_read_what_another_has_retired() {
    schema!(Retiring: u64, "ctr:v2:{id}", retired = "ctr:{id}");
    schema!(RetiringMore: u64, "a:{id}", retired = "user:<id>");
    schema!(Reading: u64, "ctr:{id}");

    #[derive(KeySchema)]
    #[keys(#[was = "ctr:{id}"] entry = "b:{id}")]
    struct Adopting {
        #[hash_tag]
        id: u64,
    }

    for catalog in [catalog![Retiring, Reading], catalog![Adopting, Retiring]] {
        let error = catalog.check().unwrap_err().to_string();
        assert!(error.contains("a retired name of `Retiring`"), "{error}");
    }

    // `user:<id>:cart` is more exact, so its keys were never those of `user:<id>`.
    assert_eq!(catalog![RetiringMore, User].check(), Ok(()));
}
