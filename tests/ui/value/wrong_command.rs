#[derive(keyschema::KeySchema)]
#[keys(
    name: string<String> = "user:{id}:name",
    feed: list<u64> = "user:{id}:feed",
)]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {
    let user = User::keys(42);

    let _ = user.name().incr(1);
    let _ = user.name().lpush(7);
    let _ = user.name().len();
    let _ = user.name().set(7);
    let _ = user.feed().lpush("seven");
    let _ = user.name().get().keep_ttl();
}
