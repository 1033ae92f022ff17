//! The commands of a `zset<V>`.

use redis::{ToSingleRedisArg, Value};

use crate::command::arguments::{AsValue, Pair, Score, Values};
use crate::command::mode::{Read, Write};
use crate::command::reply;
use crate::command::step::{Effect, Step};
use crate::command::value::Command;
use crate::typed::{Codec, ZsetKey};

impl<V: Codec> ZsetKey<V> {
    /// ZRANGE, by rank from the lowest score. Both ends count, and -1 is the last.
    pub fn zrange(&self, start: isize, stop: isize) -> Command<Vec<V::Output>, Read> {
        Self::members(self.step("ZRANGE").arg((start, stop)))
    }

    /// As [`zrange`](Self::zrange), with the scores.
    pub fn zrange_withscores(
        &self,
        start: isize,
        stop: isize,
    ) -> Command<Vec<(V::Output, f64)>, Read> {
        Self::with_scores(self.step("ZRANGE").arg((start, stop)))
    }

    /// ZREVRANGE, by rank from the highest score.
    pub fn zrevrange(&self, start: isize, stop: isize) -> Command<Vec<V::Output>, Read> {
        Self::members(self.step("ZREVRANGE").arg((start, stop)))
    }

    /// As [`zrevrange`](Self::zrevrange), with the scores.
    pub fn zrevrange_withscores(
        &self,
        start: isize,
        stop: isize,
    ) -> Command<Vec<(V::Output, f64)>, Read> {
        Self::with_scores(self.step("ZREVRANGE").arg((start, stop)))
    }

    /// ZRANGEBYSCORE. An end is a number, or text such as `"-inf"` or `"(5"`.
    pub fn zrangebyscore(
        &self,
        min: impl ToSingleRedisArg,
        max: impl ToSingleRedisArg,
    ) -> Command<Vec<V::Output>, Read> {
        Self::members(self.step("ZRANGEBYSCORE").arg((min, max)))
    }

    /// As [`zrangebyscore`](Self::zrangebyscore), with the scores.
    pub fn zrangebyscore_withscores(
        &self,
        min: impl ToSingleRedisArg,
        max: impl ToSingleRedisArg,
    ) -> Command<Vec<(V::Output, f64)>, Read> {
        Self::with_scores(self.step("ZRANGEBYSCORE").arg((min, max)))
    }

    /// ZSCORE.
    pub fn zscore(&self, member: impl AsValue<V::Input>) -> Command<Option<f64>, Read> {
        let step = self.step("ZSCORE").value::<V>(&member);
        step.read(reply::optional::<f64>)
    }

    /// ZRANK, from 0 for the lowest score.
    pub fn zrank(&self, member: impl AsValue<V::Input>) -> Command<Option<usize>, Read> {
        self.step("ZRANK").value::<V>(&member).read(reply::rank)
    }

    /// ZREVRANK, from 0 for the highest score.
    pub fn zrevrank(&self, member: impl AsValue<V::Input>) -> Command<Option<usize>, Read> {
        self.step("ZREVRANK").value::<V>(&member).read(reply::rank)
    }

    /// ZCARD.
    pub fn zcard(&self) -> Command<usize, Read> {
        self.step("ZCARD").read(reply::count)
    }

    /// ZCOUNT, with ends as in [`zrangebyscore`](Self::zrangebyscore).
    pub fn zcount(
        &self,
        min: impl ToSingleRedisArg,
        max: impl ToSingleRedisArg,
    ) -> Command<usize, Read> {
        self.step("ZCOUNT").arg((min, max)).read(reply::count)
    }

    /// ZADD. It gives 1 if the member is new, and else 0.
    pub fn zadd(&self, member: impl AsValue<V::Input>, score: impl Score) -> Command<usize, Write> {
        self.zadd_multiple([(score, member)])
    }

    /// ZADD of several members, each after its score. It gives how many are new.
    pub fn zadd_multiple<P>(&self, items: impl IntoIterator<Item = P>) -> Command<usize, Write>
    where
        P: Pair<First: Score, Second: AsValue<V::Input>>,
    {
        let mut step = self.step("ZADD");
        for item in items {
            let (score, member) = item.as_pair();
            step = step.score(score).value::<V>(member);
        }

        step.if_empty(Value::Int(0))
            .write(Effect::Changes, reply::count)
    }

    /// ZINCRBY. It gives the new score. Unlike `incr`, it renews the key's life.
    pub fn zincr(&self, member: impl AsValue<V::Input>, delta: impl Score) -> Command<f64, Write> {
        let step = self.step("ZINCRBY").score(&delta).value::<V>(&member);
        step.write(Effect::MayChange, reply::value::<f64>)
    }

    /// ZREM. It gives how many of the members there were.
    pub fn zrem<Count>(&self, members: impl Values<V::Input, Count>) -> Command<usize, Write> {
        let step = self.step("ZREM").values::<V, _>(members);
        step.if_empty(Value::Int(0))
            .write(Effect::MayChange, reply::count)
    }

    /// ZREMRANGEBYSCORE. It gives how many members it has removed.
    pub fn zrembyscore(
        &self,
        min: impl ToSingleRedisArg,
        max: impl ToSingleRedisArg,
    ) -> Command<usize, Write> {
        let step = self.step("ZREMRANGEBYSCORE").arg((min, max));
        step.write(Effect::MayChange, reply::count)
    }

    /// ZREMRANGEBYRANK. It gives how many members it has removed.
    pub fn zremrangebyrank(&self, start: isize, stop: isize) -> Command<usize, Write> {
        let step = self.step("ZREMRANGEBYRANK").arg((start, stop));
        step.write(Effect::MayChange, reply::count)
    }

    /// ZPOPMIN: removes and gives up to `count` members with the lowest scores.
    pub fn zpopmin(&self, count: usize) -> Command<Vec<(V::Output, f64)>, Write> {
        self.pop("ZPOPMIN", count)
    }

    /// ZPOPMAX: removes and gives up to `count` members with the highest scores.
    pub fn zpopmax(&self, count: usize) -> Command<Vec<(V::Output, f64)>, Write> {
        self.pop("ZPOPMAX", count)
    }

    fn pop(&self, name: &'static str, count: usize) -> Command<Vec<(V::Output, f64)>, Write> {
        let step = self.step(name).arg((count > 0).then_some(count));
        step.if_empty(Value::Array(Vec::new()))
            .write(Effect::Changes, reply::pairs::<V, f64, _>)
    }

    fn members(step: Step) -> Command<Vec<V::Output>, Read> {
        step.read(reply::values::<V, _>)
    }

    fn with_scores(step: Step) -> Command<Vec<(V::Output, f64)>, Read> {
        step.arg("WITHSCORES").read(reply::pairs::<V, f64, _>)
    }
}
