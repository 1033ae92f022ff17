use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    cart = "user:<id>:cart",
    #[ttl = "soon"]
    profile = "user:{id}:profile",
    seen(when: std::time::Duration) = "user:{id}:seen:<when>",
)]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {}
