//! Splits an aggregate that has outgrown one slot, by putting the shard in the tag.

use keyschema::{KeySchema, StableId, by_slot};

/// Before: the shard is outside the braces, so every shard is on the user's node.
#[derive(KeySchema)]
#[keys(feed(shard: u8): list = "user:{id}:feed:<shard>")]
struct User {
    #[hash_tag]
    id: u64,
}

#[derive(StableId)]
#[keyschema(format = "<user>:<shard>")]
struct ShardId {
    user: u64,
    shard: u8,
}

/// After: each shard is an entity. Its own keys can still change together; two shards cannot.
#[derive(KeySchema)]
#[keys(
    posts: list = "feed:{id}:posts",
    unread: string = "feed:{id}:unread",
    all = [posts, unread],
)]
struct FeedShard {
    #[hash_tag]
    id: ShardId,
}

fn main() {
    let user = 10086;
    let before = (0..4).map(|shard| User::keys(user).feed(shard));
    let after = (0..4).flat_map(|shard| FeedShard::keys(ShardId { user, shard }).all());

    for (name, batches) in [("before", by_slot(before)), ("after", by_slot(after))] {
        println!("{name}");
        for batch in batches {
            println!("  slot {:>5}: {}", batch.slot(), batch.join(" "));
        }
    }
}
