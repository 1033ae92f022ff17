//! The commands of a `string<V>`.

use crate::command::arguments::{AsValue, Number};
use crate::command::mode::{Read, Write};
use crate::command::reply;
use crate::command::step::Effect;
use crate::command::value::Command;
use crate::typed::{Codec, StringKey};

impl<V: Codec> StringKey<V> {
    /// GET.
    pub fn get(&self) -> Command<Option<V::Output>, Read> {
        self.step("GET").read(reply::optional::<V>)
    }

    /// GETEX: reads it and renews its life, as a session needs.
    pub fn get_ex(&self) -> Command<Option<V::Output>, Write> {
        self.step("GETEX")
            .write(Effect::Changes, reply::optional::<V>)
    }

    /// GETDEL: reads it and deletes it.
    pub fn get_del(&self) -> Command<Option<V::Output>, Write> {
        self.step("GETDEL")
            .write(Effect::None, reply::optional::<V>)
    }

    /// SET.
    pub fn set(&self, value: impl AsValue<V::Input>) -> Command<(), Write> {
        let step = self.step("SET").value::<V>(&value);
        step.write(Effect::Replaces, reply::nothing)
    }

    /// SET with NX. It tells whether it has set the key, which it does only if that is missing.
    pub fn set_nx(&self, value: impl AsValue<V::Input>) -> Command<bool, Write> {
        let step = self.step("SET").value::<V>(&value).arg("NX");
        step.write(Effect::Creates, reply::flag)
    }

    /// SET with GET. It gives the value that it has replaced.
    pub fn getset(&self, value: impl AsValue<V::Input>) -> Command<Option<V::Output>, Write> {
        let step = self.step("SET").value::<V>(&value).arg("GET");
        step.write(Effect::Replaces, reply::optional::<V>)
    }

    /// INCRBY or INCRBYFLOAT. It gives the new value.
    ///
    /// It only starts the key's life and never renews it, so that a limiter's window ends.
    pub fn incr(&self, delta: V::Delta) -> Command<V::Output, Write>
    where
        V: Number,
    {
        let name = if V::IS_FLOAT { "INCRBYFLOAT" } else { "INCRBY" };
        let step = self.step(name).arg(delta).only_starting_life();
        step.write(Effect::Changes, reply::value::<V>)
    }

    /// As [`incr`](Self::incr), downwards. Redis does not stop at zero, so declare a signed type if it
    /// can go below.
    pub fn decr(&self, delta: V::Delta) -> Command<V::Output, Write>
    where
        V: Number,
    {
        if V::IS_FLOAT {
            return self.incr(-delta);
        }

        let step = self.step("DECRBY").arg(delta).only_starting_life();
        step.write(Effect::Changes, reply::value::<V>)
    }
}
