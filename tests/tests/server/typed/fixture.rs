//! One key of each kind.

use keyschema::{Json, Key, KeySchema};
use redis::ConnectionLike;
use serde::{Deserialize, Serialize};

/// The `#[ttl]` of the keys that have one.
pub const TTL_MS: i64 = 600_000;

#[derive(Serialize, Deserialize, Debug, PartialEq)]
pub struct Profile {
    pub name: String,
}

#[derive(KeySchema)]
#[keys(
    #[ttl = "10m"] profile: string<Json<Profile>> = "user:{id}:profile",
    #[ttl = "10m"] count: string<i64> = "user:{id}:count",
    #[ttl = "10m"] cart: hash<String, i64> = "user:{id}:cart",
    #[ttl = "10m"] feed: list<u8> = "user:{id}:feed",
    #[ttl = "10m"] seen: set<u32> = "user:{id}:seen",
    #[ttl = "10m"] scores: zset<String> = "user:{id}:scores",
    #[ttl = "10m"] log: stream = "user:{id}:log",
    name: string<String> = "user:{id}:name",
    page(number: u32): list<u8> = "user:{id}:page:<number>",
    events: channel<Json<Profile>> = "user:{id}:events",
    strings = [profile, count, name],
    all = [count, cart, feed, seen, scores],
    pages(number: u32) = [page(number), page(0)],
)]
#[scripts(
    length(number: u32) -> usize { keys = [page(number)], lua = "return redis.call('LLEN', KEYS[1])" },
)]
pub struct User {
    #[hash_tag]
    id: u64,
}

pub fn ann() -> Profile {
    Profile { name: "Ann".into() }
}

/// It is -1 for a key that never expires, and -2 for a missing one.
pub fn pttl(key: &Key, connection: &mut dyn ConnectionLike) -> i64 {
    redis::cmd("PTTL").arg(key).query(connection).unwrap()
}

/// With `None`, the key never expires.
pub fn set_life(key: &Key, millis: Option<i64>, connection: &mut dyn ConnectionLike) {
    let name = if millis.is_some() {
        "PEXPIRE"
    } else {
        "PERSIST"
    };
    redis::cmd(name)
        .arg(key)
        .arg(millis)
        .exec(connection)
        .unwrap();
}

/// The key has about this long to live. No test takes a minute.
#[track_caller]
pub fn assert_life(key: &Key, millis: i64, connection: &mut dyn ConnectionLike) {
    let left = pttl(key, connection);
    assert!(millis - 60_000 < left && left <= millis, "{key}: {left}");
}
