//! What the Lua check takes for granted, and what it refuses, on real servers.

mod calls;
mod environment;
mod faults;
