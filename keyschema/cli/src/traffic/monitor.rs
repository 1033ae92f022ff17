//! MONITOR's lines, and the keys in them.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use keyschema_core::{Arguments, Command};
use redis::{RedisResult, Value};

use super::requests::Requests;
use crate::quoted::unquote;
use crate::server::{Node, Servers};

/// Marks the tool's own PING.
pub const HEARTBEAT: &str = "keyschema-traffic";

pub fn follow(
    servers: &Servers,
    node: &Node,
    end: Instant,
    requests: &Mutex<Requests<'_>>,
) -> RedisResult<()> {
    let mut connection = servers.connect(node)?;
    redis::cmd("MONITOR").exec(&mut connection)?;
    while Instant::now() < end {
        if let Value::SimpleString(line) = connection.recv_response()? {
            requests
                .lock()
                .expect("no thread panics with the lock")
                .record(line.as_bytes());
        }
    }
    Ok(())
}

/// `1798898837.373904 [0 127.0.0.1:57076] "set" "k" ""`. Its buffers are kept from line to line.
#[derive(Default)]
pub struct Line {
    pub time: f64,
    pub is_in_script: bool,
    bytes: Vec<u8>,
    args: Vec<Range<usize>>,
}

impl Line {
    pub fn parse(&mut self, line: &[u8]) -> Option<()> {
        let (time, rest) = line.split_at(memchr::memchr(b' ', line)?);
        self.time = str::from_utf8(time)
            .ok()?
            .parse()
            .ok()
            .filter(|time: &f64| time.is_finite())?;
        // An IPv6 client has brackets of its own.
        let (client, mut rest) =
            rest.split_at(rest.windows(3).position(|window| window == b"] \"")? + 1);
        self.is_in_script = client.ends_with(b" lua]");
        self.bytes.clear();
        self.args.clear();
        while !rest.is_empty() {
            let start = self.bytes.len();
            rest = unquote(rest.strip_prefix(b" ")?, &mut self.bytes)?;
            self.args.push(start..self.bytes.len());
        }
        self.bytes[self.args.first()?.clone()].make_ascii_uppercase();
        Some(())
    }

    pub fn arg(&self, index: usize) -> Option<&[u8]> {
        self.args.get(index).map(|range| &self.bytes[range.clone()])
    }

    /// An unknown command, such as a module's, is taken to have one key first.
    pub fn keys(&self) -> impl Iterator<Item = &[u8]> {
        let word = |index| str::from_utf8(self.arg(index)?).ok();
        let mut positions = Vec::new();
        match word(0).and_then(|name| Command::find(name, word(1))) {
            Some(command) => {
                let arguments = Arguments {
                    len: self.args.len(),
                    has_more: false,
                    word: &|index| word(index).map(Into::into),
                };
                positions.extend(command.keys(arguments).flatten().flatten());
            }
            None => positions.push(1),
        }
        positions.into_iter().filter_map(|index| self.arg(index))
    }
}
