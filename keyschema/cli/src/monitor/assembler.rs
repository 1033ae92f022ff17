//! Puts the lines of one server together into requests.
//!
//! ```text
//! [0 a] "WATCH" "k"         opens a transaction of client a
//! [0 a] "GET" "k"           a request of its own, since MULTI has not come yet
//! [0 a] "MULTI"
//! [0 b] "EVAL" ".." "0"     another client's request, which goes on
//! [0 lua] "GET" "x"         until a line that is not a script's
//! [0 a] "SET" "k" "1"
//! [0 a] "EXEC"              ends the transaction
//! ```

use foldhash::HashMap;

use super::line::Line;
use super::request::Request;

/// A client that goes away leaves its transaction open, and MONITOR does not tell of that.
const MAX_OPEN_TRANSACTIONS: usize = 10_000;

#[derive(Default)]
pub struct Assembler {
    /// By client.
    transactions: HashMap<Vec<u8>, Request>,
    /// The last request outside a transaction. A script's lines may still follow.
    latest: Request,
    /// That of the last line outside a script.
    latest_client: Vec<u8>,
}

impl Assembler {
    /// Calls `each` with the requests that `line` shows to be whole.
    pub fn push(&mut self, line: &Line, each: &mut impl FnMut(&Request)) {
        if line.is_in_script() {
            self.push_from_script(line);
            return;
        }

        self.end_latest(each);
        self.latest_client.clone_from(&line.client);
        if line.is_heartbeat() {
            return;
        }

        let is_in_multi = self
            .transactions
            .get(&line.client)
            .map(|open| open.is_transaction);
        match (line.name(), is_in_multi) {
            ("WATCH" | "MULTI", None) => self.open(line, each),
            // Neither is allowed after MULTI, so this is a new client on the same port.
            ("WATCH" | "MULTI", Some(true)) => {
                self.close(line, each);
                self.open(line, each);
            }
            ("EXEC" | "DISCARD", Some(_)) | ("UNWATCH", Some(false)) => self.close(line, each),
            ("RESET" | "QUIT" | "HELLO" | "CLIENT|SETINFO", Some(false))
            | ("RESET" | "QUIT", Some(true)) => {
                self.close(line, each);
                self.latest.add(line);
            }
            ("WATCH" | "MULTI", Some(false)) | (_, Some(true)) => self.extend(line),
            _ => self.latest.add(line),
        }
    }

    /// Calls `each` with the requests that are still open.
    pub fn finish(mut self, each: &mut impl FnMut(&Request)) {
        self.end_latest(each);
        self.close_all(each);
    }

    /// A log may start in the middle of a script, and then its lines belong to nothing.
    fn push_from_script(&mut self, line: &Line) {
        if !self.latest.is_empty() {
            self.latest.add(line);
        } else if let Some(transaction) = self.transactions.get_mut(&self.latest_client) {
            transaction.add(line);
        }
    }

    fn end_latest(&mut self, each: &mut impl FnMut(&Request)) {
        if !self.latest.is_empty() {
            each(&self.latest);
            self.latest.clear();
        }
    }

    fn open(&mut self, line: &Line, each: &mut impl FnMut(&Request)) {
        if self.transactions.len() >= MAX_OPEN_TRANSACTIONS {
            self.close_all(each);
        }

        self.transactions
            .insert(line.client.clone(), Request::default());
        self.extend(line);
    }

    fn extend(&mut self, line: &Line) {
        if let Some(transaction) = self.transactions.get_mut(&line.client) {
            transaction.add(line);
        }
    }

    fn close(&mut self, line: &Line, each: &mut impl FnMut(&Request)) {
        if let Some(transaction) = self.transactions.remove(&line.client) {
            each(&transaction);
        }
    }

    fn close_all(&mut self, each: &mut impl FnMut(&Request)) {
        // Sorted, so that a report does not depend on the order of a hash table.
        let mut open = Vec::from_iter(self.transactions.drain());
        open.sort_by(|(a, _), (b, _)| a.cmp(b));

        for (_, transaction) in &open {
            each(transaction);
        }
    }
}
