//! The commands of a `set<V>`.

use std::collections::HashSet;
use std::hash::Hash;

use redis::Value;

use crate::command::arguments::{AsValue, Values};
use crate::command::mode::{Read, Write};
use crate::command::reply;
use crate::command::step::Effect;
use crate::command::value::Command;
use crate::typed::{Codec, SetKey};

impl<V: Codec> SetKey<V> {
    /// SMEMBERS.
    pub fn smembers(&self) -> Command<HashSet<V::Output>, Read>
    where
        V::Output: Eq + Hash,
    {
        self.step("SMEMBERS").read(reply::values::<V, _>)
    }

    /// SISMEMBER.
    pub fn sismember(&self, member: impl AsValue<V::Input>) -> Command<bool, Read> {
        self.step("SISMEMBER").value::<V>(&member).read(reply::flag)
    }

    /// SMISMEMBER. It gives an answer for each member, in order.
    pub fn smismember<Count>(
        &self,
        members: impl Values<V::Input, Count>,
    ) -> Command<Vec<bool>, Read> {
        let step = self.step("SMISMEMBER").values::<V, _>(members);
        step.if_empty(Value::Array(Vec::new())).read(reply::flags)
    }

    /// SCARD.
    pub fn scard(&self) -> Command<usize, Read> {
        self.step("SCARD").read(reply::count)
    }

    /// SRANDMEMBER.
    pub fn srandmember(&self) -> Command<Option<V::Output>, Read> {
        self.step("SRANDMEMBER").read(reply::optional::<V>)
    }

    /// SADD. It gives how many of the members are new.
    pub fn sadd<Count>(&self, members: impl Values<V::Input, Count>) -> Command<usize, Write> {
        let step = self.step("SADD").values::<V, _>(members);
        step.if_empty(Value::Int(0))
            .write(Effect::MayChange, reply::count)
    }

    /// SREM. It gives how many of the members there were.
    pub fn srem<Count>(&self, members: impl Values<V::Input, Count>) -> Command<usize, Write> {
        let step = self.step("SREM").values::<V, _>(members);
        step.if_empty(Value::Int(0))
            .write(Effect::MayChange, reply::count)
    }

    /// SPOP of one member.
    pub fn spop(&self) -> Command<Option<V::Output>, Write> {
        self.step("SPOP")
            .write(Effect::Changes, reply::optional::<V>)
    }
}
