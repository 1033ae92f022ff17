//! Hands a command to redis-rs.

use std::sync::Arc;

use redis::{ConnectionLike, RedisResult};

use super::value::Command;
use crate::client::connection::{AsyncConnection, Blocking, block_on};

impl<R, Mode> Command<R, Mode> {
    /// Sends it in one round trip, on any sync connection of redis-rs, and decodes the reply.
    ///
    /// # Errors
    ///
    /// Before anything is sent: if a value cannot be encoded, a life is too long, or the keys have
    /// different tags. Afterwards: those of the client and the server, and a reply that is not of the
    /// declared type. keyschema's own errors name the template, and never a value.
    pub fn query(&self, connection: &mut dyn ConnectionLike) -> RedisResult<R> {
        block_on(self.query_async(&mut Blocking(connection)))
    }

    /// As [`query`](Self::query). The future does not borrow the command.
    pub fn query_async<'c, C: AsyncConnection>(
        &self,
        connection: &'c mut C,
    ) -> impl Future<Output = RedisResult<R>> + use<'c, C, R, Mode> {
        let message = self.request.message();
        let decode = Arc::clone(&self.decode);

        async move {
            let replies = message?.send(connection).await?;
            decode(&mut replies.into_iter())
        }
    }
}
