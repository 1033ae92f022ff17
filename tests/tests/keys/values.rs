//! Each kind of value: how it is written, what it is taken as, and when it is refused.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::str::FromStr;
use std::sync::Arc;

use keyschema::{Error, ErrorKind, Escaped, Key, KeyPart, KeySchema, StableId};
use keyschema_tests::layouts::{Bull, ParsedBullKey};

type Count = u64;
type Name = Arc<str>;
type Borrowed = &'static str;

#[derive(StableId, Clone, Debug, PartialEq)]
struct Sku(Box<str>);

#[derive(StableId)]
struct Region(&'static str);

#[derive(StableId, Clone, Debug, PartialEq)]
#[keyschema(format = "v<shard>/<ip>")]
struct Shard {
    ip: IpAddr,
    shard: NonZeroU32,
}

#[derive(StableId, Clone, Copy, Debug, PartialEq)]
#[keyschema(stable = "an account never changes its kind")]
enum Kind {
    HTTPProxy,
    #[keyschema(rename = "v2")]
    Second,
}

#[derive(StableId)]
struct Id<T>(u64, PhantomData<T>);

#[derive(KeySchema)]
#[keys(
    count(n: Count) = "{id}:count:<n>",
    name(name: Name) = "{id}:name:<name>",
    cow(name: Cow<'_, str>) = "{id}:cow:<name>",
    borrowed(name: Borrowed) = "{id}:borrowed:<name>",
    sku(sku: Sku) = "{id}:sku:<sku>",
    region(region: Region) = "{id}:region:<region>",
    shard(shard: Shard) = "{id}:shard:<shard>",
    kind(kind: Kind) = "{id}:kind:<kind>",
    digest(digest: [u8; 5]) = "{id}:digest:<digest>",
    wide(a: i128, b: u128) = "{id}:wide:<a>:<b>",
    query(text: Escaped) = "{id}:query:<text>",
    week(week: Week) = "{id}:week:<week>",
)]
struct All {
    #[hash_tag]
    id: Id<Self>,
}

fn all() -> AllKeys {
    All::keys(Id(1, PhantomData))
}

#[test]
fn an_alias_or_a_newtype_behaves_as_what_it_wraps() -> Result<(), Error> {
    // The type shows that none of these accessors returns a `Result`.
    let plain: [Key; 4] = [
        all().count(7),
        all().kind(Kind::HTTPProxy),
        all().kind(Kind::Second),
        all().digest([0, 1, 0xab, 0xf0, 0x9a]),
    ];
    assert_eq!(
        plain,
        [
            "{1}:count:7",
            "{1}:kind:http_proxy",
            "{1}:kind:v2",
            "{1}:digest:0001abf09a"
        ]
    );

    assert_eq!(all().name("a")?, all().name(String::from("a"))?);
    assert_eq!(all().cow("a")?, "{1}:cow:a");
    assert_eq!(all().borrowed(String::from("a"))?, "{1}:borrowed:a");
    assert_eq!(all().sku(Sku("a".into()))?, "{1}:sku:a");

    let error = all().region(Region("{")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Brace);

    assert_eq!(
        all().wide(i128::MIN, u128::MAX),
        format!("{{1}}:wide:{}:{}", i128::MIN, u128::MAX)
    );
    Ok(())
}

#[test]
fn values_read_back_owned() {
    let shard = Shard {
        ip: Ipv6Addr::LOCALHOST.into(),
        shard: NonZeroU32::MIN,
    };
    assert_eq!(all().shard(&shard), "{1}:shard:v1/::1");

    assert!(matches!(
        All::parse_key("{1}:shard:v1/::1"),
        Some(ParsedAllKey::Shard { id: Id(1, _), shard: read }) if read == shard
    ));
    assert!(All::parse_key("{1}:shard:v0/::1").is_none());

    let Some(ParsedAllKey::Sku { sku, .. }) = All::parse_key("{1}:sku:a") else {
        panic!("not read as `sku`");
    };
    assert_eq!(sku, Sku("a".into()));

    let Some(ParsedAllKey::Kind { kind, .. }) = All::parse_key("{1}:kind:v2") else {
        panic!("not read as `kind`");
    };
    assert_eq!(kind, Kind::Second);

    let Some(ParsedAllKey::Digest { digest, .. }) = All::parse_key("{1}:digest:0001abf09a") else {
        panic!("not read as `digest`");
    };
    assert_eq!(digest, [0, 1, 0xab, 0xf0, 0x9a]);

    // A type that borrows cannot be made from a key, so its text stands in.
    let Some(ParsedAllKey::Region { region, .. }) = All::parse_key("{1}:region:eu") else {
        panic!("not read as `region`");
    };
    assert_eq!(region, "eu");
}

#[test]
fn escaped_takes_any_text_but_the_empty_one() -> Result<(), Error> {
    let key = all().query(Escaped::new("f(){x} é%"))?;
    assert_eq!(key, "{1}:query:f%28%29%7Bx%7D%20%C3%A9%25");

    let Some(ParsedAllKey::Query { text, .. }) = All::parse_key(key) else {
        panic!("not read as `query`");
    };
    assert_eq!(text.unescaped(), "f(){x} é%");

    let error = all().query(Escaped::new("")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Empty);
    Ok(())
}

#[derive(KeyPart)]
#[keyschema(display)]
struct Week(Padded);

/// Displays 99 in a way that it cannot read.
struct Padded(u8);

impl fmt::Display for Padded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 99 {
            f.write_str("none")
        } else {
            write!(f, "{:02}", self.0)
        }
    }
}

impl FromStr for Padded {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

#[test]
fn a_displayed_value_must_read_back() -> Result<(), Error> {
    assert_eq!(all().week(Week(Padded(3)))?, "{1}:week:03");

    let Some(ParsedAllKey::Week { week, .. }) = All::parse_key("{1}:week:03") else {
        panic!("not read as `week`");
    };
    assert!(matches!(week, Week(Padded(3))));
    assert!(All::parse_key("{1}:week:3").is_none());

    let error = all().week(Week(Padded(99))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Ambiguous);
    Ok(())
}

#[derive(KeySchema)]
#[keys(
    video(id: &str) = "v:{t}:<id>",
    parts(id: &str) = "v:{t}:<id>:parts",
    event(a: &str, b: &str) = "ev_{t}_<a>_<b>",
    event_log(a: &str, b: &str) = "ev_{t}_<a>_<b>_log",
    left(a: &str) = "tie:{t}:x<a>",
    right(a: &str) = "tie:{t}:<a>y",
    window(window: u64) = "rl:{t}:<window>",
)]
struct Cases {
    #[hash_tag]
    t: String,
}

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(query(text: &str) = "q:<text>")]
struct Search;

#[test]
fn text_is_refused_only_where_it_would_misread() -> Result<(), Error> {
    for (id, kind) in [
        ("", ErrorKind::Empty),
        ("}x", ErrorKind::Brace),
        ("{42}", ErrorKind::Brace),
    ] {
        assert_eq!(Cases::keys(id).unwrap_err().kind(), kind);
    }

    let error = Search::keys().query("f(){x}").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Brace);

    let keys = Cases::keys("t")?;
    assert_eq!(
        keys.video("a:parts").unwrap_err().to_string(),
        "cannot build `v:{t}:<id>`: \
         the value of `id` gives a key that collides with `v:{t}:<id>:parts`"
    );
    assert_eq!(keys.parts("a:parts")?, "v:{t}:a:parts:parts");

    let error = keys.event("x_y", "z").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Ambiguous);
    assert_eq!(error.placeholder(), Some("a"));
    assert!(!format!("{error} {error:?}").contains("x_y"));
    assert_eq!(keys.event("x:y", "y_z")?, "ev_{t}_x:y_y_z");

    let error = keys.event("x", "y_log").unwrap_err();
    assert_eq!(error.placeholder(), Some("b"));

    assert_eq!(keys.window(60), "rl:{t}:60");

    // Both entries would give the same key, and neither has the better claim.
    assert!(keys.left("1y").is_err());
    assert!(keys.right("x1").is_err());
    assert!(Cases::parse_key("tie:{t}:x1y").is_none());
    Ok(())
}

#[test]
fn a_bare_id_beside_fixed_words() -> Result<(), Error> {
    let keys = Bull::keys("m")?;

    for job in ["meta", "x:logs", "de:1", "metrics:failed"] {
        let error = keys.job(job).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Collision, "{job}");
    }

    for job in ["x:y", "https://h.test/a", "metrics:other", "logs", "de:"] {
        assert_eq!(
            Bull::parse_key(keys.job(job)?),
            Some(ParsedBullKey::Job {
                queue: "m".into(),
                job: job.into()
            })
        );
    }
    Ok(())
}
