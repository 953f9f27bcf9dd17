"""A repository's rules: Markdown files in one folder, which anybody with a commit may have written.

`share` writes a file for each rule, so that two branches never change the same one.
"""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError
from memstrata.domain.kinds import RECORD_KINDS

if TYPE_CHECKING:
    from memstrata.core.formats.record_markdown import Entry

FOLDER = ".memstrata/rules"
FILE_BYTES = 64 * limits.KIB
MOST_RULES = 1000

_ENTRY = rf"(?im)^#{{1,6}} *(?:{'|'.join(RECORD_KINDS)}) *(?::|$)"
_NAME = r"[!-~]+"
_UNMERGED = r"(?m)^(?:<{7}|>{7}) "


class Rule(NamedTuple):
    kind: str
    key: str | None
    text: str


def contents(top: Path, complain: Callable[[str], None]) -> dict[str, bytes]:
    """Each file of rules, by its path from `top`. No link is followed: it may lead to a secret."""
    found: dict[str, bytes] = {}
    if not is_plain_folder(top):
        complain(f"{FOLDER} is not read: it leads through a link")
        return found
    for path in _files(top / FOLDER):
        name = os.fsencode(path.relative_to(top).as_posix()).decode(errors="replace")
        if len(found) == MOST_RULES:
            complain(f"{name} and the files after it are over the limit of {MOST_RULES} files")
            break
        try:
            if path.is_symlink() or not path.is_file():
                complain(f"{name} is not read: it is not a plain file")
                continue
            with path.open("rb") as file:
                found[name] = file.read(FILE_BYTES + 1)
        except OSError as error:
            complain(f"{name} is not read: {error.strerror}")
    return found


def is_plain_folder(top: Path) -> bool:
    return os.path.realpath(top / FOLDER) == os.path.join(os.path.realpath(top), *FOLDER.split("/"))  # noqa: PTH118


def rules_in(data: bytes) -> list[Rule]:
    """The entries under `## kind` headings, and each paragraph, item or bare heading above them."""
    from memstrata.core.formats import record_markdown
    from memstrata.core.formats.decoding import decode
    from memstrata.core.formats.front_matter import split_front_matter

    if len(data) > FILE_BYTES:
        raise LimitError(f"it is over the limit of {limits.describe(FILE_BYTES)}; split it")
    text = decode(data, "it")
    if re.search(_UNMERGED, text):
        raise UsageError("it holds the marks of a merge conflict; settle that first")
    entries = record_markdown.read(text, any_title=True).entries if re.search(_ENTRY, text) else []
    above = "\n".join(text.split("\n")[: entries[0].line - 1]) if entries else text
    notes = _notes(split_front_matter(above)[1], has_entries=bool(entries))
    found = [*(Rule("fact", None, note) for note in notes), *map(_rule_of, entries)]
    return [rule for rule in found if rule.text]


def _notes(text: str, *, has_entries: bool) -> list[str]:
    """A heading with nothing under it is a rule, unless it is the title of a file of others."""
    from memstrata.core.formats import markdown

    bare: list[str] = []

    def leave(reason: str, words: str, _: int | None) -> None:
        if reason == markdown.BARE_HEADING:
            bare.append(words)

    notes = [note.content for note in markdown.read_markdown(text, leave)]
    title = re.match(r"\s*# +(.*\S)", text) if has_entries or notes or bare[1:] else None
    return [*notes, *(words for words in bare if not title or words != title[1])]


def _rule_of(entry: "Entry") -> Rule:
    """A heading that is more than a name, or has nothing under it, is part of the rule."""
    # What a reviewer does not see in the rendered file is not given to an agent either.
    text = entry.text if entry.is_verbatim else _without_comments(entry.text)
    key = _without_comments(entry.key or "")
    if key and not (text and re.fullmatch(_NAME, key)):
        text = f"{key}: {text}" if text else key
    return Rule(entry.kind, key or None, text)


def without_key(data: bytes, key: str) -> str | None:
    """The file's text less the entries that have `key`, or None if it has none or is not read."""
    from memstrata.core.formats import record_markdown
    from memstrata.core.formats.decoding import decode

    try:
        if key not in (rule.key for rule in rules_in(data)):
            return None
    except UsageError:
        return None
    text = decode(data, "it")
    entries, lines = record_markdown.read(text, any_title=True).entries, text.split("\n")
    end = len(lines)
    for entry in reversed(entries):
        if _rule_of(entry).key == key:
            lines[entry.line - 1 : end] = [""] * (end == len(lines))
        end = entry.line - 1
    return ("\r\n" if b"\r\n" in data else "\n").join(lines)


def file_for(rule: Rule) -> tuple[str, str]:
    """Its path and text. Two people who share the same rule write the same file."""
    from memstrata.core.formats.record_markdown import bare_entry
    from memstrata.domain.memory import digest

    text = bare_entry(*rule)
    words = re.findall(r"[a-z0-9]+", (rule.key or rule.text).lower())
    stem = "-".join(words[:6])[:48].rstrip("-") or "rule"
    return f"{FOLDER}/{stem}-{digest(text)[:6]}.md", text


def _without_comments(text: str) -> str:
    from memstrata.core.formats.markdown import without_comments

    return without_comments(text, lambda *_: None, None).strip()


def _files(folder: Path) -> Iterator[Path]:
    for place, folders, names in os.walk(folder):
        folders.sort()
        for name in sorted(names):
            lower = name.lower()
            if lower.endswith(".md") and lower != "readme.md" and not name.startswith("."):
                yield Path(place, name)
