#[derive(keyschema::KeySchema)]
#[keys(
    cart: hash<u32> = "user:{id}:cart",
    name: string<String, u32> = "user:{id}:name",
    scores: zset<String, f64> = "user:{id}:scores",
    events: stream<String> = "user:{id}:events",
    document: json<String> = "user:{id}:document",
    nickname: string<&str> = "user:{id}:nickname",
)]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {}
