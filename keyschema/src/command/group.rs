//! The commands of a typed group.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::atomic::{IntoCommand as _, for_each_tuple};
use super::mode::Read;
use super::reply;
use super::request::Form;
use super::step::{Head, Step};
use super::value::Command;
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
        let mut command = M::read(&self.keys);

        if command
            .request
            .steps
            .iter()
            .all(|step| step.name() == "GET")
        {
            command.request.form = Form::Mget;
        }
        command.with_mode()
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

    #[doc(hidden)]
    fn read(key: Key) -> Command<Self::Reply, Read>;
}

impl<V: Codec> Whole for StringKey<V> {
    type Reply = Option<V::Output>;

    fn read(key: Key) -> Command<Self::Reply, Read> {
        Self::__declared(key).get()
    }
}

impl<F: Codec<Output: Eq + Hash>, V: Codec> Whole for HashKey<F, V> {
    type Reply = HashMap<F::Output, V::Output>;

    fn read(key: Key) -> Command<Self::Reply, Read> {
        Self::__declared(key).hgetall()
    }
}

impl<V: Codec> Whole for ListKey<V> {
    type Reply = Vec<V::Output>;

    fn read(key: Key) -> Command<Self::Reply, Read> {
        Self::__declared(key).lrange(0, -1)
    }
}

impl<V: Codec<Output: Eq + Hash>> Whole for SetKey<V> {
    type Reply = HashSet<V::Output>;

    fn read(key: Key) -> Command<Self::Reply, Read> {
        Self::__declared(key).smembers()
    }
}

impl<V: Codec> Whole for ZsetKey<V> {
    type Reply = Vec<(V::Output, f64)>;

    fn read(key: Key) -> Command<Self::Reply, Read> {
        Self::__declared(key).zrange_withscores(0, -1)
    }
}

/// A tuple of keys that can be read [whole](Whole). [`TypedGroup`] has an example.
pub trait Members {
    /// The tuple of their replies.
    type Reply: 'static;

    #[doc(hidden)]
    fn read(keys: &[Key]) -> Command<Self::Reply>;
}

macro_rules! members {
    ($($type:ident $name:ident),*) => {
        #[doc(hidden)]
        impl<$($type: Whole),*> Members for ($($type,)*) {
            type Reply = ($($type::Reply,)*);

            fn read(keys: &[Key]) -> Command<Self::Reply> {
                let [$($name),*] = keys else {
                    unreachable!("the derive gives a group one type for each key");
                };
                ($($type::read($name.clone()),)*).into_command()
            }
        }
    };
}

for_each_tuple!(members);
