//! The commands of a `list<V>`.

use crate::command::arguments::{AsValue, Values};
use crate::command::mode::{Read, Write};
use crate::command::reply;
use crate::command::step::{Effect, Step};
use crate::command::value::Command;
use crate::typed::{Codec, ListKey};

impl<V: Codec> ListKey<V> {
    /// LRANGE. Both ends count, and -1 is the last.
    pub fn lrange(&self, start: isize, stop: isize) -> Command<Vec<V::Output>, Read> {
        let step = self.step("LRANGE").arg((start, stop));
        step.read(reply::values::<V, _>)
    }

    /// LINDEX.
    pub fn lindex(&self, index: isize) -> Command<Option<V::Output>, Read> {
        self.step("LINDEX").arg(index).read(reply::optional::<V>)
    }

    /// LLEN.
    pub fn llen(&self) -> Command<usize, Read> {
        self.step("LLEN").read(reply::count)
    }

    /// LPUSH. It gives the new length.
    pub fn lpush<Count>(&self, values: impl Values<V::Input, Count>) -> Command<usize, Write> {
        self.push(self.step("LPUSH").values::<V, _>(values))
    }

    /// RPUSH. It gives the new length.
    pub fn rpush<Count>(&self, values: impl Values<V::Input, Count>) -> Command<usize, Write> {
        self.push(self.step("RPUSH").values::<V, _>(values))
    }

    /// LPOP of one value.
    pub fn lpop(&self) -> Command<Option<V::Output>, Write> {
        self.step("LPOP")
            .write(Effect::Changes, reply::optional::<V>)
    }

    /// RPOP of one value.
    pub fn rpop(&self) -> Command<Option<V::Output>, Write> {
        self.step("RPOP")
            .write(Effect::Changes, reply::optional::<V>)
    }

    /// LSET. It fails if there is no such index.
    pub fn lset(&self, index: isize, value: impl AsValue<V::Input>) -> Command<(), Write> {
        let step = self.step("LSET").arg(index).value::<V>(&value);
        step.write(Effect::MayChange, reply::nothing)
    }

    /// LREM: removes up to `count` equal values, from the end if that is negative, and all if it is 0.
    pub fn lrem(&self, count: isize, value: impl AsValue<V::Input>) -> Command<usize, Write> {
        let step = self.step("LREM").arg(count).value::<V>(&value);
        step.write(Effect::MayChange, reply::count)
    }

    /// LTRIM: keeps only this range.
    pub fn ltrim(&self, start: isize, stop: isize) -> Command<(), Write> {
        let step = self.step("LTRIM").arg((start, stop));
        step.write(Effect::MayChange, reply::nothing)
    }

    /// With no values, only the length is asked for.
    fn push(&self, step: Step) -> Command<usize, Write> {
        if step.args.is_empty() && step.refusal.is_none() {
            return self.llen().with_mode();
        }
        step.write(Effect::Changes, reply::count)
    }
}
