use keyschema::KeySchema;

#[derive(KeySchema)]
#[keyschema(prefx = none, crate = keyschema, crate = keyschema)]
#[keys(
    a: hsah = "{id}:a",
    #[ttl = "30 days"]
    b = "{id}:b",
    #[ttl = "0s"]
    c = "{id}:c",
    #[tll = "1s"]
    d = "{id}:d"
    e(page) = "{id}:e:<page>",
    f = 5,
    #[ttl = 60]
    g = "{id}:g",
)]
struct User {
    #[hash_tag]
    id: u64,
    #[keys(h = "{id}:h")]
    name: String,
}

fn none() -> &'static keyschema::Prefix {
    unimplemented!()
}

#[derive(KeySchema)]
enum NotAStruct {}

fn main() {}
