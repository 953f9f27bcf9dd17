"""Seeded damage to valid input: to its bytes, to its lines, and to the values in its JSON."""

import json
from copy import deepcopy

_PIECES = [
    *(b"\0", b"\xff", b"\xc3", b"\xef\xbb\xbf", b"\xff\xfe", b"\xed\xa0\x80", b"\x1b[2J", b"\x0c"),
    *(b"\r", b"\n", b"\n\n", b"\t", b"    ", b'"', b"'", b"\\", b"\\u0000", b"\\ud83d", b"\\u"),
    *(b"{", b"}", b"[", b"]", b",", b";", b":", b"|", b"-", b"null", b"NaN", b"1e999", b"9" * 5000),
    *(b"# ", b"\n## ", b"\n- ", b"\n1. ", b"\n> ", b"\n---\n", b"\n===\n", b"\n```", b"\n|-|-|\n"),
    *(b"<!--", b"-->", b"<private>", b"</private>", b"[" * 150, b"> " * 150, b"x" * 2000),
    *(text.encode() for text in ("\x85", "\u2028", "\u00a0", "İ", "ß", "٣", "²", "温", "🙂")),
]
_VALUES = [
    *(None, True, False, 0, -1, 2, 0.5, -0.0, 2**31 - 1, 2**31, 2**63, 10**400, 1e308, 1e-320),
    *(float("nan"), float("inf"), "", " ", "0", "\0", "a\0b", "\ud83d", "é" * 1025, "İ" * 400),
    *("0001-01-01T00:00:00+14:00", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "1e400"),
    *("9999-12-31T23:59:59-14:00", "2026-02-30", "1 May 2026 10:00 +99:99", "~nobody-at-all"),
    *("<private>all</private>", "erased", "archived", "model", "raw", "long_term"),
    *([], [[]], [None], [""], [1], [{}], {}, {"": None}, {"text": 1}, {"type": []}, ["a"] * 1001),
]
_ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")


def mutated(sample, rng):
    """`sample`, which is bytes, after one to three changes. JSON mostly stays well formed."""
    for _ in range(rng.choice((1, 1, 2, 3))):
        values = _json_values(sample)
        if values and rng.random() < 0.75:
            _change_a_value(values, rng)
            sample = "".join(json.dumps(value) + "\n" for value in values).encode()
        else:
            change = rng.choices((_spliced, _cut, _shuffled, _recoded), (10, 1, 3, 1))[0]
            sample = change(sample, rng)
    return sample


def _json_values(sample):
    for parts in ([sample], sample.splitlines()):
        try:
            return [json.loads(part) for part in parts]
        except ValueError:
            continue
    return None


def _slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(min(len(value), 30)):
            yield value, key
            yield from _slots(value[key])


def _change_a_value(values, rng):
    slots = list(_slots(values))
    holder, key = rng.choice(slots)
    chance = rng.random()
    if chance < 0.1:
        del holder[key]
    elif chance < 0.3:
        # Another record's value for the same field gives repeated ids and circles.
        alike = [slot for slot in slots if slot[1] == key and slot[0] is not holder]
        donor, name = rng.choice(alike or slots)
        holder[key] = deepcopy(donor[name])
    elif chance < 0.4 and isinstance(holder, list):
        holder.append(deepcopy(holder[key]))
    elif chance < 0.5 and isinstance(holder[key], str):
        text = holder[key].encode(errors="replace")
        holder[key] = _spliced(text, rng).decode(errors="surrogateescape")
    else:
        holder[key] = deepcopy(rng.choice(_VALUES))


def _spliced(sample, rng):
    at = rng.randrange(len(sample) + 1)
    piece = rng.choice((b"", rng.randbytes(1), rng.choice(_PIECES), rng.choice(_PIECES)))
    return sample[:at] + piece + sample[at + rng.choice((0, 0, 1, 1, len(piece), 20)) :]


def _cut(sample, rng):
    at = rng.randrange(len(sample) + 1)
    return rng.choice((sample[:at], sample[at:]))


def _shuffled(sample, rng):
    lines = sample.split(b"\n")
    lines[rng.randrange(len(lines))] = rng.choice(lines)
    return b"\n".join(lines)


def _recoded(sample, rng):
    return sample.decode(errors="replace").encode(rng.choice(_ENCODINGS), errors="replace")
