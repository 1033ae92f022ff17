//! The command-line tool, where it needs no server.

mod adopted;
mod contracts;
mod cross_slot;
mod diff;
mod infer;
mod key_lists;
mod logs;
mod reports;
mod run;
mod secrets;
mod slot;

/// The first version of the contract, as it was released. Later tools must keep reading it.
const SHOP: &str = "golden/released-v1.json";
