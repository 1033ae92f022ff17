//! A prefix that each call takes, and SCAN patterns that stay within one tenant.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use keyschema::{Entity as _, ErrorKind, KeySchema, Prefix};

#[derive(KeySchema)]
#[keyschema(prefix)]
#[keys(
    #[was = "user:<id>:cart"]
    #[was("cart:<id>", unprefixed)]
    cart = "user:{id}:cart",
    feed(page: u32) = "user:{id}:feed:<page>",
    front(page: u32) = [cart, feed(page)],
)]
#[scripts(
    clear(page: u32) {
        keys = [cart, feed(page)],
        args = [prefix(feed)],
        lua = "return redis.call('DEL', KEYS[1], KEYS[2], ARGV[1] .. 0)",
    },
)]
struct User {
    #[hash_tag]
    id: u64,
}

fn eu() -> Prefix {
    Prefix::new("eu:").unwrap()
}

#[test]
fn everything_that_a_handle_makes_has_its_prefix() {
    let user = User::keys(&eu(), 42);

    assert_eq!(user.cart(), "eu:user:{42}:cart");
    assert_eq!(user.slot(), keyschema::slot("42"));
    assert_eq!(user.feed_pattern(), "eu:user:{42}:feed:*");
    assert_eq!(user.cart_was()[..], ["eu:user:42:cart", "cart:42"]);

    let front = ["eu:user:{42}:cart", "eu:user:{42}:feed:2"];
    assert_eq!(user.front(2)[..], front);
    assert_eq!(user.clear(2).keys()[..], front);
    assert_eq!(user.clear(2).args(), [b"eu:user:{42}:feed:"]);
}

#[test]
fn each_call_on_the_struct_takes_the_prefix_first() {
    let user = User { id: 42 };
    let handle = User::keys(&eu(), 42);

    assert_eq!(user.cart_key(&eu()), handle.cart());
    assert_eq!(user.feed_key(&eu(), 2), handle.feed(2));
    assert_eq!(user.feed_key_pattern(&eu()), handle.feed_pattern());
    assert_eq!(user.front_keys(&eu(), 2)[..], handle.front(2)[..]);
    assert_eq!(user.clear_script(&eu(), 2).keys(), handle.clear(2).keys());
}

#[test]
fn a_key_is_read_only_with_its_own_prefix() {
    let cart = Some(ParsedUserKey::Cart { id: 42 });
    assert_eq!(User::parse_key(&eu(), "eu:user:{42}:cart"), cart);
    assert_eq!(User::parse_key(&Prefix::default(), "user:{42}:cart"), cart);

    assert_eq!(User::parse_key(&eu(), "us:user:{42}:cart"), None);
    assert_eq!(User::parse_key(&eu(), "user:{42}:cart"), None);
}

#[test]
fn handles_with_other_prefixes_are_not_equal() {
    assert_eq!(User::keys(&eu(), 42), User::keys(&eu(), 42));
    assert_ne!(User::keys(&eu(), 42), User::keys(&Prefix::default(), 42));
}

#[test]
fn no_unique_prefix_starts_another() {
    let prefixes: HashSet<Prefix> = (0..300).map(|_| Prefix::unique()).collect();
    assert_eq!(prefixes.len(), 300);

    for prefix in &prefixes {
        assert_eq!(&Prefix::new(prefix.as_str()).unwrap(), prefix);

        let starts_with_it = |other: &&Prefix| other.as_str().starts_with(prefix.as_str());
        assert_eq!(prefixes.iter().filter(starts_with_it).count(), 1);
    }
}

#[test]
fn a_field_or_a_parameter_may_be_called_prefix() {
    #[derive(KeySchema)]
    #[keyschema(prefix)]
    #[keys(hits(prefix: &str) = "suggest:{id}:<prefix>")]
    struct Suggestions {
        #[hash_tag]
        id: String,
    }

    let index = Suggestions { id: "a".into() };
    assert_eq!(index.hits_key(&eu(), "te").unwrap(), "eu:suggest:{a}:te");
}

#[test]
fn a_handle_asks_the_function_once() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    static PREFIX: LazyLock<Prefix> = LazyLock::new(eu);

    fn counted() -> &'static Prefix {
        CALLS.fetch_add(1, Relaxed);
        &PREFIX
    }

    #[derive(KeySchema)]
    #[keyschema(prefix = counted)]
    #[keys(a = "a:{id}", b = "b:{id}", both = [a, b])]
    struct Lot {
        #[hash_tag]
        id: u64,
    }

    let lot = Lot::keys(1);
    assert_eq!(lot.both()[..], [lot.a(), lot.b()]);
    assert_eq!(lot.a(), "eu:a:{1}");
    assert_eq!(CALLS.load(Relaxed), 1);
}

#[derive(KeySchema)]
#[keys(
    feed(page: u32) = "<tenant>:u:{id}:f:<page>",
    orders(year: u16) = "orders:{id}:<shop>:<year>",
    notes(name: &str) = "notes:{id}:<tenant>:<name>",
)]
struct Member {
    #[hash_tag]
    id: u64,
    tenant: String,
    shop: u16,
}

#[test]
fn a_field_is_never_a_wildcard() {
    let member = Member {
        id: 1,
        tenant: "a*".into(),
        shop: 7,
    };
    assert_eq!(member.feed_key_pattern().unwrap(), r"a\*:u:{1}:f:*");
    assert_eq!(member.orders_key_pattern(), "orders:{1}:7:*");

    let keys = Member::keys(1);
    assert_eq!(keys.feed_pattern("acme").unwrap(), "acme:u:{1}:f:*");
    assert_eq!(keys.orders_pattern(7), "orders:{1}:7:*");
}

#[test]
fn a_field_that_no_key_could_have_gives_no_pattern() {
    let keys = Member::keys(1);

    assert_eq!(keys.feed_pattern("").unwrap_err().kind(), ErrorKind::Empty);
    assert_eq!(keys.feed_pattern("{").unwrap_err().kind(), ErrorKind::Brace);

    // It would match the notes of the tenant `acme` whose names start with `eu:`.
    let error = keys.notes_pattern("acme:eu").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Ambiguous);
}
