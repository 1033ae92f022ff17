//! One of a list of words.
//!
//! The state names the first word that starts with the bytes so far, in its high half, and how many
//! those bytes are, in its low half.

use super::state::State;
use crate::bytes::same_start;

pub(super) const fn step(words: &[&str], state: State, byte: u8) -> Option<State> {
    match next_word(words, state, Some(byte)) {
        Some(index) => Some((index as State) << 64 | (bytes_read(state) as State + 1)),
        None => None,
    }
}

pub(super) const fn is_complete(words: &[&str], state: State) -> bool {
    bytes_read(state) > 0 && next_word(words, state, None).is_some()
}

pub(crate) const fn bytes_read(state: State) -> usize {
    state as u64 as usize
}

/// The first word that starts with the bytes so far, and then has the byte `next`, or ends.
const fn next_word(words: &[&str], state: State, next: Option<u8>) -> Option<usize> {
    let current = (state >> 64) as usize;
    let len = bytes_read(state);

    let mut candidate = current;
    while candidate < words.len() {
        let word = words[candidate].as_bytes();
        let goes_on = match next {
            Some(byte) => len < word.len() && word[len] == byte,
            None => len == word.len(),
        };
        if goes_on && same_start(word, words[current].as_bytes(), len) {
            return Some(candidate);
        }
        candidate += 1;
    }
    None
}
