use keyschema::{Entity as _, KeySchema, Reader};

#[derive(KeySchema)]
#[keys(visits: string<u64> = "<tenant>:user:{id}:visits")]
struct User {
    #[hash_tag]
    id: u64,
    tenant: u16,
}

fn misuse(connection: &mut redis::Connection) {
    let _ = Reader::new().read(connection, [User::keys(1).visits(7).incr(1)]);
    let _ = User::keys(1).erase(connection);
}

fn main() {}
