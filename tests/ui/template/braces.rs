use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    empty = "a:{}:b",
    unclosed = "b:{<id>:b",
    nested = "c:{{id}}",
    stray = "d:}:{id}",
)]
struct Braces {
    #[hash_tag]
    id: u64,
}

fn main() {}
