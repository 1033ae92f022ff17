use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    near(latitude: f64) = "{id}:near:<latitude>",
    maybe = "{id}:maybe:<nickname>",
    generic = "{id}:generic:<payload>",
)]
struct User<T> {
    #[hash_tag]
    id: u64,
    nickname: Option<String>,
    payload: T,
}

fn main() {}
