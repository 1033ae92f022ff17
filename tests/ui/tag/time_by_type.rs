use keyschema::{KeySchema, StableId};

type Moment = std::time::SystemTime;

#[derive(KeySchema)]
#[keys(lines = "log:{t}:lines")]
struct Log {
    #[hash_tag(stable = "a reason does not override a type")]
    t: Moment,
}

#[derive(StableId)]
struct Born(std::time::Instant);

#[derive(KeySchema)]
#[keys(name = "person:{born}")]
struct Person {
    #[hash_tag]
    born: Born,
}

fn main() {}
