use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    #[was("user:{id}:cart", unprefixed)]
    cart = "user:{id}:cart",
    #[was("user:{id}:note:<title>", unescaped)]
    note(title: String) = "user:{id}:note:<title>",
    #[was("user:<id>:feed", unescape)]
    feed = "user:{id}:feed",
    #[was(unprefixed)]
    wishes = "user:{id}:wishes",
)]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {}
