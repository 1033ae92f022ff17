//! Tests against real servers. Each is ignored by a plain `cargo test`; `tests/run` runs them.

mod slots;
