//! What the reader of a draft must know besides its structs. Each note is a paragraph.

use keyschema::Catalog;

use super::draft::{Choice, Draft};
use super::evidence::Evidence;
use super::module::counted;
use crate::output::printable;

const MAX_COMMANDS: usize = 4;

const HOW_TO_CHOOSE: &str = "To decide: the keys below are used together, but share no value that could be their tag. A time \
    cannot, and nor can a value that was the same in all keys. \
    Either send a request for each key or entity, which is not atomic, or give them one constant tag, which puts them \
    all on one node.";

pub fn introduction(evidence: &Evidence) -> String {
    format!(
        "A first schema, drafted by `keyschema infer` from {}. Its names are guesses, and its TTLs are rounded \
         up from the time that keys had left. Check both against the code that writes the keys.",
        evidence.sources.join(", and "),
    )
}

/// What the draft leaves out or leaves open.
pub fn caveats(evidence: &Evidence, draft: &Draft, catalog: &Catalog) -> Vec<String> {
    let mut notes = Vec::from_iter(
        evidence
            .problems
            .iter()
            .map(|problem| format!("PARTIAL: {problem}")),
    );

    for (count, noun, reason) in [
        (
            evidence.learner.unreadable.total(),
            "key",
            "empty, not UTF-8, over 4 KiB, or starting with a stray brace",
        ),
        (
            evidence.learner.rare.total(),
            "key",
            "of rare kinds, past the 500 commonest",
        ),
        (
            evidence.together.dropped,
            "request",
            "of rare kinds, for which there was no room",
        ),
    ] {
        if count > 0 {
            notes.push(format!("Left out: {}, {reason}.", counted(count, noun)));
        }
    }

    if let Err(error) = catalog.check() {
        notes.push(format!("To decide: {error}."));
    }

    if !draft.choices.is_empty() {
        notes.push(HOW_TO_CHOOSE.to_owned());
        notes.extend(draft.choices.iter().map(choice));
    }
    notes
}

fn choice(choice: &Choice) -> String {
    let requests = counted(choice.requests, "request");
    let mut commands = choice.commands[..choice.commands.len().min(MAX_COMMANDS)].join(", ");
    if choice.commands.len() > MAX_COMMANDS {
        commands += " and others";
    }

    let mut note = format!("{requests}, by {commands}:");
    for template in &choice.templates {
        note += &format!("\n    {}", printable(template));
    }
    note
}
