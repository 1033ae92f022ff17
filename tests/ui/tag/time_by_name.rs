use keyschema::{KeySchema, StableId};

#[derive(KeySchema)]
#[keys(lines = "log:{created_at}:lines")]
struct Log {
    #[hash_tag]
    created_at: std::time::SystemTime,
}

#[derive(KeySchema)]
#[keys(
    lines = "log:{<id>:<timestamp>}",
    hits(window: u64) = "rl:{<id>:<window>}",
)]
struct Limiter {
    #[hash_tag]
    id: u64,
}

#[derive(StableId)]
#[keyschema(format = "<user>:<epoch_ms>")]
struct Visit {
    user: u64,
    epoch_ms: u64,
}

#[derive(StableId)]
struct OrderDate(u32);

fn main() {}
