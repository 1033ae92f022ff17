//! Hands a command to redis-rs.

use redis::{ConnectionLike, ErrorKind, RedisResult, ServerErrorKind, Value};

use super::expiry::Scripts;
use super::request::{Body, Message};
use super::value::Command;
use crate::client::asynchronous::with_async;

impl<R, Mode> Command<R, Mode> {
    /// Sends it in one round trip, on any sync connection of redis-rs, and decodes the reply.
    ///
    /// # Errors
    ///
    /// Before anything is sent: if a value cannot be encoded, a life is too long, or the keys have
    /// different tags. Afterwards: those of the client and the server, and a reply that is not of the
    /// declared type. keyschema's own errors name the template, and never a value.
    pub fn query(&self, connection: &mut dyn ConnectionLike) -> RedisResult<R> {
        let mut message = self.request.message(Scripts::ByHash)?;
        let mut reply = send(&message.body, connection);

        if lacks_script(&message, &reply) {
            message = self.request.message(Scripts::BySource)?;
            reply = send(&message.body, connection);
        }
        self.finish(message, reply?)
    }

    fn finish(&self, message: Message, reply: Value) -> RedisResult<R> {
        let replies = message.replies(reply)?;
        (self.decode)(&mut replies.into_iter())
    }
}

fn send(body: &Body, connection: &mut dyn ConnectionLike) -> RedisResult<Value> {
    match body {
        Body::Nothing => Ok(Value::Nil),
        Body::Plain(command) | Body::Script(command) | Body::Mget(command) => {
            command.query(connection)
        }
        // A sync cluster connection refuses `Pipeline::query`. Only the reply to EXEC is kept.
        Body::Transaction(pipeline) => connection
            .req_packed_commands(&pipeline.get_packed_pipeline(), pipeline.len() + 1, 1)
            .map(only_reply),
    }
}

with_async! {
    impl<R, Mode> Command<R, Mode> {
        /// As [`query`](Self::query). It needs one of redis-rs's async features.
        pub async fn query_async(&self, connection: &mut impl aio::ConnectionLike) -> RedisResult<R> {
            let mut message = self.request.message(Scripts::ByHash)?;
            let mut reply = send_async(&message.body, connection).await;

            if lacks_script(&message, &reply) {
                message = self.request.message(Scripts::BySource)?;
                reply = send_async(&message.body, connection).await;
            }
            self.finish(message, reply?)
        }
    }

    async fn send_async(body: &Body, connection: &mut impl aio::ConnectionLike) -> RedisResult<Value> {
        match body {
            Body::Nothing => Ok(Value::Nil),
            Body::Plain(command) | Body::Script(command) | Body::Mget(command) => {
                command.query_async(connection).await
            }
            Body::Transaction(pipeline) => connection
                .req_packed_commands(pipeline, pipeline.len() + 1, 1)
                .await
                .map(only_reply),
        }
    }
}

/// Nothing else is retried here, since only then is it certain that nothing has run.
fn lacks_script(message: &Message, reply: &RedisResult<Value>) -> bool {
    const NOSCRIPT: ErrorKind = ErrorKind::Server(ServerErrorKind::NoScript);

    matches!(message.body, Body::Script(_))
        && reply.as_ref().is_err_and(|error| error.kind() == NOSCRIPT)
}

fn only_reply(mut replies: Vec<Value>) -> Value {
    replies.pop().unwrap_or(Value::Nil)
}
