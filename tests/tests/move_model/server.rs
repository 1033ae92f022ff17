//! As much of Redis as a move uses, with the move's own scripts running in a real Lua 5.1.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use mlua::{Function, Lua, Variadic};
use redis::{Arg, Cmd, Value};

/// The keys of one slot. All are strings, and a dump is the string itself.
pub type Keys = BTreeMap<String, String>;

pub struct Server {
    lua: Lua,
    /// By SHA.
    scripts: HashMap<String, Function>,
}

impl Server {
    /// `edit` may change each script, to show that the test notices.
    pub fn new(edit: impl Fn(&str) -> String) -> Self {
        let lua = Lua::new();

        let mut scripts = HashMap::new();
        for source in keyschema::migration::scripts() {
            let sha = sha1_smol::Sha1::from(source).digest().to_string();
            let (_flags, body) = source.split_once('\n').unwrap();
            scripts.insert(sha, lua.load(edit(body)).into_function().unwrap());
        }

        Self { lua, scripts }
    }

    pub fn run(&self, keys: &mut Keys, slot: u16, command: &Cmd) -> Value {
        let words = words(command);
        if words[0] != "EVALSHA" {
            return run_plain(keys, slot, &words);
        }

        let (declared, arguments) = words[3..].split_at(words[2].parse().unwrap());
        self.run_script(keys, slot, &self.scripts[&words[1]], declared, arguments)
    }

    fn run_script(
        &self,
        keys: &mut Keys,
        slot: u16,
        script: &Function,
        declared: &[String],
        arguments: &[String],
    ) -> Value {
        let keys = RefCell::new(keys);
        let call = |lua: &Lua, words: Variadic<String>| {
            assert!(
                declared.contains(&words[1]),
                "{words:?} has an undeclared key"
            );
            to_lua(lua, run_plain(&mut keys.borrow_mut(), slot, &words))
        };

        let reply = self.lua.scope(|scope| {
            let redis = self
                .lua
                .create_table_from([("call", scope.create_function(call)?)])?;
            self.lua.globals().set("redis", redis)?;
            self.lua.globals().set("KEYS", declared)?;
            self.lua.globals().set("ARGV", arguments)?;
            script.call(())
        });
        from_lua(reply.unwrap())
    }
}

pub fn words(command: &Cmd) -> Vec<String> {
    let word = |argument: Arg<&[u8]>| match argument {
        Arg::Simple(bytes) => String::from_utf8(bytes.to_vec()).unwrap(),
        _ => unreachable!("a move has no cursor"),
    };
    command.args_iter().map(word).collect()
}

fn run_plain(keys: &mut Keys, slot: u16, words: &[String]) -> Value {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let text = |text: Option<&String>| text.map_or(Value::Nil, |text| bulk(text.as_bytes()));

    let reply = match words[..] {
        ["GET" | "DUMP", key] => text(keys.get(key)),
        ["EXISTS", ref names @ ..] => {
            let found = names.iter().filter(|name| keys.contains_key(**name));
            Value::Int(found.count() as i64)
        }
        ["TYPE", key] if keys.contains_key(key) => Value::SimpleString("string".into()),
        ["TYPE", _] => Value::SimpleString("none".into()),
        ["PEXPIRETIME", key] if keys.contains_key(key) => Value::Int(-1),
        ["MEMORY", "USAGE", key, ..] => keys.get(key).map_or(Value::Nil, |_| Value::Int(64)),

        ["SET", key, value, ..] => {
            keys.insert(key.into(), value.into());
            Value::Okay
        }
        ["APPEND", key, more] => {
            // The order of the nonces means nothing, so sorting them saves the search many worlds.
            let value = keys.entry(key.into()).or_default();
            let mut nonces: Vec<&str> = value.split_inclusive(']').chain([more]).collect();
            nonces.sort_unstable();
            nonces.dedup();
            *value = nonces.concat();
            Value::Int(1)
        }
        ["RESTORE", key, _, dump, "ABSTTL"] => {
            assert_eq!(keys.insert(key.into(), dump.into()), None, "BUSYKEY");
            Value::Okay
        }
        ["RENAME", from, to] => {
            let value = keys.remove(from).unwrap();
            keys.insert(to.into(), value);
            Value::Okay
        }
        ["DEL" | "UNLINK", ref doomed @ ..] => {
            keys.retain(|key, _| !doomed.contains(&key.as_str()));
            Value::Int(1)
        }
        _ => panic!("the model cannot run {words:?}"),
    };

    assert!(
        keys.keys().all(|key| keyschema::slot(key) == slot),
        "CROSSSLOT in {words:?}"
    );
    reply
}

fn bulk(bytes: &[u8]) -> Value {
    Value::BulkString(bytes.to_vec())
}

fn to_lua(lua: &Lua, reply: Value) -> mlua::Result<mlua::Value> {
    let status = |text: &str| Ok(mlua::Value::Table(lua.create_table_from([("ok", text)])?));

    match reply {
        Value::Nil => Ok(mlua::Value::Boolean(false)),
        Value::Int(number) => Ok(mlua::Value::Integer(number)),
        Value::BulkString(bytes) => lua.create_string(bytes).map(mlua::Value::String),
        Value::SimpleString(text) => status(&text),
        _ => status("OK"),
    }
}

fn from_lua(reply: mlua::Value) -> Value {
    match reply {
        mlua::Value::Integer(number) => Value::Int(number),
        mlua::Value::String(text) => bulk(&text.as_bytes()),
        mlua::Value::Table(items) => {
            let items = items.sequence_values().map(|item| from_lua(item.unwrap()));
            Value::Array(items.collect())
        }
        other => panic!("the model cannot convert {other:?}"),
    }
}
