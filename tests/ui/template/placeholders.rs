use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    touching(x: u8, y: u8) = "a:{id}:<x><y>",
    twice(x: u8) = "b:{id}:<x>:<x>",
    slip = "c:{<idd>}",
    unknown = "d:{id}:<page>",
    unused(page: u8) = "e:{id}",
    unclosed(page: u8) = "f:{id}:<page",
    stray = "g:{id}:>",
    empty = "",
)]
struct Placeholders {
    #[hash_tag]
    id: u64,
}

fn main() {}
