//! What several kinds have.

use std::time::Duration;

use redis::{FromRedisValue, Value};

use crate::command::mode::{Raw, Read, Write};
use crate::command::reply;
use crate::command::step::{Effect, Step};
use crate::command::value::Command;
use crate::typed::{ChannelKey, HashKey, ListKey, SetKey, StringKey, ZsetKey};

impl Step {
    pub(super) fn read<R: 'static>(self, decode: fn(Value) -> Option<R>) -> Command<R, Read> {
        Command::of_step(self, decode)
    }

    pub(super) fn write<R: 'static>(
        self,
        effect: Effect,
        decode: fn(Value) -> Option<R>,
    ) -> Command<R, Write> {
        Command::of_step(Self { effect, ..self }, decode)
    }
}

macro_rules! of_all_kinds {
    ($($name:ident<$($value:ident),+>),*) => {$(
        impl<$($value),+> $name<$($value),+> {
            /// Any other command, as [`Key::command`](crate::Key::command) makes it.
            pub fn command<R: FromRedisValue + 'static>(&self, name: &str) -> Command<R, Raw> {
                self.key.command(name)
            }

            pub(super) fn step(&self, name: &'static str) -> Step {
                Step::new(name, &self.key)
            }
        }
    )*};
}

macro_rules! of_stored_kinds {
    ($($name:ident<$($value:ident),+>),*) => {$(
        of_all_kinds!($name<$($value),+>);

        impl<$($value),+> $name<$($value),+> {
            /// DEL. It gives 1 if the key was there, and else 0.
            pub fn del(&self) -> Command<usize, Write> {
                self.step("DEL").write(Effect::None, reply::count)
            }

            /// EXISTS.
            pub fn exists(&self) -> Command<bool, Read> {
                self.step("EXISTS").read(reply::flag)
            }

            /// Starts the key's `#[ttl]` afresh, and tells whether the key is there.
            pub fn renew(&self) -> Command<bool, Write> {
                self.step("EXISTS").write(Effect::Renews, reply::flag)
            }

            /// PTTL: how long it has to live, or `None` if it is missing or never expires.
            pub fn pttl(&self) -> Command<Option<Duration>, Read> {
                self.step("PTTL").read(reply::life)
            }
        }
    )*};
}

of_all_kinds!(ChannelKey<V>);
of_stored_kinds!(StringKey<V>, HashKey<F, V>, ListKey<V>, SetKey<V>, ZsetKey<V>);
