//! Moves one key on demand, so that an application can stay live during a rename.

use std::thread;

use redis::{ConnectionLike, RedisResult, Value};

use super::adopter::{Adopter, Adoption};
use super::driver::Message;
use crate::client::asynchronous::with_async;
use crate::old_names::OldNames;

impl OldNames {
    /// Moves the key from its old name, if it is still there, as `keyschema migrate` would.
    ///
    /// During a rename, call it before every use of the new name. With nothing to move, or with a
    /// conflict that it has met before, it only reads, in one round trip for each old name. It needs
    /// Redis 7.
    ///
    /// # Errors
    ///
    /// Those of the client, or of restoring the value; or the value was not touched, since it is
    /// over 16 MiB or would make a server evict many keys. Nothing is lost, but the value may not be under the new name, so do not use that
    /// until a later call succeeds.
    ///
    /// ```no_run
    /// use redis::TypedCommands as _;
    ///
    /// #[derive(keyschema::KeySchema)]
    /// #[keys(#[was = "user:<id>:visits"] visits: string = "user:{id}:visits")]
    /// struct User { #[hash_tag] id: u64 }
    ///
    /// let mut connection = redis::Client::open("redis://127.0.0.1")?.get_connection()?;
    /// let user = User::keys(42);
    /// user.visits_was().adopt(&mut connection)?;
    /// connection.incr(user.visits(), 1)?;
    /// # Ok::<(), redis::RedisError>(())
    /// ```
    pub fn adopt(&self, connection: &mut dyn ConnectionLike) -> RedisResult<Adoption> {
        let mut adopter = Adopter::new(self);

        while let Some(message) = adopter.next_message()? {
            let reply = match message {
                Message::One(command) => command.query(connection),
                // A sync cluster connection refuses `Pipeline::query`.
                Message::Several(pipeline) => connection
                    .req_packed_commands(&pipeline.get_packed_pipeline(), 0, pipeline.len())
                    .map(Value::Array),
                Message::Pause(duration) => {
                    thread::sleep(duration);
                    continue;
                }
            };
            adopter.on_reply(reply);
        }

        Ok(adopter.adoption)
    }
}

with_async! {
    impl OldNames {
        /// As [`adopt`](Self::adopt). It needs one of redis-rs's async features.
        pub async fn adopt_async(
            &self,
            connection: &mut impl aio::ConnectionLike,
        ) -> RedisResult<Adoption> {
            let mut adopter = Adopter::new(self);

            while let Some(message) = adopter.next_message()? {
                let reply = match message {
                    Message::One(command) => command.query_async(connection).await,
                    // Unlike `query_async`, this keeps the replies beside an error.
                    Message::Several(pipeline) => connection
                        .req_packed_commands(&pipeline, 0, pipeline.len())
                        .await
                        .map(Value::Array),
                    Message::Pause(duration) => {
                        futures_timer::Delay::new(duration).await;
                        continue;
                    }
                };
                adopter.on_reply(reply);
            }

            Ok(adopter.adoption)
        }
    }
}
