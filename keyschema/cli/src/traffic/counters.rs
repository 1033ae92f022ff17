//! What a server counts by itself.

use std::collections::HashMap;

use keyschema::SLOT_COUNT;
use redis::{Connection, ErrorKind, InfoDict, RedisResult, Value};

use super::errors::Errors;

pub struct Counters {
    pub requests: u64,
    pub cpu_seconds: f64,
    pub errors: Errors,
    /// Empty before Redis 8.2 and Valkey 8.0.
    pub slots: HashMap<u16, SlotCounters>,
}

#[derive(Clone, Copy, Default)]
pub struct SlotCounters {
    pub keys: u64,
    /// Only with `cluster-slot-stats-enabled`.
    pub cpu_microseconds: Option<u64>,
    /// Only with `cluster-slot-stats-enabled`.
    pub network_bytes: Option<u64>,
}

impl Counters {
    /// The counters at the start of a watch.
    pub fn read(connection: &mut Connection) -> RedisResult<Self> {
        // The slots are read before INFO here, and after it at the end, so that neither of those
        // requests is counted.
        let slots = read_slots(connection)?;
        let counters = read_info(connection)?;
        Ok(Self { slots, ..counters })
    }

    /// How much the counters have grown since `self`, without the tool's own requests.
    pub fn growth(self, connection: &mut Connection, own_requests: u64) -> RedisResult<Self> {
        let now = read_info(connection)?;
        let Some(requests) = now.requests.checked_sub(self.requests) else {
            return Err((ErrorKind::Client, "its statistics were reset meanwhile").into());
        };

        let mut slots = read_slots(connection)?;
        for (slot, counters) in &mut slots {
            let before = self.slots.get(slot).copied().unwrap_or_default();
            *counters = counters.since(before);
        }

        Ok(Self {
            requests: requests.saturating_sub(own_requests),
            cpu_seconds: now.cpu_seconds - self.cpu_seconds,
            errors: now.errors.since(&self.errors),
            slots,
        })
    }
}

impl SlotCounters {
    /// CPU time where the server counts that, and else keys.
    pub fn load(&self) -> u64 {
        self.cpu_microseconds.unwrap_or(self.keys)
    }

    fn from_stats(stats: &HashMap<String, u64>) -> Self {
        let stat = |name: &str| stats.get(name).copied();
        let network_bytes = match (stat("network-bytes-in"), stat("network-bytes-out")) {
            (Some(received), Some(sent)) => Some(received + sent),
            _ => None,
        };

        Self {
            keys: stat("key-count").unwrap_or(0),
            cpu_microseconds: stat("cpu-usec"),
            network_bytes,
        }
    }

    /// The growth of CPU time and traffic, with the present number of keys.
    fn since(self, before: Self) -> Self {
        let growth =
            |now: Option<u64>, before: Option<u64>| Some(now?.saturating_sub(before.unwrap_or(0)));

        Self {
            keys: self.keys,
            cpu_microseconds: growth(self.cpu_microseconds, before.cpu_microseconds),
            network_bytes: growth(self.network_bytes, before.network_bytes),
        }
    }
}

/// All but the slots.
fn read_info(connection: &mut Connection) -> RedisResult<Counters> {
    let info: InfoDict = redis::cmd("INFO").arg("all").query(connection)?;
    let Some(requests) = info.get("total_commands_processed") else {
        return Err((ErrorKind::Client, "its INFO has no count of commands").into());
    };
    let seconds = |name| info.get::<f64>(name).unwrap_or(0.0);

    Ok(Counters {
        requests,
        cpu_seconds: seconds("used_cpu_sys") + seconds("used_cpu_user"),
        errors: Errors::read(&info),
        slots: HashMap::new(),
    })
}

fn read_slots(connection: &mut Connection) -> RedisResult<HashMap<u16, SlotCounters>> {
    let reply = redis::cmd("CLUSTER")
        .arg(("SLOT-STATS", "SLOTSRANGE", 0, SLOT_COUNT - 1))
        .query(connection);
    let items: Vec<Value> = match reply {
        // An older server, one outside a cluster, or a user who may not ask.
        Err(error) if matches!(error.code(), Some("ERR" | "NOPERM")) => Vec::new(),
        reply => reply?,
    };

    let mut slots = HashMap::new();
    for item in items {
        let (slot, stats) = redis::from_redis_value(item)?;
        slots.insert(slot, SlotCounters::from_stats(&stats));
    }
    Ok(slots)
}
