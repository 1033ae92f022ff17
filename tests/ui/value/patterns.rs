use keyschema::{KeyPart, StableId};

#[derive(StableId)]
#[keyschema(pattern = "org_[0-9a-z]*")]
struct Star(String);

#[derive(StableId)]
#[keyschema(pattern = "[a-z]+@x.test")]
struct AnyCharacter(String);

#[derive(StableId)]
#[keyschema(pattern = "id_[ -~]+")]
struct Brace(String);

#[derive(StableId)]
#[keyschema(pattern = "[a-z]{0,8}")]
struct Empty(String);

#[derive(StableId)]
#[keyschema(pattern = "(org|app)_[a-z]+")]
struct Group(String);

#[derive(StableId)]
#[keyschema(pattern = "org_[a-z")]
struct Unclosed(String);

#[derive(StableId)]
#[keyschema(pattern = "[0-9]{6}")]
struct Integer(u32);

#[derive(StableId)]
#[keyschema(pattern = "[0-9.]+")]
struct NotText(std::net::Ipv4Addr);

#[derive(KeyPart)]
#[keyschema(format = "<0>:<1>", pattern = "[a-z:]+")]
struct Composite(String, String);

fn main() {}
