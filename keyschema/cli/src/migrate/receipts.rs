//! Gives an expiry to receipts whose mover died just after its release.

use keyschema::migration::{KEEP_SECONDS, SideKey, read_entry};
use keyschema::slot;
use redis::{Cmd, FromRedisValue, RedisResult};

use super::router::Router;

pub fn expire_settled(receipts: &[&[u8]], router: &mut Router<'_>) -> RedisResult<()> {
    let ttls: Vec<i64> = ask(
        router,
        receipts
            .iter()
            .map(|&receipt| (slot(receipt), Cmd::pttl(receipt))),
    )?;
    let lasting: Vec<&[u8]> = receipts
        .iter()
        .zip(ttls)
        .filter(|(_, ttl)| *ttl == -1)
        .map(|(receipt, _)| *receipt)
        .collect();

    let entries: Vec<Option<String>> = ask(
        router,
        lasting
            .iter()
            .map(|&receipt| (slot(receipt), Cmd::get(receipt))),
    )?;
    let moves: Vec<_> = lasting
        .iter()
        .zip(&entries)
        .filter_map(|(receipt, entry)| Some((*receipt, read_entry(entry.as_deref()?)?)))
        .collect();
    let journal = |old: &str| (slot(old), Cmd::get(SideKey::Journal.name(slot(old), old)));
    let journals: Vec<Option<String>> =
        ask(router, moves.iter().map(|(_, (_, old))| journal(old)))?;

    // While the journal has the token, a mover can still get it.
    let is_settled = |token: &str, journal: &Option<String>| {
        journal
            .as_deref()
            .and_then(read_entry)
            .is_none_or(|(held, _)| held != token)
    };
    let settled = moves
        .iter()
        .zip(&journals)
        .filter(|((_, (token, _)), journal)| is_settled(token, journal));
    ask::<()>(
        router,
        settled.map(|((receipt, _), _)| (slot(receipt), Cmd::expire(receipt, KEEP_SECONDS as i64))),
    )
    .map(drop)
}

fn ask<T: FromRedisValue>(
    router: &mut Router<'_>,
    requests: impl Iterator<Item = (u16, Cmd)>,
) -> RedisResult<Vec<T>> {
    let replies = router.run(&requests.collect::<Vec<_>>());
    replies
        .into_iter()
        .map(|(reply, _)| Ok(T::from_redis_value(reply?)?))
        .collect()
}
