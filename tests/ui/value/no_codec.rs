struct Profile;

#[derive(keyschema::KeySchema)]
#[keys(
    profile: string<Profile> = "user:{id}:profile",
    visits: list<std::time::Duration> = "user:{id}:visits",
)]
struct User {
    #[hash_tag]
    id: u64,
}

fn main() {}
