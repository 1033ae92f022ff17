use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    #[was = "user:<id>:feed"]
    feed(page: u32) = "user:{id}:feed:<page>",
    #[was = "cart"]
    cart = "user:{id}:cart",
    #[was = "user:{id}:cart"]
    wishes = "user:{id}:wishes",
)]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {}
