use keyschema::{KeyPart, StableId};

#[derive(StableId)]
struct NoFormat {
    tenant: u8,
    user: u8,
}

#[derive(StableId)]
#[keyschema(format = "<tenant>")]
struct Incomplete {
    tenant: u8,
    user: u8,
}

#[derive(StableId)]
#[keyschema(format = "{<tenant>}")]
struct Braced {
    tenant: u8,
}

#[derive(KeyPart)]
enum Words {
    WithData(u8),
    Same,
    #[keyschema(rename = "same")]
    Other,
    #[keyschema(rename = "{x}")]
    Braced,
}

#[derive(KeyPart)]
struct Unit;

fn main() {}
