//! The commands of a typed group.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use redis::Value;

use super::atomic::for_each_tuple;
use super::mode::Read;
use super::request::Request;
use super::step::{Head, Step};
use super::value::{Command, Replies};
use super::{errors, reply};
use crate::key::Key;
use crate::typed::{Codec, HashKey, ListKey, SetKey, StringKey, TypedGroup, ZsetKey};

impl<M> TypedGroup<M> {
    /// Reads all members [whole](Whole), in one atomic round trip, and gives a tuple.
    ///
    /// It is one MGET if all are strings, and otherwise one MULTI.
    pub fn get(&self) -> Command<M::Reply, Read>
    where
        M: Members,
    {
        M::read(&self.keys)
    }

    /// DEL of all members. It gives how many there were.
    pub fn del(&self) -> Command<usize> {
        let step = Step::of_keys(Head::Name("DEL"), self.keys.to_vec());
        Command::of_step(step, reply::count)
    }
}

/// A typed key that can be read whole. [`TypedGroup`] has an example.
///
/// | Kind | Reply |
/// |---|---|
/// | `string<V>` | `Option<V>` |
/// | `hash<F, V>` | `HashMap<F, V>` |
/// | `list<V>` | `Vec<V>` |
/// | `set<V>` | `HashSet<V>` |
/// | `zset<V>` | `Vec<(V, f64)>`, from the lowest score |
pub trait Whole {
    /// All that it holds.
    type Reply: 'static;

    /// The command's name, and what follows the key.
    #[doc(hidden)]
    const READ: (&'static str, &'static [&'static str]);

    #[doc(hidden)]
    const DECODE: fn(Value) -> Option<Self::Reply>;
}

impl<V: Codec> Whole for StringKey<V> {
    type Reply = Option<V::Output>;

    const READ: (&str, &[&str]) = ("GET", &[]);
    const DECODE: fn(Value) -> Option<Self::Reply> = reply::optional::<V>;
}

impl<F: Codec<Output: Eq + Hash>, V: Codec> Whole for HashKey<F, V> {
    type Reply = HashMap<F::Output, V::Output>;

    const READ: (&str, &[&str]) = ("HGETALL", &[]);
    const DECODE: fn(Value) -> Option<Self::Reply> = reply::pairs::<F, V, _>;
}

impl<V: Codec> Whole for ListKey<V> {
    type Reply = Vec<V::Output>;

    const READ: (&str, &[&str]) = ("LRANGE", &["0", "-1"]);
    const DECODE: fn(Value) -> Option<Self::Reply> = reply::values::<V, _>;
}

impl<V: Codec<Output: Eq + Hash>> Whole for SetKey<V> {
    type Reply = HashSet<V::Output>;

    const READ: (&str, &[&str]) = ("SMEMBERS", &[]);
    const DECODE: fn(Value) -> Option<Self::Reply> = reply::values::<V, _>;
}

impl<V: Codec> Whole for ZsetKey<V> {
    type Reply = Vec<(V::Output, f64)>;

    const READ: (&str, &[&str]) = ("ZRANGE", &["0", "-1", "WITHSCORES"]);
    const DECODE: fn(Value) -> Option<Self::Reply> = reply::pairs::<V, f64, _>;
}

/// A tuple of keys that can be read [whole](Whole). [`TypedGroup`] has an example.
pub trait Members {
    /// The tuple of their replies.
    type Reply: 'static;

    #[doc(hidden)]
    fn read(keys: &[Key]) -> Command<Self::Reply, Read>;
}

macro_rules! members {
    ($($type:ident $name:ident),*) => {
        #[doc(hidden)]
        impl<$($type: Whole),*> Members for ($($type,)*) {
            type Reply = ($($type::Reply,)*);

            fn read(keys: &[Key]) -> Command<Self::Reply, Read> {
                let request = read_whole(keys, &[$($type::READ),*]);
                let is_mget = !request.is_transaction;

                let [$($name),*] = keys else {
                    unreachable!("the derive gives a group one type for each key");
                };
                $(let $name = ($type::DECODE, $name.template());)*

                let decode = move |replies: &mut Replies| {
                    let mut items = is_mget.then(|| items(replies.next()));
                    let replies = items.as_mut().unwrap_or(replies);
                    Ok(($(errors::decode_next(replies, $name.0, $name.1)?,)*))
                };
                Command::new(request, Arc::new(decode))
            }
        }
    };
}

for_each_tuple!(members);

fn read_whole(keys: &[Key], reads: &[(&'static str, &[&str])]) -> Request {
    if reads.iter().all(|(name, _)| *name == "GET") {
        return Request::of_step(Step::of_keys(Head::Name("MGET"), keys.to_vec()));
    }

    let mut steps = Vec::new();
    for (key, &(name, args)) in keys.iter().zip(reads) {
        steps.push(Step::new(name, key).arg(args));
    }
    Request::transaction(steps)
}

fn items(reply: Option<Value>) -> Replies {
    match reply {
        Some(Value::Array(items)) => items.into_iter(),
        _ => Replies::default(),
    }
}
