use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(left = "{rate}:<u>", seen = "{all}:user:<u>")]
struct Limiter {
    #[hash_tag]
    u: u64,
}

#[derive(KeySchema)]
#[keys(cart = "user:{idd}:cart")]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {}
