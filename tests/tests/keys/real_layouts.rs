//! The keys of other projects, byte for byte.

use chrono::NaiveDate;
use keyschema::{Error, ErrorKind, SameSlot};
use keyschema_tests::layouts::*;
use uuid::Uuid;

const UUID: Uuid = uuid::uuid!("67e55044-10b1-426f-9247-bb680e5fe0c8");

#[test]
fn asynq() -> Result<(), Error> {
    let queue = Asynq::keys("default")?;
    let md5 = 0xd41d_8cd9_8f00_b204_e980_0998_ecf8_427e_u128.to_be_bytes();
    let date = NaiveDate::from_ymd_opt(2027, 1, 31).unwrap();
    let unique = queue.unique("email:deliver", md5)?;

    let keys = [
        (queue.pending(), "pending"),
        (queue.active(), "active"),
        (queue.lease(), "lease"),
        (queue.scheduled(), "scheduled"),
        (queue.retry(), "retry"),
        (queue.paused(), "paused"),
        (queue.task("a1")?, "t:a1"),
        (queue.processed(), "processed"),
        (queue.processed_on(date), "processed:2027-01-31"),
        (
            unique.clone(),
            "unique:email:deliver:d41d8cd98f00b204e9800998ecf8427e",
        ),
        (queue.group("a:b")?, "g:a:b"),
        (
            queue.aggregation("a:b", UUID)?,
            "g:a:b:67e55044-10b1-426f-9247-bb680e5fe0c8",
        ),
    ];
    for (key, rest) in keys {
        assert_eq!(key, format!("asynq:{{default}}:{rest}"));
    }

    assert_eq!(
        Asynq::parse_key(&unique),
        Some(ParsedAsynqKey::Unique {
            queue: "default".into(),
            kind: "email:deliver".into(),
            md5
        })
    );

    // A group of this name would have the key of an aggregation.
    let error = queue.group(format!("a:{UUID}")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Collision);

    let id = AsynqServerId {
        host: "fe80::1".into(),
        pid: 812,
        server: UUID,
    };
    let info = format!("asynq:servers:{{fe80::1:812:{UUID}}}");
    let workers = format!("asynq:workers:{{fe80::1:812:{UUID}}}");
    assert_eq!(AsynqServer::keys(&id)?.all()[..], [info, workers.clone()]);
    assert_eq!(
        AsynqServer::parse_key(workers),
        Some(ParsedAsynqServerKey::Workers { id })
    );

    let global = AsynqGlobal::keys();
    assert_eq!(global.queues(), "asynq:queues");
    assert_eq!(global.servers(), "asynq:servers");
    assert_eq!(global.cancel(), "asynq:cancel");
    Ok(())
}

#[test]
fn bullmq() -> Result<(), Error> {
    let queue = Bull::keys("mail")?;
    let keys = [
        (queue.wait(), "wait"),
        (queue.active(), "active"),
        (queue.delayed(), "delayed"),
        (queue.completed(), "completed"),
        (queue.failed(), "failed"),
        (queue.meta(), "meta"),
        (queue.events(), "events"),
        (queue.id(), "id"),
        (queue.deduplication("x")?, "de:x"),
        (queue.metrics(Outcome::Completed), "metrics:completed"),
        (queue.metrics(Outcome::Failed), "metrics:failed"),
        (queue.job("17")?, "17"),
        (queue.job_lock("17")?, "17:lock"),
        (queue.job_logs("17")?, "17:logs"),
        (queue.job_failed("17")?, "17:failed"),
    ];
    for (key, rest) in keys {
        assert_eq!(key, format!("bull:{{mail}}:{rest}"));
    }

    // A job of this name would have the key of the metrics of failed jobs.
    let error = queue.job_failed("metrics").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Collision);
    Ok(())
}

#[test]
fn spring_cloud_gateway() -> Result<(), Error> {
    let id = RouteClient {
        route: "api.v1".into(),
        client: [10, 0, 0, 255].into(),
    };
    let keys = SpringLimiter::keys(&id)?.bucket();

    assert_eq!(
        keys[..],
        [
            "request_rate_limiter.{api.v1.10.0.0.255}.tokens",
            "request_rate_limiter.{api.v1.10.0.0.255}.timestamp"
        ]
    );
    assert_eq!(
        SpringLimiter::parse_key(&keys[0]),
        Some(ParsedSpringLimiterKey::Tokens { id })
    );
    Ok(())
}

#[test]
fn redisson() -> Result<(), Error> {
    let lock = RedissonLock::keys().lock("job:7")?;
    let waiters = RedissonWaiters::keys("job:7")?.queue();
    let keys = SameSlot::new([lock, waiters])?;

    assert_eq!(keys[..], ["job:7", "redisson_lock_queue:{job:7}"]);
    assert_eq!(keys[0].slot(), keys[1].slot());
    Ok(())
}
