//! The commands of a `hash<F, V>`.

use std::collections::HashMap;
use std::hash::Hash;

use redis::Value;

use crate::command::arguments::{AsValue, Number, Pair, Values};
use crate::command::mode::{Read, Write};
use crate::command::reply;
use crate::command::step::Effect;
use crate::command::value::Command;
use crate::typed::{Codec, HashKey};

impl<F: Codec, V: Codec> HashKey<F, V> {
    /// HGET.
    pub fn hget(&self, field: impl AsValue<F::Input>) -> Command<Option<V::Output>, Read> {
        let step = self.step("HGET").value::<F>(&field);
        step.read(reply::optional::<V>)
    }

    /// HMGET. It gives a value or `None` for each field, in order.
    pub fn hmget<Count>(
        &self,
        fields: impl Values<F::Input, Count>,
    ) -> Command<Vec<Option<V::Output>>, Read> {
        let step = self.step("HMGET").values::<F, _>(fields);
        step.if_empty(Value::Array(Vec::new()))
            .read(reply::optionals::<V>)
    }

    /// HGETALL.
    pub fn hgetall(&self) -> Command<HashMap<F::Output, V::Output>, Read>
    where
        F::Output: Eq + Hash,
    {
        self.step("HGETALL").read(reply::pairs::<F, V, _>)
    }

    /// HKEYS.
    pub fn hkeys(&self) -> Command<Vec<F::Output>, Read> {
        self.step("HKEYS").read(reply::values::<F, _>)
    }

    /// HVALS.
    pub fn hvals(&self) -> Command<Vec<V::Output>, Read> {
        self.step("HVALS").read(reply::values::<V, _>)
    }

    /// HLEN.
    pub fn hlen(&self) -> Command<usize, Read> {
        self.step("HLEN").read(reply::count)
    }

    /// HEXISTS.
    pub fn hexists(&self, field: impl AsValue<F::Input>) -> Command<bool, Read> {
        self.step("HEXISTS").value::<F>(&field).read(reply::flag)
    }

    /// HSET. It gives 1 if the field is new, and else 0.
    pub fn hset(
        &self,
        field: impl AsValue<F::Input>,
        value: impl AsValue<V::Input>,
    ) -> Command<usize, Write> {
        let step = self.step("HSET").value::<F>(&field).value::<V>(&value);
        step.write(Effect::Changes, reply::count)
    }

    /// HSET of several fields, each with its value.
    pub fn hset_multiple<P>(&self, items: impl IntoIterator<Item = P>) -> Command<(), Write>
    where
        P: Pair<First: AsValue<F::Input>, Second: AsValue<V::Input>>,
    {
        let mut step = self.step("HSET");
        for item in items {
            let (field, value) = item.as_pair();
            step = step.value::<F>(field).value::<V>(value);
        }

        step.if_empty(Value::Nil)
            .write(Effect::Changes, reply::nothing)
    }

    /// HSETNX. It tells whether it has set the field, which it does only if that is missing.
    pub fn hset_nx(
        &self,
        field: impl AsValue<F::Input>,
        value: impl AsValue<V::Input>,
    ) -> Command<bool, Write> {
        let step = self.step("HSETNX").value::<F>(&field).value::<V>(&value);
        step.write(Effect::MayChange, reply::flag)
    }

    /// HINCRBY or HINCRBYFLOAT. It gives the new value. Unlike `incr`, it renews the key's life.
    pub fn hincr(&self, field: impl AsValue<F::Input>, delta: V::Delta) -> Command<V::Output, Write>
    where
        V: Number,
    {
        let name = if V::IS_FLOAT {
            "HINCRBYFLOAT"
        } else {
            "HINCRBY"
        };
        let step = self.step(name).value::<F>(&field).arg(delta);
        step.write(Effect::MayChange, reply::value::<V>)
    }

    /// HDEL. It gives how many of the fields there were.
    pub fn hdel<Count>(&self, fields: impl Values<F::Input, Count>) -> Command<usize, Write> {
        let step = self.step("HDEL").values::<F, _>(fields);
        step.if_empty(Value::Int(0))
            .write(Effect::MayChange, reply::count)
    }
}
