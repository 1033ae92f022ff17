use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(count = "u:{id}:count", task(n: u8) = "u:{id}:task:<n>")]
#[scripts(
    no_files() { keys = [count], file = [] },
    suffix() { keys = [count], lua = "return redis.call('GET', KEYS[1] .. ':at')" },
    #[derives_keys = "it is not from KEYS"]
    other_start() { keys = [count], lua = "return redis.call('GET', 'at:' .. KEYS[1])" },
    no_ttl() { keys = [count], args = [ttl(count)], lua = "return 1" },
    name_as_key() { keys = [count], args = [name(task(1))], lua = "return redis.call('GET', ARGV[1])" },
    option_not_last(a: Option<u8>, b: u8) { keys = [count], lua = "return 1" },
    each_not_last(all: &[u8]) { keys = [..task(all), count], lua = "return 1" },
    each_of_one(n: u8) { keys = [..task(n)], lua = "return 1" },
    backtick() { keys = [count], lua = "return `a`" },
)]
struct User {
    #[hash_tag]
    id: u64,
}

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(a = "a")]
#[scripts(#[derives_keys = "a suffix"] suffix() { keys = [a], lua = "return 1" })]
struct Loose;

fn main() {}
