//! Async methods that work if the user's redis-rs has async, and cost nothing if it has not.
//!
//! redis-rs's `aio` feature does not build without a runtime, and choosing one is not our business.
//! So async code sits in a block that imports `redis::*`, where the real `aio` module, if there is
//! one, shadows the stand-in here. Likewise the real `query_async` wins over the trait's.

#![allow(dead_code, reason = "unused whenever redis-rs has async")]

use redis::{Cmd, RedisResult};

pub(crate) mod aio {
    use redis::{Cmd, Pipeline, RedisResult, Value};

    /// Turn on one of redis-rs's async features, such as `tokio-comp`, to get async connections.
    pub trait ConnectionLike {
        fn never(&self) -> !;

        fn req_packed_command(&mut self, _: &Cmd) -> std::future::Ready<RedisResult<Value>> {
            self.never()
        }

        fn req_packed_commands(
            &mut self,
            _: &Pipeline,
            _offset: usize,
            _count: usize,
        ) -> std::future::Ready<RedisResult<Vec<Value>>> {
            self.never()
        }
    }
}

pub(crate) trait WithoutAsync {
    async fn query_async<T>(&self, connection: &mut impl aio::ConnectionLike) -> RedisResult<T> {
        connection.never()
    }
}

impl WithoutAsync for Cmd {}

macro_rules! with_async {
    ($($item:item)*) => {
        #[allow(unused_imports, reason = "which are used depends on redis-rs's features")]
        const _: () = {
            use $crate::client::asynchronous::{WithoutAsync as _, aio};
            const _: () = {
                use ::redis::*;
                $($item)*
            };
        };
    };
}

pub(crate) use with_async;
