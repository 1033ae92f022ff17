//! Decoders for the replies of RESP2 and RESP3. Each gives `None` for a reply of another kind.

use std::time::Duration;

use redis::Value;

use crate::typed::Codec;

pub(super) fn nothing(_: Value) -> Option<()> {
    Some(())
}

pub(super) fn count(reply: Value) -> Option<usize> {
    match reply {
        Value::Int(count) => count.try_into().ok(),
        _ => None,
    }
}

pub(super) fn flag(reply: Value) -> Option<bool> {
    match reply {
        Value::Int(1) | Value::Okay => Some(true),
        Value::Int(0) | Value::Nil => Some(false),
        _ => None,
    }
}

pub(super) fn flags(reply: Value) -> Option<Vec<bool>> {
    items(reply)?.into_iter().map(flag).collect()
}

pub(super) fn rank(reply: Value) -> Option<Option<usize>> {
    match reply {
        Value::Nil => Some(None),
        _ => count(reply).map(Some),
    }
}

/// PTTL is negative for a key that is missing or never expires.
pub(super) fn life(reply: Value) -> Option<Option<Duration>> {
    match reply {
        Value::Int(millis) => Some(millis.try_into().ok().map(Duration::from_millis)),
        _ => None,
    }
}

pub(super) fn value<V: Codec>(reply: Value) -> Option<V::Output> {
    V::decode(match reply {
        Value::BulkString(bytes) => bytes,
        Value::Int(number) => number.to_string().into(),
        Value::Double(number) => number.to_string().into(),
        _ => return None,
    })
}

pub(super) fn optional<V: Codec>(reply: Value) -> Option<Option<V::Output>> {
    match reply {
        Value::Nil => Some(None),
        _ => value::<V>(reply).map(Some),
    }
}

pub(super) fn optionals<V: Codec>(reply: Value) -> Option<Vec<Option<V::Output>>> {
    items(reply)?.into_iter().map(optional::<V>).collect()
}

pub(super) fn values<V: Codec, All: FromIterator<V::Output>>(reply: Value) -> Option<All> {
    items(reply)?.into_iter().map(value::<V>).collect()
}

/// They come as a map, as a list of pairs, or one after another.
pub(super) fn pairs<A: Codec, B: Codec, All>(reply: Value) -> Option<All>
where
    All: FromIterator<(A::Output, B::Output)>,
{
    let decode = |(a, b)| Some((value::<A>(a)?, value::<B>(b)?));
    if let Value::Map(pairs) = reply {
        return pairs.into_iter().map(decode).collect();
    }

    let mut items = items(reply)?.into_iter();
    let next_pair = || {
        Some(match items.next()? {
            Value::Array(pair) => <[Value; 2]>::try_from(pair).ok().map(<(_, _)>::from),
            first => items.next().map(|second| (first, second)),
        })
    };
    std::iter::from_fn(next_pair)
        .map(|pair| decode(pair?))
        .collect()
}

fn items(reply: Value) -> Option<Vec<Value>> {
    match reply {
        Value::Array(items) | Value::Set(items) => Some(items),
        _ => None,
    }
}
