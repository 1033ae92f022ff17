//! Tests against real servers. Each is ignored by a plain `cargo test`; `tests/run` runs them.

mod audit;
mod clients;
mod command_table;
mod coverage;
mod erase;
mod hosted;
mod lua;
mod migration;
mod readiness;
mod resharding;
mod run;
mod scripts;
mod slots;
mod traffic;
mod typed;

/// Ends background work when a test fails, so that the test does not hang on joining it.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
