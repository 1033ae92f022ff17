use keyschema::{KeyPart, KeySchema, StableId};

use std::net::IpAddr;

#[derive(KeyPart)]
enum Lane {
    Fast,
    Meta,
}

#[derive(KeySchema)]
#[keys(
    numbered(a: u32) = "n:{id}:<a>",
    first = "n:{id}:1",
    second = "n:{id}:2",
    meta = "l:{id}:meta",
    lane(lane: Lane) = "l:{id}:<lane>",
    route(from: IpAddr, to: IpAddr) = "r:{id}:<from>:<to>",
    by_name(name: &str) = "x:{id}:<name>",
    by_number(number: u8) = "x:{id}:<number>",
    again = "l:{id}:meta",
)]
struct Collisions {
    #[hash_tag]
    id: u64,
}

#[derive(KeySchema)]
#[keys(own = "{name}:<name>", index = "{name}:index")]
struct Repeated {
    #[hash_tag]
    name: String,
}

#[derive(StableId)]
#[keyschema(format = "<a>0<b>")]
struct Joined {
    a: u16,
    b: u16,
}

fn main() {}
