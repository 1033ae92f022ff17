//! `keyschema generate`: its files, in real toolchains, beside Rust.

mod calls;
mod command;
mod derived;
mod manual;
mod random;
mod usage;
mod vectors;
