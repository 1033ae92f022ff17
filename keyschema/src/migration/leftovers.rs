//! Verdicts that a mover has left behind, and the side keys in which the first release kept them.

use super::commands::{Source, Verdict};
use super::mover::Mover;
use super::state::State;
use super::step::Outcome;

impl Mover {
    /// `verdict` is its word and the old name.
    pub(super) fn on_leftover_verdict(&mut self, verdict: Option<&str>) -> State {
        let Some((_, old)) = verdict.and_then(|verdict| verdict.split_once(' ')) else {
            return State::Done(Outcome::Absent);
        };

        self.source = Source::new(old);
        State::Ask(None)
    }

    /// `receipt` is a token that was installed, and its old name.
    pub(super) fn on_receipt(&mut self, receipt: Option<&str>) -> State {
        let receipt = receipt.and_then(|receipt| receipt.split_once(' '));

        match receipt {
            Some((token, _)) if self.attempt.has_begun && token == self.target.token => {}
            _ if self.attempt.has_begun => return State::ReadRefusal,

            // The receipt itself led here, and says which move it is of.
            Some((token, old)) => {
                token.clone_into(&mut self.target.token);
                self.source = Source::new(old);
            }
            None => return State::Done(Outcome::Absent),
        }

        self.attempt.legacy_key = Some(self.target.receipt_key());
        State::Ask(Some(Verdict::Installed))
    }

    /// `refusal` is the word of a verdict.
    pub(super) fn on_refusal(&mut self, refusal: Option<&str>) -> State {
        let verdict = refusal.and_then(Verdict::from_word);
        if verdict.is_some() {
            self.attempt.legacy_key = Some(self.target.refusal_key());
        }
        State::Ask(verdict)
    }
}
