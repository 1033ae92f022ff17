//! Finds and deletes one entity's keys.
//!
//! A value moves from its earlier name through a stash to its current one, so `erase` goes in that
//! order too. Before the current names, it deletes the record that lets a mover install a value there.

use redis::{Cmd, ErrorKind, RedisResult};

use super::earlier::{self, Claim, EarlierName, Place};
use super::listing::{self, Names};
use super::scope::Scope;
use crate::client::connection::{AsyncConnection, convert, exec, query};
use crate::error::Error;
use crate::key::Key;
use crate::migration::SideKey;
use crate::slot::slot;

/// No UNLINK holds up a server for long.
const BATCH_KEYS: usize = 500;

pub(super) async fn scan(
    scope: Result<Scope, Error>,
    connection: &mut impl AsyncConnection,
) -> RedisResult<Vec<Key>> {
    let scope = scope?;
    let names = listing::in_slot_of(&scope.sample_name(), connection).await?;
    Ok(current_keys(&scope, &names))
}

pub(super) async fn erase(
    scope: Result<Scope, Error>,
    connection: &mut impl AsyncConnection,
) -> RedisResult<u64> {
    let scope = scope?;
    let earlier_names = EarlierName::all(&scope);

    let mut deleted = 0;
    let mut unsure = 0;
    for name in candidates(&earlier_names, connection).await? {
        match earlier::claim(&earlier_names, &name) {
            Some((Claim::Ours, entry)) => {
                let redis_type = entry.redis_type.and_then(|declared| declared.type_reply());
                deleted += erase_earlier(&name, redis_type, connection).await?;
            }
            Some((Claim::Unsure, _)) => unsure += usize::from(is_stored(&name, connection).await?),
            Some((Claim::Others, _)) | None => {}
        }
    }
    deleted += erase_current(&scope, connection).await?;

    if unsure > 0 {
        let message =
            "some keys with earlier names could as well be another entity's, and were left";
        let detail = format!("there are {unsure}; `keyschema migrate` lists them");
        return Err((ErrorKind::Client, message, detail).into());
    }
    Ok(deleted)
}

/// Names that may be the entity's earlier ones. Of some, only the stash may be there.
async fn candidates(
    earlier_names: &[EarlierName<'_>],
    connection: &mut impl AsyncConnection,
) -> RedisResult<Names> {
    let mut names = Names::new();

    for earlier in earlier_names {
        let stored = match earlier.place() {
            Place::Exactly(name) => Names::from([name]),
            Place::InSlot(sample) => listing::in_slot_of(&sample, connection).await?,
            Place::Anywhere => listing::anywhere(&earlier.fixed_text(), connection).await?,
        };

        for name in stored {
            match SideKey::read(name.as_bytes()) {
                Some((SideKey::Journal | SideKey::Stash, old)) => names.insert(old.to_owned()),
                Some(_) => continue,
                None => names.insert(name),
            };
        }
    }
    Ok(names)
}

async fn erase_earlier(
    name: &str,
    redis_type: Option<&str>,
    connection: &mut impl AsyncConnection,
) -> RedisResult<u64> {
    // As for `adopt`, a key of another type is not ours.
    let mut is_ours = true;
    if let Some(declared) = redis_type {
        let found: String = convert(query(&Cmd::key_type(name), connection).await?)?;
        is_ours = found == declared;
    }

    let side_key = |kind: SideKey| kind.name(slot(name), name);
    let mut deletion = redis::pipe();
    deletion.atomic();
    deletion
        .cmd("UNLINK")
        .arg(side_key(SideKey::Stash))
        .arg(is_ours.then_some(name));
    deletion.cmd("UNLINK").arg(side_key(SideKey::Journal));

    let (values, _): (u64, u64) = convert(exec(&deletion, connection).await?)?;
    Ok(values)
}

async fn is_stored(name: &str, connection: &mut impl AsyncConnection) -> RedisResult<bool> {
    let stash = SideKey::Stash.name(slot(name), name);
    let count: u64 = convert(query(&Cmd::exists((name, stash)), connection).await?)?;
    Ok(count > 0)
}

async fn erase_current(scope: &Scope, connection: &mut impl AsyncConnection) -> RedisResult<u64> {
    let sample = scope.sample_name();
    let mut names = listing::in_slot_of(&sample, connection).await?;

    let (stashes, records) = side_keys(scope, &names);
    let mut deleted = unlink(&stashes, connection).await?;

    // A mover may have installed a value since the listing. From now on none can.
    if unlink(&records, connection).await? > 0 {
        names = listing::in_slot_of(&sample, connection).await?;
    }

    let keys = Vec::from_iter(current_keys(scope, &names).into_iter().map(String::from));
    deleted += unlink(&keys, connection).await?;
    Ok(deleted)
}

fn current_keys(scope: &Scope, names: &Names) -> Vec<Key> {
    names
        .iter()
        .filter_map(|name| scope.current_key(name))
        .collect()
}

/// Those that are about its current names: the stashes of a roll-back, and all others.
fn side_keys(scope: &Scope, names: &Names) -> (Vec<String>, Vec<String>) {
    let mut stashes = Vec::new();
    let mut records = Vec::new();

    for name in names {
        let (kind, subject) = match SideKey::read(name.as_bytes()) {
            Some((SideKey::Verdict, journal)) => {
                let (_token, new_name) = journal.split_once(' ').unwrap_or_default();
                (SideKey::Verdict, new_name)
            }
            Some(side_key) => side_key,
            None => continue,
        };

        match kind {
            _ if scope.current_key(subject).is_none() => {}
            SideKey::Stash => stashes.push(name.clone()),
            _ => records.push(name.clone()),
        }
    }
    (stashes, records)
}

/// The keys share a slot.
async fn unlink(keys: &[String], connection: &mut impl AsyncConnection) -> RedisResult<u64> {
    let mut deleted = 0;
    for batch in keys.chunks(BATCH_KEYS) {
        deleted += convert::<u64>(query(&Cmd::unlink(batch), connection).await?)?;
    }
    Ok(deleted)
}
