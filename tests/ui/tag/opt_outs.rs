use keyschema::KeySchema;

#[derive(KeySchema)]
#[keyschema(constant_tag)]
#[keys(a = "{flags}:a", b(n: u8) = "{flags:<n>}:b", c = "flags:c")]
struct Flags;

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(a = "a", b(n: u8) = "b:{n}", both = [a, b(1)])]
struct Loose;

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(a = "a:<id>")]
struct Torn {
    #[hash_tag]
    id: u8,
}

fn main() {}
