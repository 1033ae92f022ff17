//! Random commands on typed keys, beside the same raw commands on a second set of keys.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Debug;

use fastrand::Rng;
use keyschema::command::mode::{Read, Write};
use keyschema::{Command, Key, KeySchema};
use keyschema_tests::{Cluster, fuzz_rounds};
use redis::cluster::{ClusterClient, ClusterConnection};
use redis::{FromRedisValue, ProtocolVersion, ToRedisArgs, Value};

use super::fixture::{TTL_MS, assert_life, pttl, set_life};

const SHORT_LIFE_MS: i64 = 100_000;

#[derive(KeySchema)]
#[keys(
    #[ttl = "10m"] text: string<String> = "typed:{id}:text",
    #[ttl = "10m"] count: string<i64> = "typed:{id}:count",
    #[ttl = "10m"] amount: string<f64> = "typed:{id}:amount",
    #[ttl = "10m"] counts: hash<String, i64> = "typed:{id}:counts",
    #[ttl = "10m"] amounts: hash<bool, f64> = "typed:{id}:amounts",
    #[ttl = "10m"] list: list<u8> = "typed:{id}:list",
    #[ttl = "10m"] set: set<String> = "typed:{id}:set",
    #[ttl = "10m"] zset: zset<u8> = "typed:{id}:zset",
)]
struct Typed {
    #[hash_tag]
    id: u8,
}

/// When a write renews the life of its key.
#[derive(Clone, Copy, PartialEq)]
enum Renews {
    Always,
    IfChanged,
    Never,
}

struct Run {
    rng: Rng,
    connection: ClusterConnection,
    /// The key of this step.
    key: Key,
    /// The raw commands that have been compared.
    seen: BTreeSet<String>,
}

#[test]
#[ignore = "needs a server"]
fn typed_commands_do_what_raw_ones_do() {
    for (seed, protocol) in [(2, ProtocolVersion::RESP2), (3, ProtocolVersion::RESP3)] {
        let cluster = Cluster::start();
        let client = ClusterClient::builder([cluster.url()]).use_protocol(protocol);
        let mut run = Run {
            rng: Rng::with_seed(seed),
            connection: client.build().unwrap().get_connection().unwrap(),
            key: Typed::keys(0).text().key(),
            seen: BTreeSet::new(),
        };

        for _ in 0..fuzz_rounds(5_000) {
            let keys = Typed::keys(run.rng.u8(..3));
            let steps = [
                Run::string,
                Run::number,
                Run::hash,
                Run::list,
                Run::set,
                Run::zset,
            ];
            run.rng.choice(steps).unwrap()(&mut run, &keys);
        }

        // Every command has come up.
        assert_eq!(run.seen.len(), 55, "{:?}", run.seen);
    }
}

impl Run {
    fn string(&mut self, keys: &TypedKeys) {
        let key = keys.text();
        let value = self.text();
        self.key = key.key();

        match self.rng.u8(..8) {
            0 => self.read(key.get(), "GET", None::<u8>),
            1 => self.write(key.set(value), "SET", value, Renews::Always),
            2 => self.write(key.set_nx(value), "SETNX", value, Renews::IfChanged),
            3 => self.write(key.getset(value), "GETSET", value, Renews::Always),
            4 => self.write(key.get_del(), "GETDEL", None::<u8>, Renews::Never),
            5 => self.write(key.get_ex(), "GET", None::<u8>, Renews::Always),
            6 => self.read(key.exists(), "EXISTS", None::<u8>),
            _ => self.write(key.renew(), "EXISTS", None::<u8>, Renews::Always),
        }
    }

    fn number(&mut self, keys: &TypedKeys) {
        let (integer, float) = (self.integer(), self.float());
        let choice = self.rng.u8(..8);
        let (count, amount) = (keys.count(), keys.amount());
        self.key = if choice < 4 {
            count.key()
        } else {
            amount.key()
        };

        match choice {
            0 => self.write(count.incr(integer), "INCRBY", integer, Renews::Never),
            1 => self.write(count.decr(integer), "DECRBY", integer, Renews::Never),
            2 => self.write(count.set(integer), "SET", integer, Renews::Always),
            3 => self.write(count.del(), "DEL", None::<u8>, Renews::Never),
            4 => self.write(amount.incr(float), "INCRBYFLOAT", float, Renews::Never),
            5 => self.write(amount.decr(float), "INCRBYFLOAT", -float, Renews::Never),
            6 => self.write(amount.set(float), "SET", float, Renews::Always),
            _ => self.read(amount.get(), "GET", None::<u8>),
        }
    }

    fn hash(&mut self, keys: &TypedKeys) {
        let key = keys.counts();
        let field = self.text();
        let value = self.integer();
        let fields = [field, self.text()];
        let items = [(field, value), (self.text(), 1)];
        self.key = key.key();

        match self.rng.u8(..13) {
            0 => self.read(key.hget(field), "HGET", field),
            1 => self.read(key.hmget(fields), "HMGET", &fields),
            2 => self.read::<HashMap<_, _>>(key.hgetall(), "HGETALL", None::<u8>),
            3 => self.read(key.hkeys(), "HKEYS", None::<u8>),
            4 => self.read(key.hvals(), "HVALS", None::<u8>),
            5 => self.read(key.hlen(), "HLEN", None::<u8>),
            6 => self.read(key.hexists(field), "HEXISTS", field),
            7 => self.write(
                key.hset(field, value),
                "HSET",
                (field, value),
                Renews::Always,
            ),
            8 => self.write(key.hset_multiple(items), "HSET", &items, Renews::Always),
            9 => self.write(
                key.hset_nx(field, value),
                "HSETNX",
                (field, value),
                Renews::IfChanged,
            ),
            10 => self.write(
                key.hincr(field, value),
                "HINCRBY",
                (field, value),
                Renews::IfChanged,
            ),
            11 => self.write(key.hdel(fields), "HDEL", &fields, Renews::IfChanged),
            _ => {
                let key = keys.amounts();
                let args = (self.rng.bool(), self.float());
                self.key = key.key();
                self.write(
                    key.hincr(args.0, args.1),
                    "HINCRBYFLOAT",
                    args,
                    Renews::Always,
                );
            }
        }
    }

    fn list(&mut self, keys: &TypedKeys) {
        let key = keys.list();
        let value = self.rng.u8(..4);
        let index = self.index();
        let range = (index, self.index());
        self.key = key.key();

        match self.rng.u8(..10) {
            0 => self.read(key.lindex(index), "LINDEX", index),
            1 => self.read(key.llen(), "LLEN", None::<u8>),
            2 => self.read_numbers(key.lrange(range.0, range.1), "LRANGE", range),
            3 => self.write(key.lpush(value), "LPUSH", value, Renews::Always),
            4 => self.write(key.rpush([value, 9]), "RPUSH", (value, 9), Renews::Always),
            5 => self.write(key.lpop(), "LPOP", None::<u8>, Renews::Always),
            6 => self.write(key.rpop(), "RPOP", None::<u8>, Renews::Always),
            7 => {
                // No other value is like it, so it is a change unless it fails.
                let fresh = self.stored(&self.key.clone()).len() as u8 + self.rng.u8(10..100);
                let is_same = key.lindex(index).query(&mut self.connection) == Ok(Some(fresh));
                let fresh = fresh + u8::from(is_same);
                self.write(
                    key.lset(index, fresh),
                    "LSET",
                    (index, fresh),
                    Renews::IfChanged,
                );
            }
            8 => self.write(
                key.lrem(index, value),
                "LREM",
                (index, value),
                Renews::IfChanged,
            ),
            _ => self.write(
                key.ltrim(range.0, range.1),
                "LTRIM",
                range,
                Renews::IfChanged,
            ),
        }
    }

    fn set(&mut self, keys: &TypedKeys) {
        let key = keys.set();
        let member = self.text();
        let members = [member, self.text()];
        let has_choice = key.scard().query(&mut self.connection).unwrap() > 1;
        self.key = key.key();

        match self.rng.u8(..8) {
            0 => self.read::<HashSet<_>>(key.smembers(), "SMEMBERS", None::<u8>),
            1 => self.read(key.sismember(member), "SISMEMBER", member),
            2 => self.read(key.smismember(members), "SMISMEMBER", &members),
            3 => self.read(key.scard(), "SCARD", None::<u8>),
            4 => self.write(key.sadd(member), "SADD", member, Renews::IfChanged),
            5 if !has_choice => self.read(key.srandmember(), "SRANDMEMBER", None::<u8>),
            6 if !has_choice => self.write(key.spop(), "SPOP", None::<u8>, Renews::Always),
            _ => self.write(key.srem(members), "SREM", &members, Renews::IfChanged),
        }
    }

    fn zset(&mut self, keys: &TypedKeys) {
        let key = keys.zset();
        let member = self.rng.u8(..8);
        let score = self.float();
        let (start, stop) = (self.index(), self.index());
        let scores = ("-inf", score);
        let items = [(score, member), (f64::INFINITY, 9)];
        let count = self.rng.usize(..3);
        self.key = key.key();

        match self.rng.u8(..22) {
            0 => self.read_numbers(key.zrange(start, stop), "ZRANGE", (start, stop)),
            1 => self.read_numbers(key.zrevrange(start, stop), "ZREVRANGE", (start, stop)),
            2 => self.read_numbers(key.zrangebyscore("-inf", score), "ZRANGEBYSCORE", scores),
            3 => self.read(
                key.zrange_withscores(start, stop),
                "ZRANGE",
                (start, stop, "WITHSCORES"),
            ),
            4 => self.read(
                key.zrevrange_withscores(0, -1),
                "ZREVRANGE",
                (0, -1, "WITHSCORES"),
            ),
            5 => {
                let typed = key.zrangebyscore_withscores("-inf", score);
                self.read(typed, "ZRANGEBYSCORE", (scores, "WITHSCORES"));
            }
            6 => self.read(key.zscore(member), "ZSCORE", member),
            7 => self.read(key.zrank(member), "ZRANK", member),
            8 => self.read(key.zrevrank(member), "ZREVRANK", member),
            9 => self.read(key.zcard(), "ZCARD", None::<u8>),
            10 => self.read(key.zcount("-inf", score), "ZCOUNT", scores),
            11 => self.write(key.zrem(member), "ZREM", member, Renews::IfChanged),
            12 => self.write(
                key.zrembyscore("-inf", score),
                "ZREMRANGEBYSCORE",
                scores,
                Renews::IfChanged,
            ),
            13 => self.write(
                key.zremrangebyrank(start, stop),
                "ZREMRANGEBYRANK",
                (start, stop),
                Renews::IfChanged,
            ),
            14 if count > 0 => self.write(key.zpopmin(count), "ZPOPMIN", count, Renews::Always),
            15 if count > 0 => self.write(key.zpopmax(count), "ZPOPMAX", count, Renews::Always),
            16 => self.write(
                key.zincr(member, score),
                "ZINCRBY",
                (score, member),
                Renews::Always,
            ),
            17 => self.write(key.zadd_multiple(items), "ZADD", &items, Renews::Always),
            _ => self.write(
                key.zadd(member, score),
                "ZADD",
                (score, member),
                Renews::Always,
            ),
        }
    }

    fn text(&mut self) -> &'static str {
        self.rng.choice(["", "a", "b", "{c}", "é \r\n"]).unwrap()
    }

    /// Never zero. Large ones overflow, and have more digits than a Lua number keeps.
    fn integer(&mut self) -> i64 {
        let magnitude = self.rng.i64(1..) >> self.rng.choice([0, 0, 60]).unwrap() | 1;
        if self.rng.bool() {
            magnitude
        } else {
            -magnitude
        }
    }

    fn float(&mut self) -> f64 {
        self.rng
            .choice([1.0, -2.5, 0.1, 0.00002, 1e9, 3.0])
            .unwrap()
    }

    fn index(&mut self) -> isize {
        self.rng.isize(-4..4)
    }

    fn read<R>(&mut self, typed: Command<R, Read>, name: &str, args: impl ToRedisArgs)
    where
        R: FromRedisValue + PartialEq + Debug,
    {
        let expected = self.raw::<R>(name, args);
        assert_eq!(typed.query(&mut self.connection).ok(), expected, "{name}");
    }

    /// redis-rs would take a `Vec<u8>` for bytes.
    fn read_numbers(&mut self, typed: Command<Vec<u8>, Read>, name: &str, args: impl ToRedisArgs) {
        let expected: Vec<u16> = self.raw(name, args).unwrap();
        let reply = typed.query(&mut self.connection).unwrap();
        assert!(reply.into_iter().map(u16::from).eq(expected), "{name}");
    }

    /// It starts from a random life, and sends the write alone or in a transaction.
    fn write<R>(
        &mut self,
        typed: Command<R, Write>,
        name: &str,
        args: impl ToRedisArgs,
        renews: Renews,
    ) where
        R: FromRedisValue + PartialEq + Debug + 'static,
    {
        let key = self.key.clone();
        let before = self.stored(&key);
        let lives = [
            None,
            Some(SHORT_LIFE_MS),
            Some(SHORT_LIFE_MS),
            Some(10 * TTL_MS),
        ];
        let life = self.rng.choice(lives).unwrap();
        set_life(&key, life, &mut self.connection);

        let keeps_ttl = self.rng.u8(..4) == 0;
        let typed = if keeps_ttl { typed.keep_ttl() } else { typed };
        let reply = if self.rng.bool() {
            typed.query(&mut self.connection).ok()
        } else {
            let alone = keyschema::atomic((typed,)).query(&mut self.connection);
            alone.ok().map(|(reply,)| reply)
        };
        assert_eq!(reply, self.raw(name, args), "{name}");

        let after = self.stored(&key);
        assert_eq!(after, self.stored(&self.raw_key()), "{name}");
        if after.is_empty() {
            assert_eq!(pttl(&key, &mut self.connection), -2);
            return;
        }

        let is_renewed = match renews {
            Renews::Always => !keeps_ttl,
            Renews::IfChanged => !keeps_ttl && after != before,
            Renews::Never => false,
        };
        let stays_short = life == Some(SHORT_LIFE_MS) && !before.is_empty() && !is_renewed;
        let expected = if stays_short { SHORT_LIFE_MS } else { TTL_MS };
        assert_life(&key, expected, &mut self.connection);
    }

    /// It is `None` if the server refuses the command.
    fn raw<R: FromRedisValue>(&mut self, name: &str, args: impl ToRedisArgs) -> Option<R> {
        self.seen.insert(name.to_owned());

        let mut command = redis::cmd(name);
        command.arg(self.raw_key()).arg(args);
        let reply: Value = command.query(&mut self.connection).ok()?;
        Some(R::from_redis_value(reply).unwrap())
    }

    fn raw_key(&self) -> String {
        self.key.replace("typed:", "raw:")
    }

    /// The bytes that a key holds, in an order that does not depend on how they are kept.
    fn stored(&mut self, key: &str) -> Vec<Vec<u8>> {
        let mut ask = |words: &[&str]| -> Value {
            let mut command = redis::cmd(words[0]);
            command.arg(key).arg(&words[1..]);
            command.query(&mut self.connection).unwrap()
        };
        let sorted_pairs = |reply| {
            let pairs = Vec::<(Vec<u8>, String)>::from_redis_value(reply).unwrap();
            let pairs = BTreeMap::from_iter(pairs).into_iter();
            pairs.flat_map(|(a, b)| [a, b.into()]).collect()
        };

        match String::from_redis_value(ask(&["TYPE"])).unwrap().as_str() {
            "none" => Vec::new(),
            "string" => vec![Vec::from_redis_value(ask(&["GET"])).unwrap()],
            "list" => Vec::from_redis_value(ask(&["LRANGE", "0", "-1"])).unwrap(),
            "set" => Vec::from_iter(BTreeSet::from_redis_value(ask(&["SMEMBERS"])).unwrap()),
            "hash" => sorted_pairs(ask(&["HGETALL"])),
            _ => sorted_pairs(ask(&["ZRANGE", "0", "-1", "WITHSCORES"])),
        }
    }
}
