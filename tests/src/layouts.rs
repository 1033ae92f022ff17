//! A shop's keys, and the layouts of real projects.

#![allow(missing_docs)]

use std::net::Ipv4Addr;

use chrono::NaiveDate;
use keyschema::{KeyPart, KeySchema, StableId};
use uuid::Uuid;

/// A shopper.
#[derive(KeySchema)]
#[keys(
    /// Name and preferences.
    profile: string = "user:{id}:profile",
    #[ttl = "30d"]
    #[was = "user:<id>:cart"]
    cart: string = "user:{id}:cart",
    unread = "user:{id}:unread",
    feed(page: u32): list = "user:{id}:feed:<page>",
    /// What the home page reads in one MGET.
    home = [profile, cart, unread],
    front(page: u32) = [profile, feed(page)],
)]
pub struct User {
    #[hash_tag]
    pub id: u64,
}

/// Something for sale.
#[derive(KeySchema)]
#[keys(
    #[was = "product:<sku>:price"]
    price: string = "product:{sku:<sku>}:price",
    stock: string = "product:{sku:<sku>}:stock",
    promo: string = "promo:{sku:<sku>}:state",
    page = [price, stock, promo],
)]
pub struct Product {
    #[hash_tag]
    pub sku: String,
}

/// A queue of asynq, a Go task queue.
#[derive(KeySchema)]
#[keys(
    pending: list = "asynq:{queue}:pending",
    active: list = "asynq:{queue}:active",
    lease: zset = "asynq:{queue}:lease",
    scheduled: zset = "asynq:{queue}:scheduled",
    retry: zset = "asynq:{queue}:retry",
    paused: string = "asynq:{queue}:paused",
    task(id: &str): hash = "asynq:{queue}:t:<id>",
    processed: string = "asynq:{queue}:processed",
    processed_on(date: NaiveDate): string = "asynq:{queue}:processed:<date>",
    unique(kind: &str, md5: [u8; 16]): string = "asynq:{queue}:unique:<kind>:<md5>",
    group(name: &str): zset = "asynq:{queue}:g:<name>",
    aggregation(name: &str, set: Uuid): zset = "asynq:{queue}:g:<name>:<set>",
)]
pub struct Asynq {
    #[hash_tag]
    pub queue: String,
}

#[derive(StableId, Clone, Debug, PartialEq)]
#[keyschema(format = "<host>:<pid>:<server>")]
pub struct AsynqServerId {
    pub host: String,
    pub pid: u32,
    pub server: Uuid,
}

/// A running asynq process.
#[derive(KeySchema)]
#[keys(
    info: string = "asynq:servers:{id}",
    workers: hash = "asynq:workers:{id}",
    all = [info, workers],
)]
pub struct AsynqServer {
    #[hash_tag]
    pub id: AsynqServerId,
}

/// What all of asynq shares.
#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(
    queues: set = "asynq:queues",
    servers: zset = "asynq:servers",
    cancel: channel = "asynq:cancel",
)]
pub struct AsynqGlobal;

#[derive(KeyPart, Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Completed,
    Failed,
}

/// A queue of BullMQ, a Node.js job queue.
#[derive(KeySchema)]
#[keys(
    wait: list = "bull:{queue}:wait",
    active: list = "bull:{queue}:active",
    delayed: zset = "bull:{queue}:delayed",
    completed: zset = "bull:{queue}:completed",
    failed: zset = "bull:{queue}:failed",
    meta: hash = "bull:{queue}:meta",
    events: stream = "bull:{queue}:events",
    id: string = "bull:{queue}:id",
    deduplication(id: &str): string = "bull:{queue}:de:<id>",
    metrics(outcome: Outcome): hash = "bull:{queue}:metrics:<outcome>",
    job(job: &str): hash = "bull:{queue}:<job>",
    job_lock(job: &str): string = "bull:{queue}:<job>:lock",
    job_logs(job: &str): list = "bull:{queue}:<job>:logs",
    job_failed(job: &str): hash = "bull:{queue}:<job>:failed",
)]
pub struct Bull {
    #[hash_tag]
    pub queue: String,
}

#[derive(StableId, Clone, Debug, PartialEq)]
#[keyschema(format = "<route>.<client>")]
pub struct RouteClient {
    pub route: String,
    pub client: Ipv4Addr,
}

/// Spring Cloud Gateway's rate limiter.
#[derive(KeySchema)]
#[keys(
    tokens: string = "request_rate_limiter.{id}.tokens",
    timestamp: string = "request_rate_limiter.{id}.timestamp",
    bucket = [tokens, timestamp],
)]
pub struct SpringLimiter {
    #[hash_tag]
    pub id: RouteClient,
}

/// A Redisson lock, which is its bare name.
#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(lock: hash = "<name>")]
pub struct RedissonLock {
    pub name: String,
}

/// Those who wait for a Redisson lock.
#[derive(KeySchema)]
#[keys(queue: list = "redisson_lock_queue:{name}")]
pub struct RedissonWaiters {
    #[hash_tag]
    pub name: String,
}
