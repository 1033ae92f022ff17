//! Keys as arguments of redis-rs.

use redis::{RedisWrite, ToRedisArgs, ToSingleRedisArg};

use crate::{Batch, Key, OldNames, SameSlot};

impl ToRedisArgs for Key {
    #[inline]
    fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
        out.write_arg(self.as_bytes());
    }
}

impl ToSingleRedisArg for Key {}

macro_rules! several_keys {
    ($($type:ty),*) => {$(
        impl ToRedisArgs for $type {
            #[inline]
            fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
                out.reserve_space_for_args(self.iter().map(|key| key.len()));
                self.iter().for_each(|key| key.write_redis_args(out));
            }

            fn num_of_args(&self) -> usize {
                self.len()
            }
        }
    )*};
}

several_keys!(SameSlot, Batch, OldNames);
