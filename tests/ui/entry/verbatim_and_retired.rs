#[derive(keyschema::KeySchema)]
#[keys(
    #[verbatim]
    no_reason(text: &str) = "a:{id}:<text>",
    #[verbatim = "it may be empty"]
    no_text(page: u32) = "b:{id}:<page>",
    #[retired = "c:{id}"]
    still_in_use = "c:{id}",
    #[was = "d:<id>"]
    #[retired = "d:<id>"]
    moved_and_abandoned = "d:{id}",
    #[retired = "old:{id}"]
    group = [still_in_use],
)]
struct Lot {
    #[hash_tag]
    id: u64,
}

fn main() {}
