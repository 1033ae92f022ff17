//! What a script's call holds.

use keyschema::{Error, ErrorKind, Key, KeySchema};
use keyschema_tests::layouts::{Outcome, User};

#[derive(KeySchema)]
#[keys(
    pending: list = "asynq:{queue}:pending",
    active: list = "asynq:{queue}:active",
    task(id: &str): hash = "asynq:{queue}:t:<id>",
    count(outcome: Outcome): string = "asynq:{queue}:count:<outcome>",
)]
#[scripts(
    dequeue(deadline: f64) -> Option<Vec<u8>> {
        keys = [pending, active],
        args = [deadline, prefix(task), queue, owner],
        lua = "
            local id = redis.call('RPOPLPUSH', KEYS[1], KEYS[2])
            if id then return redis.call('HGET', ARGV[2] .. id, 'msg') end
        ",
    },
    finish(id: &str, outcome: Outcome, note: &str, body: &[u8], is_last: bool, tags: &[&str]) {
        keys = [task(id), count(outcome)],
        lua = "return ARGV[99]",
    },
    echo(outcome: Outcome) {
        keys = [count(outcome)],
        args = [outcome],
        lua = "return ARGV[1]",
    },
    length() -> usize {
        keys = [pending],
        file = "lua/windows.lua",
    },
    remove(first: &Key, more: &[Key]) -> usize {
        keys = [first, ..more],
        lua = "return redis.call('DEL', KEYS[9])",
    },
    only_passed(all: &[Key]) {
        keys = [..all],
        lua = "return #KEYS",
    },
    #[unchecked = "it reads a key of another service"]
    foreign() {
        keys = [pending],
        lua = "return redis.call('GET', KEYS[1] .. ARGV[7])",
    },
)]
struct Queue {
    #[hash_tag]
    queue: String,
    owner: u16,
}

#[test]
fn keys_and_arguments() -> Result<(), Error> {
    let with_owner = Queue {
        queue: "q".into(),
        owner: 7,
    };
    let call = with_owner.dequeue_script(1.5)?;
    assert_eq!(call.keys()[..], ["asynq:{q}:pending", "asynq:{q}:active"]);
    assert_eq!(call.args(), [&b"1.5"[..], b"asynq:{q}:t:", b"q", b"7"]);

    let queue = Queue::keys("q")?;
    let call = queue.finish(
        "secret",
        Outcome::Failed,
        String::from("{ok}"),
        b"\xff",
        true,
        &["a", ""],
    )?;
    assert_eq!(
        call.keys()[..],
        ["asynq:{q}:t:secret", "asynq:{q}:count:failed"]
    );
    assert_eq!(call.args(), [&b"{ok}"[..], b"\xff", b"1", b"a", b""]);
    assert!(!format!("{call:?}").contains("secret"));

    let without_id = queue.finish("", Outcome::Failed, "", b"", true, &[]);
    assert!(without_id.is_err());

    assert_eq!(queue.echo(Outcome::Completed).args(), [b"completed"]);
    assert_eq!(queue.foreign().args().len(), 0);
    Ok(())
}

#[test]
fn a_file_saved_on_windows_is_the_same_script() -> Result<(), Error> {
    assert_eq!(
        Queue::keys("q")?.length().source(),
        "-- Saved with a BOM and CRLF.\n\nreturn redis.call(\"LLEN\", KEYS[1])\n"
    );
    Ok(())
}

#[test]
fn passed_keys_must_have_the_handles_tag() -> Result<(), Error> {
    let queue = Queue::keys("7")?;
    let same_tag = User::keys(7);
    let other_tag = User::keys(8);

    let call = queue.remove(&same_tag.cart(), &same_tag.home())?;
    assert_eq!(call.keys().len(), 4);

    let error = queue
        .remove(&queue.pending(), &other_tag.home())
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::CrossSlot);

    let error = queue.remove(&other_tag.cart(), &[]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::CrossSlot);

    let error = queue.only_passed(&[]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoKeys);
    Ok(())
}
