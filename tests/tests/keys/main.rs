//! Building and reading keys. No server is needed.

mod accessors;
mod brute_force;
mod real_layouts;
mod runtime;
mod spellings;
mod values;
