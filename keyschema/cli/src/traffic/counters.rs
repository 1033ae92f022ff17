//! What a server counts by itself.

use std::collections::HashMap;

use redis::{Connection, ErrorKind, InfoDict, RedisResult};

pub const ERRORS: [&str; 3] = ["CROSSSLOT", "MOVED", "ASK"];

pub struct Counters {
    pub requests: u64,
    pub cpu_seconds: f64,
    /// In the order of `ERRORS`.
    pub errors: [u64; 3],
    /// From Redis 8.2 and Valkey 8.0.
    pub slots: HashMap<u16, SlotCounters>,
}

#[derive(Clone, Copy, Default)]
pub struct SlotCounters {
    pub keys: u64,
    /// These two are there only with `cluster-slot-stats-enabled`.
    pub cpu_microseconds: Option<u64>,
    pub network_bytes: Option<u64>,
}

impl Counters {
    /// Asks for the slots outside the span that is counted, since that is a request, and may fail.
    pub fn before(connection: &mut Connection) -> RedisResult<Self> {
        let slots = slots(connection)?;
        Ok(Self {
            slots,
            ..info(connection)?
        })
    }

    pub fn growth(self, connection: &mut Connection, own_requests: u64) -> RedisResult<Self> {
        let now = info(connection)?;
        if now.requests < self.requests {
            return Err((ErrorKind::Client, "its statistics were reset meanwhile").into());
        }
        let since = |now: Option<u64>, before: Option<u64>| {
            now.map(|now| now.saturating_sub(before.unwrap_or(0)))
        };
        let slots = slots(connection)?.into_iter().map(|(slot, now)| {
            let before = self.slots.get(&slot).copied().unwrap_or_default();
            let cpu_microseconds = since(now.cpu_microseconds, before.cpu_microseconds);
            (
                slot,
                SlotCounters {
                    keys: now.keys,
                    cpu_microseconds,
                    network_bytes: since(now.network_bytes, before.network_bytes),
                },
            )
        });
        Ok(Self {
            requests: (now.requests - self.requests).saturating_sub(own_requests),
            cpu_seconds: now.cpu_seconds - self.cpu_seconds,
            errors: std::array::from_fn(|index| {
                now.errors[index].saturating_sub(self.errors[index])
            }),
            slots: slots.collect(),
        })
    }
}

fn info(connection: &mut Connection) -> RedisResult<Counters> {
    let info: InfoDict = redis::cmd("INFO").query(connection)?;
    let errors = ERRORS.map(|error| {
        let line: String = info.get(&format!("errorstat_{error}")).unwrap_or_default();
        line.split(',')
            .find_map(|field| field.strip_prefix("count=")?.parse().ok())
            .unwrap_or(0)
    });
    let cpu = |name| info.get::<f64>(name).unwrap_or(0.0);
    let requests = info
        .get("total_commands_processed")
        .ok_or((ErrorKind::Client, "its INFO has no count of commands"))?;
    Ok(Counters {
        requests,
        cpu_seconds: cpu("used_cpu_sys") + cpu("used_cpu_user"),
        errors,
        slots: HashMap::new(),
    })
}

fn slots(connection: &mut Connection) -> RedisResult<HashMap<u16, SlotCounters>> {
    let reply = redis::cmd("CLUSTER")
        .arg(("SLOT-STATS", "SLOTSRANGE", 0, 16_383))
        .query::<Vec<redis::Value>>(connection);
    let slots = match reply {
        // An older server, or one outside a cluster.
        Err(error) if error.code() == Some("ERR") => Vec::new(),
        reply => reply?,
    };
    let of_slot = |slot| {
        let (slot, stats): (u16, HashMap<String, u64>) = redis::from_redis_value(slot)?;
        let get = |name: &str| stats.get(name).copied();
        let network_bytes = get("network-bytes-in")
            .zip(get("network-bytes-out"))
            .map(|(received, sent)| received + sent);
        Ok((
            slot,
            SlotCounters {
                keys: get("key-count").unwrap_or(0),
                cpu_microseconds: get("cpu-usec"),
                network_bytes,
            },
        ))
    };
    slots.into_iter().map(of_slot).collect()
}
