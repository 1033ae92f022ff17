//! The part of the report that only MONITOR can tell. These structs are its JSON.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem;

use serde::Serialize;

use super::finding::Finding;
use super::requests::{MAX_DATABASE, Requests};
use super::tags::TagLoad;
use crate::contract;
use crate::heaviest::{MIN_TELLING_COUNT, outsized};
use crate::mask::show;
use crate::report::percent;

const MAX_UNKNOWN_SHAPES: usize = 20;

#[derive(Serialize)]
pub struct Monitored {
    pub monitored_requests: u64,
    pub without_keys: u64,
    pub ignored: u64,
    pub commands_in_scripts: u64,
    pub templates: Vec<TemplateLoad>,
    pub tags: Vec<TagLoad>,
    /// No tag's number of requests is short by more than this.
    pub tag_undercount: u64,
}

#[derive(Serialize)]
pub struct TemplateLoad {
    /// `None` for other keys, which have their shape or their near miss as `template`.
    pub entry: Option<String>,
    pub template: String,
    pub requests: u64,
}

impl Monitored {
    pub fn new(mut requests: Requests<'_>) -> Self {
        Self {
            monitored_requests: requests.total,
            without_keys: requests.without_keys,
            ignored: requests.ignored,
            commands_in_scripts: requests.in_scripts,
            templates: templates(&mut requests),
            tags: requests.tags.hottest(requests.total, &requests.rules.mask),
            tag_undercount: requests.tags.undercount(),
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.tags
            .iter()
            .filter(|tag| tag.stands_out)
            .filter_map(|tag| {
                let share = outsized(tag.requests, self.monitored_requests, MIN_TELLING_COUNT)?;
                Some(format!(
                    "{} gets {} of the requests, which no resharding can spread; cache it in the \
                     client, or split it into several",
                    tag.name(),
                    percent(share)
                ))
            })
    }
}

/// The requests that get a name wrong: those that are findings, or else those that are expected.
pub fn misnamed(requests: &Requests<'_>, is_expected: bool) -> Vec<Finding> {
    let mut findings = Vec::new();

    for (misnaming, misnamed) in &requests.misnamed {
        if misnaming.is_expected == is_expected {
            let near = requests.rules.near_misses.get(misnaming.near_miss);
            findings.push(Finding {
                kind: near.mistake.name(),
                requests: misnamed.count.requests,
                subject: near.template(),
                message: near.explain(),
                cure: near.mistake.cure(),
                example: show(&misnamed.example),
                ..Finding::default()
            });
        }
    }
    findings
}

/// All the kinds of keys that had requests, the most first.
fn templates(requests: &mut Requests<'_>) -> Vec<TemplateLoad> {
    let rules = requests.rules;
    let mut templates = Vec::new();

    for (&entry, counted) in rules.contract.entries().iter().zip(&requests.entries) {
        templates.push(TemplateLoad {
            entry: Some(contract::name(entry)),
            template: contract::template(entry),
            requests: counted.requests,
        });
    }

    let mut others = BTreeMap::<String, u64>::new();
    for (misnaming, misnamed) in &requests.misnamed {
        let template = rules.near_misses.get(misnaming.near_miss).template();
        *others.entry(template).or_default() += misnamed.count.requests;
    }
    for group in mem::take(&mut requests.unknown).into_groups(MAX_UNKNOWN_SHAPES, &rules.mask) {
        *others.entry(group.shape).or_default() += group.tally.weight.count;
    }
    others.insert(
        "keyschema:move:<side key>".to_owned(),
        requests.of_migrations,
    );

    // One request may have keys of several shapes that have been merged.
    templates.extend(others.into_iter().map(|(template, count)| TemplateLoad {
        entry: None,
        template,
        requests: count.min(requests.total),
    }));

    templates.retain(|template| template.requests > 0);
    templates.sort_by_key(|template| Reverse(template.requests));
    templates
}

pub fn other_databases(requests: &Requests<'_>) -> Vec<Finding> {
    let finding = |(&number, &requests): (&u32, &u64)| Finding {
        kind: "database",
        requests,
        subject: match number {
            MAX_DATABASE => format!("database {number} or higher"),
            _ => format!("database {number}"),
        },
        message: "a cluster has only database 0, unless it is Valkey 9 and is set up for more"
            .to_owned(),
        cure: "Move these keys into database 0, with a prefix that keeps them apart.",
        ..Finding::default()
    };
    requests.databases.iter().map(finding).collect()
}
