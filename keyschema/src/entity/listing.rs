//! Lists stored keys through the user's own connection: all of them, or it fails.

use std::collections::BTreeSet;

use redis::{Cmd, ErrorKind, FromRedisValue, RedisError, RedisResult};

use crate::client::connection::{AsyncConnection, convert, exec, query_all};
use crate::client::owners::{Owners, Primary};
use crate::glob::push_escaped;
use crate::hash_tag::hash_tag;
use crate::migration::SideKey;
use crate::slot::slot;

/// How many keys a server looks at for one reply to SCAN.
const SCAN_COUNT: usize = 1_000;

/// A key that is not UTF-8 is no key of ours, and is left out.
pub(super) type Names = BTreeSet<String>;

/// At least the keys that have the hash tag of `sample`, and their side keys.
pub(super) async fn in_slot_of(
    sample: &str,
    connection: &mut impl AsyncConnection,
) -> RedisResult<Names> {
    // A cluster keeps its keys by slot, so this does not look at any other.
    let mut listing = redis::pipe();
    listing.atomic();
    listing
        .cmd("CLUSTER")
        .arg(("GETKEYSINSLOT", slot(sample), i32::MAX));
    listing.add_command(fence(sample));

    match exec(&listing, connection).await {
        Ok(reply) => Ok(texts(convert::<(_, u64)>(reply)?.0).collect()),
        Err(error) if Owners::ask(connection).await?.is_cluster() => Err(error),
        Err(_) => {
            let tag = String::from_utf8_lossy(hash_tag(sample).unwrap_or_default());
            on_single_server(&format!("{{{tag}}}"), sample, connection).await
        }
    }
}

/// The keys that hold `text`, on all primaries.
pub(super) async fn anywhere(
    text: &str,
    connection: &mut impl AsyncConnection,
) -> RedisResult<Names> {
    let owners = Owners::ask(connection).await?;
    if !owners.is_cluster() {
        return on_single_server(text, &SideKey::Journal.name(0, ""), connection).await;
    }

    let mut names = Names::new();
    for primary in &owners.primaries {
        let mut cursor = 0;
        loop {
            let keys;
            (cursor, keys) = ask(primary, scan(cursor, text), connection).await?;
            names.extend(texts(keys));
            if cursor == 0 {
                break;
            }
        }
    }

    // A key that went from one primary to another may have been missed on both.
    for primary in &owners.primaries {
        let mut nodes = redis::cmd("CLUSTER");
        nodes.arg("NODES");
        let nodes: String = ask(primary, nodes, connection).await?;
        if nodes.contains("->-") || nodes.contains("-<-") {
            return Err(slots_are_moving());
        }
    }
    if Owners::ask(connection).await? != owners {
        return Err(slots_are_moving());
    }
    Ok(names)
}

/// If the server is a node of a cluster after all, the fence is redirected, and this fails.
async fn on_single_server(
    text: &str,
    sample: &str,
    connection: &mut impl AsyncConnection,
) -> RedisResult<Names> {
    let mut names = Names::new();
    let mut cursor = 0;

    loop {
        let mut page = redis::pipe();
        page.add_command(fence(sample))
            .add_command(scan(cursor, text));

        let (_, (next, keys)): (u64, _) = convert(query_all(&page, connection).await?)?;
        names.extend(texts(keys));
        cursor = next;
        if cursor == 0 {
            return Ok(names);
        }
    }
}

/// The client knows no way to name a node, so the command goes behind one that it routes by slot.
async fn ask<T: FromRedisValue>(
    primary: &Primary,
    command: Cmd,
    connection: &mut impl AsyncConnection,
) -> RedisResult<T> {
    let mut pipeline = redis::pipe();
    pipeline
        .cmd("CLUSTER")
        .arg(("COUNTKEYSINSLOT", primary.first_slot));

    // If the client's map is stale, the redirect corrects it.
    pipeline.add_command(Cmd::exists(SideKey::Journal.name(primary.first_slot, "")));
    pipeline.add_command(command);

    let (_, _, reply): (u64, u64, T) = convert(query_all(&pipeline, connection).await?)?;
    Ok(reply)
}

/// Runs only on a node that has the whole slot. While the slot moves, the source sends a command for
/// missing keys on to the target, and that refuses one for several.
fn fence(sample: &str) -> Cmd {
    let mut command = redis::cmd("EXISTS");
    command
        .arg(format!("{sample}\0absent"))
        .arg(format!("{sample}\0missing"));
    command
}

fn scan(cursor: u64, text: &str) -> Cmd {
    let mut pattern = String::from("*");
    push_escaped(&mut pattern, text);
    pattern.push('*');

    let mut command = redis::cmd("SCAN");
    command.arg((cursor, "MATCH", pattern, "COUNT", SCAN_COUNT));
    command
}

fn texts(keys: Vec<Vec<u8>>) -> impl Iterator<Item = String> {
    keys.into_iter()
        .filter_map(|key| String::from_utf8(key).ok())
}

fn slots_are_moving() -> RedisError {
    let message =
        "slots are being moved, so keys with earlier names could be missed; try again later";
    (ErrorKind::Client, message).into()
}
