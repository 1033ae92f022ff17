//! Walks over one primary's keys, and moves them in batches.

use std::collections::HashMap;

use keyschema::migration::{Move, Options, Outcome, SideKey, Step, may_drop};
use keyschema::{RedisType, slot};
use redis::{Cmd, RedisResult, Value};

use super::plan::{Plan, plan};
use super::router::{LinkId, Router};
use super::tally::Fate;
use super::{Job, OnConflict, receipts};
use crate::server::{Node, Scan, describe};

/// Values up to this size go in a full batch, and larger ones in batches of `BATCH_BYTES`.
const SMALL_BYTES: usize = 8 << 10;
/// A server closes the connection on a value that it finds too long, and its limit is at least this.
/// So such a value goes alone, and takes no other down with it.
const BATCH_BYTES: usize = 1 << 20;

pub(super) struct Mover<'a> {
    job: &'a Job<'a>,
    router: Router<'a>,
}

impl<'a> Mover<'a> {
    pub(super) fn new(job: &'a Job<'a>, router: Router<'a>) -> Self {
        Self { job, router }
    }

    pub(super) fn walk(&mut self, node: &Node) {
        if let Err(error) = self.try_walk(node) {
            self.job
                .tally()
                .problem(format!("{node}: {}", describe(&error)));
        }
    }

    fn try_walk(&mut self, node: &Node) -> RedisResult<()> {
        let (job, arguments) = (self.job, self.job.arguments);
        let mut connection = job.servers.connect(node)?;
        let mut scan = Scan::start(&mut connection, &job.progress.bar, 1_000);
        while let Some(keys) = scan.next(&mut connection)? {
            let (mut plans, mut receipts) = (Vec::new(), Vec::new());
            for key in &keys {
                match SideKey::read(key) {
                    None => plans.extend(str::from_utf8(key).ok().and_then(|old| {
                        plan(job.contract, &job.near_misses, old, arguments.loose)
                    })),
                    // A move that has begun was ours then, and its journal says where it goes.
                    Some((SideKey::Journal, old)) => {
                        plans.extend(plan(job.contract, &job.near_misses, old, true).map(|plan| {
                            Plan {
                                new: Ok(String::new()),
                                ..plan
                            }
                        }))
                    }
                    Some((SideKey::Receipt, _)) => receipts.push(&key[..]),
                    Some(_) => {}
                }
            }
            plans.sort_unstable_by_key(|plan| (plan.old, !plan.has_begun()));
            plans.dedup_by_key(|plan| plan.old);
            for plan in plans.extract_if(.., |plan| plan.new.is_err()) {
                self.record(&plan, plan.new.clone().err().unwrap_or(Fate::Failed));
            }
            for batch in plans.chunks(job.progress.batch_size()) {
                job.progress.pace(batch.len());
                if job.tally().is_stopped() {
                    return Ok(());
                } else if arguments.apply {
                    self.move_all(batch);
                } else {
                    self.rehearse(batch)?;
                }
            }
            if arguments.apply {
                receipts::expire_settled(&receipts, &mut self.router)?;
            }
            job.progress.bar.inc(keys.len() as u64);
        }
        Ok(())
    }

    fn record(&self, plan: &Plan<'_>, fate: Fate) {
        self.job.tally().record(plan, fate, &self.job.mask);
    }

    /// A dry run, which only reads.
    fn rehearse(&mut self, plans: &[Plan<'_>]) -> RedisResult<()> {
        let questions = plans.iter().flat_map(|plan| {
            let new = plan
                .new
                .as_deref()
                .ok()
                .filter(|new| !new.is_empty())
                .unwrap_or(plan.old);
            let receipt = SideKey::Receipt.name(slot(new), new);
            [
                (slot(plan.old), Cmd::key_type(plan.old)),
                (slot(new), Cmd::exists(new)),
                (slot(new), Cmd::get(receipt)),
            ]
        });
        let replies = self.router.run(&questions.collect::<Vec<_>>());
        let replies = replies
            .into_iter()
            .map(|(reply, _)| reply)
            .collect::<RedisResult<Vec<Value>>>()?;
        for (plan, replies) in plans.iter().zip(replies.chunks(3)) {
            let (found, has_new, receipt): (String, bool, Option<String>) =
                redis::from_redis_value(Value::Array(replies.to_vec()))?;
            let keeps_new = self.job.arguments.on_conflict == OnConflict::KeepNew;
            let fate = match plan.from.entry.redis_type().and_then(RedisType::type_reply) {
                _ if plan.has_begun() => Fate::Moved,
                _ if found == "none" => continue,
                Some(declared) if declared != found => Fate::WrongType,
                _ if !has_new && receipt.is_none() => Fate::Moved,
                _ if keeps_new && may_drop(plan.old, has_new, receipt.as_deref()) => Fate::Dropped,
                _ => Fate::Conflict,
            };
            self.record(plan, fate);
        }
        Ok(())
    }

    fn move_all(&mut self, plans: &[Plan<'_>]) {
        let mut large = self
            .move_batch(&plans.iter().collect::<Vec<_>>(), SMALL_BYTES)
            .into_iter()
            .peekable();
        while let Some((first, mut bytes)) = large.next() {
            let mut batch = vec![first];
            while let Some((plan, more)) = large.next_if(|(_, more)| bytes + more <= BATCH_BYTES) {
                batch.push(plan);
                bytes += more;
            }
            let _one_at_a_time = (bytes > BATCH_BYTES).then(|| self.job.large_values.lock());
            if !self.job.tally().is_stopped() {
                self.move_batch(&batch, usize::MAX);
            }
        }
    }

    /// Returns the keys that are over `most_bytes`, with their sizes. Those have not been touched.
    fn move_batch<'p>(
        &mut self,
        plans: &[&'p Plan<'p>],
        most_bytes: usize,
    ) -> Vec<(&'p Plan<'p>, usize)> {
        let keeps_new = self.job.arguments.on_conflict == OnConflict::KeepNew;
        let start = |plan: &&'p Plan<'p>| {
            let options = Options {
                redis_type: plan.from.entry.redis_type(),
                keeps_new,
                most_bytes,
            };
            Move::new(plan.old, plan.new.clone().unwrap_or_default(), options)
        };
        let mut moves: Vec<Move<'_>> = plans.iter().map(start).collect();
        self.drive(&mut moves);

        let (mut large, mut tally) = (Vec::new(), self.job.tally());
        for (plan, outcome) in plans.iter().zip(moves.into_iter().map(Move::outcome)) {
            let fate = match outcome {
                None | Some(Outcome::Absent) => continue,
                Some(Outcome::Large(bytes)) => {
                    large.push((*plan, bytes));
                    continue;
                }
                Some(Outcome::Moved) => Fate::Moved,
                Some(Outcome::Dropped) => Fate::Dropped,
                Some(Outcome::Conflict) => Fate::Conflict,
                Some(Outcome::Stashed) => Fate::Stashed,
                Some(Outcome::WrongType) => Fate::WrongType,
                Some(Outcome::CameBack) => {
                    tally.stop("an old name came back after its key was moved, so something still writes it; stop that, and run again".into());
                    Fate::CameBack
                }
                Some(Outcome::Unreplicated) => {
                    tally.stop("a replica did not confirm the new keys, so the old values were kept; mend it, and run again".into());
                    Fate::Failed
                }
                Some(Outcome::Failed(error)) => {
                    let hint = if plans.len() == 1 && most_bytes > SMALL_BYTES {
                        "; is the value over proto-max-bulk-len?"
                    } else {
                        ""
                    };
                    match error.code() {
                        Some("OOM") => tally.stop("a server is out of memory; the keys that it refused have their old names".into()),
                        _ => tally.problem(format!("a key could not be moved: {}{hint}", describe(&error))),
                    }
                    Fate::Failed
                }
            };
            tally.record(plan, fate, &self.job.mask);
        }
        large
    }

    /// Takes all moves through their steps together.
    fn drive(&mut self, moves: &mut [Move<'_>]) {
        let mut last_links = vec![LinkId::default(); moves.len()];
        loop {
            let (mut senders, mut requests, mut waiters) = (Vec::new(), Vec::new(), Vec::new());
            for (index, each) in moves.iter().enumerate() {
                match each.step() {
                    Step::Send(slot, command) => {
                        senders.push(index);
                        requests.push((slot, command));
                    }
                    Step::Replicate => waiters.push(index),
                    Step::Done => {}
                }
            }
            if senders.is_empty() && waiters.is_empty() {
                return;
            }
            let mut replicated = HashMap::new();
            for index in waiters {
                let link = last_links[index];
                moves[index].on_replicated(
                    *replicated
                        .entry(link)
                        .or_insert_with(|| self.router.wait(link)),
                );
            }
            for (index, (reply, link)) in senders.into_iter().zip(self.router.run(&requests)) {
                moves[index].on_reply(reply);
                last_links[index] = link;
            }
        }
    }
}
