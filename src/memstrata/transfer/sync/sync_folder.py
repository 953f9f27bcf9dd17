"""The files that machines leave for each other in a folder that something else replicates.

A file never changes once it is written. Its name holds its id: a number that counts up, its
writer, and a checksum. So a copy is known under any name that a replicator gives it, and one that
is only half there is known as such.
"""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from memstrata.core.formats.files import write_text
from memstrata.domain import limits, validation
from memstrata.domain.errors import MemstrataError, UsageError
from memstrata.domain.memory import new_id
from memstrata.domain.portable import Dossier, Part
from memstrata.domain.quoting import printable
from memstrata.domain.times import iso, parse_time
from memstrata.transfer.formats.export_records import SECTIONS, dump_part, identifier, record

FORMAT = "memstrata-sync"
VERSION = 1

_ID = re.compile(r"\d{9,}-[0-9a-f]{8}-[0-9a-f]{16}")


class Header(NamedTuple):
    """What a merge of a whole export would learn from the rest of it."""

    owner: str
    projects: tuple[str, ...]
    """The ids of all the writer's projects."""
    apart: tuple[str, ...]
    """The ids of the writer's other memories that say the same as one of the file's."""
    faded: tuple[str, ...]
    """The ids of the file's memories that were archived only for having faded."""
    heard: datetime | None
    """The time of the latest erasure that the writer knew of."""


class Batch(NamedTuple):
    header: Header
    parts: list[Part]
    faults: list[str]
    """Why lines could not be read."""


def writer_of(file_id: str) -> str:
    return file_id.split("-")[1]


def listing(folder: Path) -> dict[str, list[str]]:
    """The paths of every copy of each file, by id and in the order written."""

    def fail(error: OSError) -> None:
        # A folder that is taken for empty would be written all over again.
        raise MemstrataError(f"cannot read {error.filename}: {error.strerror}")

    found = defaultdict(list)
    for place, _, names in os.walk(folder, onerror=fail):
        for name in names:
            if match := _ID.search(name):
                found[match[0]].append(f"{place}{os.sep}{name}")
    return dict(sorted(found.items()))


def seen_as(paths: Iterable[str]) -> str:
    """What changes when a file is written to."""
    try:
        return " ".join(
            f"{stat.st_size}:{stat.st_mtime_ns}" for stat in map(os.stat, sorted(paths))
        )
    except OSError:
        return ""


def line_of(section: str, part: Part) -> str:
    return _line({section: dump_part(part)})


def write(folder: Path, writer: str, after: str | None, header: Header, lines: list[str]) -> Path:
    """Write the file that follows the one with the id `after`. Its id is the stem of its name."""
    top = {"format": FORMAT, "version": VERSION, "file": new_id()} | header._asdict()
    text = "".join([_line(top | {"heard": iso(header.heard)}), *lines])
    number = int(after.partition("-")[0]) + 1 if after else 1
    path = folder / f"{number:09}-{writer}-{_checksum(text.encode())}.jsonl"
    write_text(path, text, private=True)
    return path


def whole_copy(file_id: str, paths: Iterable[str]) -> bytes | None:
    """None if no copy has all of it, or none can be read yet."""
    for path in map(Path, paths):
        try:
            if path.is_file() and path.stat().st_size <= limits.FILE_BYTES:
                # Git may change the line ends.
                data = path.read_bytes().replace(b"\r\n", b"\n")
                if file_id.endswith(_checksum(data)):
                    return data
        except OSError:
            continue
    return None


def read(data: bytes) -> Batch:
    first, _, rest = data.partition(b"\n")
    top = _object(first)
    if (top.get("format"), top.get("version")) != (FORMAT, VERSION):
        raise UsageError("it was written by a later memstrata; upgrade this one")
    projects, apart, faded = (tuple(_ids(top, name)) for name in ("projects", "apart", "faded"))
    heard = parse_time(top["heard"]) if top.get("heard") else None
    owner = validation.label(top.get("owner"), "the owner")
    batch = Batch(Header(owner, projects, apart, faded, heard), [], [])
    for number, line in enumerate(rest.splitlines(), 2):
        try:
            for section, value in _object(line).items():
                batch.parts.append(SECTIONS[validation.choice(section, "list", SECTIONS)](value))
        except UsageError as error:
            batch.faults.append(f"line {number}: {error}")
    return batch


def replaced_in(data: bytes) -> set[str]:
    """The versions that the file's memories have left behind, and the ids of its erased ones."""
    replaced: set[str] = set()
    for line in data.splitlines():
        # Only a saving of work: most memories were never changed.
        if b'"revisions": [{' in line or b'"state": "erased"' in line:
            with suppress(UsageError):
                match SECTIONS["memories"](_object(line).get("memories")):
                    case Dossier(memory) if memory.state == "erased":
                        replaced.add(memory.id)
                    case Dossier(memory, revisions):
                        replaced |= {old.version for old in revisions} - {memory.version}
    return replaced


def delete(paths: Iterable[str]) -> None:
    for path in paths:
        try:
            Path(path).unlink(missing_ok=True)
        except OSError as error:
            raise MemstrataError(f"cannot delete {path}: {error.strerror}") from None


def _ids(top: dict[str, Any], name: str) -> Iterator[str]:
    if not isinstance(top.get(name), list):
        raise UsageError(f"{name} must be a list")
    return (identifier(value, name) for value in top[name])


def _object(line: bytes) -> dict[str, Any]:
    try:
        return record(json.loads(line), "a line")
    except (ValueError, RecursionError):
        raise UsageError("it is not an object in JSON") from None


def _line(value: object) -> str:
    return printable(json.dumps(value, ensure_ascii=False, allow_nan=False)) + "\n"


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
