//! The commands of a `channel<V>`.

use redis::{Msg, RedisResult};

use crate::command::arguments::AsValue;
use crate::command::value::Command;
use crate::command::{errors, reply};
use crate::typed::{ChannelKey, Codec};

impl<V: Codec> ChannelKey<V> {
    /// PUBLISH. It gives how many subscribers the node has that was asked.
    pub fn publish(&self, message: impl AsValue<V::Input>) -> Command<usize> {
        Command::of_step(self.step("PUBLISH").value::<V>(&message), reply::count)
    }

    /// SPUBLISH, which reaches only those who listen with SSUBSCRIBE, and stays in the channel's shard.
    pub fn spublish(&self, message: impl AsValue<V::Input>) -> Command<usize> {
        Command::of_step(self.step("SPUBLISH").value::<V>(&message), reply::count)
    }

    /// The value in a message that a subscriber to [`key`](Self::key) has received.
    ///
    /// # Errors
    ///
    /// If it is not of the declared type.
    pub fn decode(&self, message: &Msg) -> RedisResult<V::Output> {
        let value = V::decode(message.get_payload_bytes().to_vec());
        value.ok_or_else(|| errors::undecodable(self.key.template()))
    }
}
