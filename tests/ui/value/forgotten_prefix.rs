#[derive(keyschema::KeySchema)]
#[keyschema(prefix)]
#[keys(cart = "user:{id}:cart")]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {
    User { id: 42 }.cart_key();
}
