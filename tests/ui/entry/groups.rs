use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    cart = "{id}:cart",
    feed(page: u8) = "{id}:feed:<page>",
    slip = [crat],
    no_argument = [feed],
    unknown_argument(page: u8) = [feed(pgae)],
    unused(page: u8) = [cart],
    empty = [],
    nested = [unused(1)],
    #[ttl = "1s"]
    expiring = [cart],
    wrong_type(page: &str) = [feed(page)],
)]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {}
