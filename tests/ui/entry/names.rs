use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    cart = "{id}:a",
    cart = "{id}:b",
    top_10 = "{id}:c",
    top10 = "{id}:d",
    feed(page: u8) = "{id}:e:<page>",
    feed_pattern = "{id}:f",
    parse = "{id}:g",
    shadow(id: u8) = "{id}:h",
)]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {
    User::keys(1).cart();
    User::parse_key("");
}
