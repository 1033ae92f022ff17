//! The bytes that are stored, and values that cannot be stored or read.

use std::collections::{HashMap, HashSet};

use keyschema::{Json, KeyPart, KeySchema, StableId};
use keyschema_tests::Server;
use redis::{Commands as _, ErrorKind};

use super::fixture::{User, ann};

#[derive(KeyPart, Debug, PartialEq, Eq, Hash, Clone, Copy)]
enum State {
    InProgress,
}

#[derive(StableId, Debug, PartialEq)]
#[keyschema(pattern = "[a-z]+")]
struct Slug(String);

#[derive(KeyPart, Debug, PartialEq)]
struct Note(String);

#[derive(KeyPart, Debug, PartialEq)]
#[keyschema(format = "<0>:<1>")]
struct Route(String, String);

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(
    flag: string<bool> = "flag",
    bytes: string<Vec<u8>> = "bytes",
    blobs: list<Vec<u8>> = "blobs",
    large: string<u128> = "large",
    id: string<uuid::Uuid> = "id",
    states: hash<State, Slug> = "states",
    note: string<Note> = "note",
    routes: list<Route> = "routes",
    lists: list<Json<Vec<u8>>> = "lists",
    floats: string<Json<Vec<f64>>> = "floats",
    by_pair: string<Json<HashMap<(u8, u8), u8>>> = "by_pair",
)]
struct Values;

#[test]
#[ignore = "needs a server"]
fn the_bytes_are_those_of_a_hand_written_client() {
    let server = Server::standalone(&[]);
    let connection = &mut server.connect();
    let keys = Values::keys();

    macro_rules! assert_stores {
        ($key:expr, $value:expr, $bytes:expr) => {
            $key.set($value).query(connection).unwrap();
            let stored: Vec<u8> = connection.get($key.key()).unwrap();
            assert_eq!(stored, $bytes);
            assert_eq!($key.get().query(connection).unwrap().unwrap(), $value);
        };
    }

    assert_stores!(keys.flag(), true, b"1");
    assert_stores!(keys.bytes(), b"\xff\0", b"\xff\0");
    assert_stores!(keys.large(), u128::MAX, u128::MAX.to_string().as_bytes());
    assert_stores!(
        keys.id(),
        uuid::Uuid::nil(),
        b"00000000-0000-0000-0000-000000000000"
    );
    assert_stores!(keys.note(), Note("{a}".into()), b"{a}");
    assert_stores!(keys.note(), Note(String::new()), b"");
    assert_stores!(User::keys(1).profile(), ann(), br#"{"name":"Ann"}"#);

    let floats = Vec::from_iter((0..999).map(|number| f64::from(number) / 7.0 * 1.1));
    keys.floats().set(&floats).query(connection).unwrap();
    assert_eq!(keys.floats().get().query(connection), Ok(Some(floats)));

    let set = keys.states().hset(State::InProgress, Slug("a".into()));
    set.query(connection).unwrap();
    assert_eq!(server.run::<String>("HGET states in_progress"), "a");
}

#[test]
#[ignore = "needs a server"]
fn a_value_that_is_itself_a_list_is_one_value() {
    let server = Server::standalone(&[]);
    let connection = &mut server.connect();
    let keys = Values::keys();

    assert_eq!(
        keys.blobs().rpush(vec![1_u8, 2, 3]).query(connection),
        Ok(1)
    );
    assert_eq!(keys.blobs().rpush([b"a", b"b"]).query(connection), Ok(3));
    assert_eq!(keys.lists().rpush(vec![1, 2]).query(connection), Ok(1));
    assert_eq!(server.run::<String>("LINDEX lists 0"), "[1,2]");
}

#[test]
#[ignore = "needs a server"]
fn a_value_that_would_not_read_back_is_not_sent() {
    let server = Server::standalone(&[]);
    let keys = Values::keys();
    let route = |from: &str| Route(from.into(), "b".into());

    for (command, cause) in [
        (keys.floats().set(vec![f64::NAN]).ignore(), "NaN"),
        (
            keys.states()
                .hset(State::InProgress, Slug("SECRET".into()))
                .ignore(),
            "`[a-z]+`",
        ),
        (
            keys.routes()
                .rpush([route("a"), route("SECRET:a")])
                .ignore(),
            "separator",
        ),
        (keys.routes().rpush(route("{SECRET}")).ignore(), "brace"),
        (
            keys.by_pair().set(HashMap::from([((1, 2), 3)])).ignore(),
            "key must be a string",
        ),
    ] {
        let message = command
            .query(&mut server.connect())
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
        assert!(
            !format!("{message} {command:?}").contains("SECRET"),
            "{message}"
        );
    }
    assert_eq!(server.run::<u64>("DBSIZE"), 0);
}

#[test]
#[ignore = "needs a server"]
fn a_reply_that_does_not_decode_names_the_template_and_no_value() {
    let server = Server::standalone(&[]);
    server.run::<()>(r#"MSET user:{4711}:profile "SECRET" user:{4711}:count SECRET"#);
    server.run::<()>("RPUSH user:{4711}:feed 1 4711");
    let user = User::keys(4711);
    let connection = &mut server.connect();

    for (error, template) in [
        (
            user.profile().get().query(connection).unwrap_err(),
            "user:{id}:profile",
        ),
        (
            user.strings().get().query(connection).unwrap_err(),
            "user:{id}:profile",
        ),
        (
            user.count()
                .command::<u8>("GET")
                .query(connection)
                .unwrap_err(),
            "user:{id}:count",
        ),
        (
            user.feed().lrange(0, -1).query(connection).unwrap_err(),
            "user:{id}:feed",
        ),
    ] {
        let shown = format!("{error} {error:?}");
        assert_eq!(error.kind(), ErrorKind::UnexpectedReturnType);
        assert!(shown.contains(template), "{shown}");
        assert!(
            !shown.contains("SECRET") && !shown.contains("4711"),
            "{shown}"
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn empty_input_is_no_error() {
    let server = Server::standalone(&[]);
    let connection = &mut server.connect();
    let user = User::keys(1);
    user.feed().rpush([1, 2]).query(connection).unwrap();

    let no_text: [&str; 0] = [];
    let no_numbers: Vec<u32> = Vec::new();
    let all = keyschema::atomic((
        user.seen().sadd(&no_numbers),
        user.seen().srem(&no_numbers),
        user.seen().smismember(&no_numbers),
        user.feed().lpush(Vec::<u8>::new()),
        user.cart().hset_multiple(HashMap::<String, i64>::new()),
        user.cart().hmget(no_text),
        user.cart().hdel(no_text),
        user.scores().zadd_multiple(Vec::<(f64, &str)>::new()),
        user.scores().zrem(no_text),
        user.scores().zpopmin(0),
    ));

    let expected = (0, 0, vec![], 2, (), vec![], 0, 0, 0, vec![]);
    assert_eq!(all.query(connection), Ok(expected));
    assert_eq!(user.seen().sadd(&no_numbers).query(connection), Ok(0));
    assert_eq!(server.run::<u64>("DBSIZE"), 1);
}

#[test]
#[ignore = "needs a server"]
fn there_may_be_more_values_than_lua_can_unpack() {
    let server = Server::standalone(&[]);
    let connection = &mut server.connect();
    let seen = User::keys(1).seen();

    for count in [999, 1_000, 1_001, 2_000, 30_001] {
        assert_eq!(seen.sadd(0..count).query(connection), Ok(count as usize));
        assert_eq!(
            seen.smembers().query(connection),
            Ok(HashSet::from_iter(0..count))
        );
        assert_eq!(seen.srem(0..count).query(connection), Ok(count as usize));
    }
}

#[test]
#[ignore = "needs a server"]
fn a_channel_carries_its_type() {
    let server = Server::standalone(&[]);
    let events = User::keys(1).events();

    let mut listening = server.connect();
    let mut subscriber = listening.as_pubsub();
    subscriber.subscribe(events.key()).unwrap();

    assert_eq!(events.spublish(ann()).query(&mut server.connect()), Ok(0));
    assert_eq!(events.publish(ann()).query(&mut server.connect()), Ok(1));
    assert_eq!(events.decode(&subscriber.get_message().unwrap()), Ok(ann()));
}
