"""Builds keys from a keyschema contract, with no Rust, by the rules in docs/contract.md.

    python3 builder.py keys.json    checks this builder against the contract's test vectors

For brevity it reads keys by backtracking, and trusts that values other than text are well formed.
"""

import binascii
import datetime
import ipaddress
import json
import re
import sys


class Refused(Exception):
    pass


def build(schema, entry, values):
    """The key, without any prefix. `values` has a composite's fields as "id.field"."""
    tag = fields(schema["tag"]["parts"]) if schema["tag"] else []
    parts = [part for part in tag + fields(entry["before"] + entry["after"]) if "name" in part]
    spelled = {part["name"]: spell(part, values[part["name"]]) for part in parts}

    id_parts = [part for part in schema["tag"]["parts"] if "name" in part] if schema["tag"] else []
    tag_value = write(fields(id_parts), spelled, "")
    inside = write(tag, spelled, "")
    before, after = (write(fields(entry[side]), spelled, tag_value) for side in ("before", "after"))

    def reading(other):
        sides = [read(fields(other["before"]), before, tag_value), read(fields(other["after"]), after, tag_value)]
        return None if None in sides else {**read(tag, inside, ""), **sides[0], **sides[1]}

    is_verbatim = any(part["kind"] == "verbatim" for part in parts)
    if not is_verbatim and reading(entry) != spelled:
        raise Refused("ambiguous")
    for other in schema["keys"]:
        if other is not entry and reading(other) is not None and rank(other) >= rank(entry):
            raise Refused("collision")
    return before + "{" + inside + "}" + after if schema["tag"] else after


def spell(part, value):
    """The value as it stands in a key, unless it is refused on sight."""
    text = escape(value) if part["kind"] == "escaped" else value
    if not text and part["kind"] != "verbatim":
        raise Refused("empty")
    if has_brace(text) and not part.get("braces"):
        raise Refused("brace")
    if part["kind"] == "pattern" and not spells(part, text):
        raise Refused("pattern")
    return text


def has_brace(text):
    return "{" in text or "}" in text


def slot(key):
    data = key.encode()
    tag = re.match(rb"[^{]*\{([^}]*)\}", data)
    return binascii.crc_hqx(tag[1] if tag and tag[1] else data, 0) % 16384


def fields(parts, path=""):
    """The parts with each composite written out."""
    flat = []
    for part in parts:
        if part["kind"] == "composite":
            flat += fields(part["parts"], path + part["name"] + ".")
        else:
            flat.append({**part, "name": path + part["name"]} if "name" in part else part)
    return flat


def escape(text):
    return "".join(chr(byte) if bytes([byte]).isalnum() else f"%{byte:02X}" for byte in text.encode())


def write(parts, spelled, tag_value):
    return "".join(spelled[part["name"]] if "name" in part else part.get("text", tag_value) for part in parts)


def takes_shortest(part):
    return part["kind"] in ("text", "escaped", "verbatim")


def is_text(part):
    return takes_shortest(part) or part["kind"] == "pattern"


def rank(entry):
    parts = fields(entry["before"] + entry["after"])
    if not any(map(is_text, parts)):
        return float("inf")
    return sum(len(part.get("text", "").encode()) for part in parts)


def read(parts, text, tag_value):
    if not parts:
        return None if text else {}
    part = parts[0]
    if "name" not in part:
        literal = part.get("text", tag_value)
        return read(parts[1:], text[len(literal):], tag_value) if text.startswith(literal) else None
    ends = range(0 if part["kind"] == "verbatim" else 1, len(text) + 1)
    for end in ends if takes_shortest(part) else reversed(ends):
        if spells(part, text[:end]) and (rest := read(parts[1:], text[end:], tag_value)) is not None:
            return {part["name"]: text[:end], **rest}
    return None


def spells(part, text):
    kind = part["kind"]
    try:
        if kind == "integer":
            number = int(text)
            return str(number) == text and int(part["min"]) <= number <= int(part["max"]) and (number or part["zero"])
        if kind in ("ipv4", "ipv6", "ip"):
            address = ipaddress.ip_address(text)
            mapped = getattr(address, "ipv4_mapped", None)
            return (f"::ffff:{mapped}" if mapped else str(address)) == text and kind in ("ip", f"ipv{address.version}")
        if kind == "date":
            return datetime.date.fromisoformat(text).isoformat() == text
        if kind == "escaped":
            decoded = re.sub(rb"%(..)", lambda digits: bytes.fromhex(digits[1].decode()), text.encode())
            return escape(decoded.decode()) == text
    except ValueError:
        return False
    if kind == "uuid":
        return re.fullmatch("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text)
    if kind == "hex":
        return re.fullmatch("[0-9a-f]*", text) and len(text) == 2 * part["bytes"]
    if kind == "ulid":
        return re.fullmatch("[0-7][0-9A-HJKMNP-TV-Z]{25}", text)
    if kind == "pattern":
        return re.fullmatch(part["pattern"], text, re.ASCII)
    if kind == "word":
        return text in part["words"]
    return part.get("braces") or not has_brace(text)


def main(path):
    with open(path, encoding="utf-8") as file:
        contract = json.load(file)
    if contract["version"] not in (1, 2):
        sys.exit(f"unknown version {contract['version']}")
    count = 0
    for schema in contract["schemas"]:
        for entry in schema["keys"]:
            for vector in entry["vectors"]:
                try:
                    key = build(schema, entry, vector["values"])
                    got = {"values": vector["values"], "key": key, "slot": slot(key)}
                except Refused as refusal:
                    got = {"values": vector["values"], "refused": str(refusal)}
                if got != vector:
                    sys.exit(f"{schema['name']}::{entry['name']}: expected {vector}, got {got}")
                count += 1
    print(f"{count} vectors hold")


if __name__ == "__main__":
    main(sys.argv[1])
