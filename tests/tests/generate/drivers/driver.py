"""Makes the calls in calls.json, and prints a line for each."""

import datetime
import ipaddress
import json
import uuid

import keys

READERS = {
    "integer": int,
    "bigint": int,
    "bool": json.loads,
    "hex": bytes.fromhex,
    "uuid": uuid.UUID,
    "date": datetime.date.fromisoformat,
    "ip": ipaddress.ip_address,
    "text": str,
}


def typed(arguments):
    return [READERS[each["kind"]](each["text"]) for each in arguments]


def outcome(call):
    try:
        handle = getattr(keys, call["schema"] + "Keys")(*typed(call["id"]))
        names = (name for name in dir(handle) if not name.startswith("_"))
        name = next(name for name in names if name.replace("_", "") == call["method"])
        result = getattr(handle, name)(*typed(call["arguments"]))
    except ValueError as error:
        return error.kind

    return [[key, keys.slot(key)] for key in ([result] if isinstance(result, str) else result)]


with open("calls.json") as file:
    for call in json.load(file):
        print(json.dumps(outcome(call)))
