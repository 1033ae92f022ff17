use keyschema::{KeySchema, StableId};

#[derive(StableId)]
struct UserId(u64);

#[derive(KeySchema)]
#[keys(cart = "user:{id}:cart")]
struct User {
    #[hash_tag]
    id: UserId,
}

fn main() {
    User::keys(7_u64);
}
