//! Scans all primaries, again and again, until a pass finds nothing more to do.

use anyhow::{Result, anyhow, bail, ensure};
use redis::{Connection, InfoDict};

use super::batch::Batches;
use super::job::Job;
use super::link::Purpose;
use super::router::Router;
use super::task::Tasks;
use crate::server::{Node, Role, Scan, Topology, describe_at, is_refusal};

/// Enough for resharding to settle. Past it, something is still writing old names.
const MAX_EXTRA_PASSES: usize = 10;

/// A scan of one primary, over a connection of its own.
struct Walk {
    node: Node,
    connection: Connection,
    scan: Scan,
}

/// One pass is not enough, since SCAN can miss a key whose slot is moving.
pub fn run_all(job: &mut Job<'_>) -> Result<()> {
    let entries = job.planner.contract.entries().iter();
    let ranks = entries.map(|entry| entry.declared().was.len()).max();
    let max_passes = ranks.unwrap_or(0) + MAX_EXTRA_PASSES;

    let mut topology = survey(job)?;
    check_primaries(job, &topology)?;

    let mut was_idle = false;
    let mut finished_ranks = 0;

    for pass in 0..max_passes {
        run_one(job, &topology, pass, finished_ranks)?;
        if job.is_stopped() {
            return Ok(());
        }

        let now = job.servers.any_topology(&topology)?;
        let is_steady = now == topology && !job.servers.has_moving_slot(&now);
        if !job.arguments.apply {
            ensure!(
                is_steady,
                "slots were being moved, so some keys may have been missed"
            );
            return Ok(());
        }

        let outcome = &job.tally.pass;
        let is_idle = !outcome.has_worked;
        if is_idle && is_steady {
            return Ok(());
        }
        ensure!(
            !(is_idle && was_idle),
            "slots keep moving, so some keys may have been missed; run again once the cluster is \
             at rest"
        );

        let was_whole = is_steady && outcome.problems.is_empty() && !outcome.has_freed_keys;
        finished_ranks = if was_whole { pass + 1 } else { 0 };
        was_idle = is_idle;
        topology = now;
    }

    bail!("keys with old names still appear after {max_passes} passes: something still writes them")
}

fn survey(job: &mut Job<'_>) -> Result<Topology> {
    let coverage = &mut job.tally.coverage;
    let survey = job.servers.survey(coverage)?;
    ensure!(
        survey.role == Role::Primary,
        "this is a replica; give the URL of its primary"
    );

    // Another database may be another environment's, so its keys are never moved unasked.
    if let Err(error) = survey.cover_database(job.servers, coverage) {
        job.tally.gaps.push(error.to_string());
    }
    Ok(survey.topology)
}

fn run_one(
    job: &mut Job<'_>,
    topology: &Topology,
    pass: usize,
    finished_ranks: usize,
) -> Result<()> {
    let mut router = connect(job, topology)?;

    job.tally.begin_pass();
    job.progress.bar.set_length(0);
    job.progress.bar.set_position(0);
    job.progress
        .bar
        .set_message(format!("in pass {}", pass + 1));

    let mut walks = Vec::new();
    for node in &topology.primaries {
        let connection = job.servers.connect(node);
        let mut connection = connection.map_err(|error| anyhow!(describe_at(node, &error)))?;
        walks.push(Walk {
            node: node.clone(),
            scan: Scan::start(&mut connection, &job.progress.bar),
            connection,
        });
    }

    while !walks.is_empty() && !job.is_stopped() {
        let room = job.measure_room(&mut router)?;
        room.ensure_reads_evict_nothing()?;

        let count = job.progress.batch_size().min(room.keys_per_scan());
        let keys = next_keys(job, &mut walks, count);
        job.tally.pass.scanned += keys.len() as u64;

        let tasks = Tasks::collect(job, &mut router, pass, &keys);
        job.progress.pace(tasks.len());

        let mut batches = Batches {
            job,
            router: &mut router,
            finished_ranks,
        };
        batches.run(tasks)?;
        job.progress.bar.inc(keys.len() as u64);
    }
    Ok(())
}

/// Some keys from every primary, so that each gives away about as many keys as it gets. A walk
/// that is over is taken off the list.
fn next_keys(job: &mut Job<'_>, walks: &mut Vec<Walk>, count: usize) -> Vec<Vec<u8>> {
    let mut keys = Vec::new();

    walks.retain_mut(|walk| match walk.scan.next(&mut walk.connection, count) {
        Ok(Some(page)) => {
            keys.extend(page.into_iter().enumerate());
            true
        }
        Ok(None) => false,
        Err(error) => {
            job.tally.problem(describe_at(&walk.node, &error));
            false
        }
    });

    // The primaries take turns, so that even a small batch keeps all of them at work.
    keys.sort_by_key(|(position, _)| *position);
    keys.into_iter().map(|(_, key)| key).collect()
}

/// Finds whatever would make the pass fail, before any key is taken from its name.
fn connect<'a>(job: &mut Job<'a>, topology: &Topology) -> Result<Router<'a>> {
    if let Some(gaps) = topology.gaps() {
        bail!(gaps);
    }

    let arguments = job.arguments;
    let purpose = if arguments.apply {
        Purpose::Writing(arguments.replicas)
    } else {
        Purpose::Reading
    };
    let mut router = Router::new(job.servers, topology.clone(), purpose);

    for (index, node) in topology.primaries.iter().enumerate() {
        let slot = topology.first_slot(index);
        match router.with_link(node, |link| link.test_replicas(slot, job.servers.timeout)) {
            Ok(true) => {}
            Ok(false) => bail!(
                "{node}: a replica does not answer, so a failover could lose a moved key; mend it, \
                 or lower --replicas"
            ),
            Err(error) if is_refusal(&error) => bail!(
                "{}, so the tool cannot wait for replicas; to move keys without that, add \
                 --replicas 0",
                describe_at(node, &error)
            ),
            Err(error) => bail!(describe_at(node, &error)),
        }
    }
    Ok(router)
}

/// This sends nothing but INFO, since any other command could be too much for a full server.
fn check_primaries(job: &mut Job<'_>, topology: &Topology) -> Result<()> {
    let mut router = Router::new(job.servers, topology.clone(), Purpose::Reading);

    for node in &topology.primaries {
        let info = router.with_link(node, |link| link.info("server"));
        let info = info.map_err(|error| anyhow!(describe_at(node, &error)))?;
        check_version(node, &info)?;
    }

    let room = job.measure_room(&mut router)?;
    job.tally.primaries.clone_from(&room.primaries);
    room.ensure_reads_evict_nothing()
}

/// Valkey reports the version of Redis that it is compatible with.
fn check_version(node: &Node, info: &str) -> Result<()> {
    let version: String = InfoDict::new(info).get("redis_version").unwrap_or_default();
    let major = version
        .split('.')
        .next()
        .and_then(|major| major.parse::<u32>().ok());

    match major {
        Some(major @ ..7) => bail!("{node}: this is Redis {major}, and moving keys needs Redis 7"),
        _ => Ok(()),
    }
}
