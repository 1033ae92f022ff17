//! The commands of each kind of key. A new one is a method in one of these files.

mod channel;
mod hash;
mod list;
mod set;
mod shared;
mod string;
mod zset;
