use keyschema::{KeyPart, KeySchema, StableId};

#[derive(KeySchema)]
#[keys(list = "orders:{status}")]
struct Orders {
    #[hash_tag]
    status: String,
}

#[derive(KeySchema)]
#[keys(seen = "seen:{nonce}")]
struct Seen {
    #[hash_tag]
    nonce: u64,
}

#[derive(KeyPart)]
enum Lane {
    Fast,
}

#[derive(KeySchema)]
#[keys(jobs = "jobs:{lane}")]
struct Jobs {
    #[hash_tag]
    lane: Lane,
}

#[derive(StableId)]
enum Tier {
    Free,
}

fn main() {}
