//! Takes many moves through their steps together, in one round trip for each step.

use std::collections::HashMap;

use keyschema::migration::{Move, Step};

use super::router::Router;

/// Returns once each move is `Ready` or `Done`.
pub fn drive<'m>(router: &mut Router<'_>, moves: impl IntoIterator<Item = &'m mut Move>) {
    let mut active: Vec<&mut Move> = moves.into_iter().collect();

    while !active.is_empty() {
        let mut requests = Vec::new();
        active.retain(|each| match each.step() {
            Step::Send(request) => {
                requests.push(request);
                true
            }
            _ => false,
        });
        let replies = router.run(&requests);
        drop(requests);

        // One WAIT covers all that was written over its connection.
        let mut confirmed = HashMap::new();
        for (each, reply) in active.iter_mut().zip(replies) {
            each.on_reply(reply.value);

            if each.awaits_replicas() {
                let is_confirmed = reply.link.is_some_and(|link| {
                    *confirmed.entry(link).or_insert_with(|| router.wait(link))
                });
                each.on_replicated(is_confirmed);
            }
        }
    }
}
