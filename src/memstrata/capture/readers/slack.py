"""Slack's export: a folder for each channel, and in it a file for each day."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import PurePath

from memstrata.capture.readers import json_stream
from memstrata.capture.readers.entry import Entry, Record, date_if_any
from memstrata.capture.readers.inputs import Input
from memstrata.text.json_values import mapping, string

_SAID = (None, "bot_message", "thread_broadcast", "reply_broadcast", "file_share", "me_message")
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


def is_record(record: Record) -> bool:
    return record.get("type") == "message" and "ts" in record


def read(records: Iterable[Record], found: Input) -> Iterator[Entry]:
    """Nothing says which member is the user, so no message is taken for the user's word."""
    listed = found.beside("../users.json") or found.beside("../org_users.json")
    people = _people(listed) if listed else {}
    path = found.path or PurePath(found.name)
    for record in records:
        text = re.sub(
            r"<([^<>]*)>", lambda link: _shown(link[1], people), string(record.get("text"))
        )
        if record.get("subtype") not in _SAID or not text.strip():
            found.leave("a Slack notice, or a message with no text", text)
            continue
        member = string(record.get("user"))
        name = people.get(member) or _name(mapping(record.get("user_profile")))
        yield Entry(
            text=re.sub("|".join(_ESCAPES), lambda escape: _ESCAPES[escape[0]], text),
            ref=str(record.get("ts")),
            conversation=f"slack:{path.parent.name}",
            author="file",
            speaker=name or string(record.get("username")) or member or None,
            time=date_if_any(record.get("ts")),
            file=f"{path.parent.name}/{path.name}",
        )


@lru_cache(maxsize=1)
def _people(listed: Input) -> dict[str, str]:
    members = (mapping(member) for _, member in json_stream.items(listed.text()))
    return {
        string(member.get("id")): _name(mapping(member.get("profile"))) or _name(member)
        for member in members
    }


def _name(profile: Record) -> str:
    return string(profile.get("real_name") or profile.get("display_name") or profile.get("name"))


def _shown(link: str, people: dict[str, str]) -> str:
    """What Slack shows for `<@U1>`, `<#C1|general>`, `<!here>` or `<https://a.example|label>`."""
    target, _, label = link.partition("|")
    if target.startswith(("@", "#")):
        return target[0] + (people.get(target[1:]) or label or target[1:])
    if target.startswith("!"):
        return label or f"@{target[1:]}"
    return f"{label} ({target})" if label and label not in target else target
