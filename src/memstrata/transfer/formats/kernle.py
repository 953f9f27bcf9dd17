"""The JSON that `kernle export --format json` writes, as of Kernle 0.15."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from memstrata.capture.readers.dates import read_date
from memstrata.core.chains import check_chains
from memstrata.domain import validation
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Memory, Trace, digest, new_id
from memstrata.domain.quoting import one_line
from memstrata.transfer.formats.export_records import flag, identifier, record, tally


class _Layout(NamedTuple):
    kind: str
    content: str
    details: dict[str, str]
    """Our name for each, and Kernle's."""


# Sources come before what is learned from them.
LISTS = {
    "raw_entries": _Layout("raw", "content", {}),
    "episodes": _Layout(
        "episode",
        "objective",
        {name: name for name in ("outcome", "outcome_type", "lessons")}
        | {"arousal": "emotional_arousal", "valence": "emotional_valence"},
    ),
    "notes": _Layout("note", "content", {"type": "type", "reason": "reason"}),
    "beliefs": _Layout(
        "belief",
        "statement",
        {name: name for name in ("type", "times_reinforced", "supersedes", "superseded_by")},
    ),
    "goals": _Layout(
        "goal", "title", {name: name for name in ("description", "priority", "status")}
    ),
    "relationships": _Layout(
        "relationship",
        "entity_name",
        {"type": "entity_type", "interactions": "interaction_count"}
        | {name: name for name in ("notes", "sentiment")},
    ),
    "drives": _Layout("drive", "type", {"intensity": "intensity", "focus": "focus_areas"}),
    "values": _Layout("value", "statement", {"name": "name", "priority": "priority"}),
}
_ANNOTATIONS = ("context:", "kernle:")
"""Entries of `derived_from` that are remarks, not links."""
# Kernle's pipeline writes these besides the words that we share with it.
_NEAREST: dict[str, dict[str, str | None]] = {
    "outcome_type": {"mixed": "partial", "neutral": None},
    "priority": {"critical": "high"},
}
_BY_A_MODEL = ("inference", "processing", "consolidation")


class _Item(NamedTuple):
    memory: Memory
    name: str
    """What the file calls it: `kind:id`."""
    cites: list[str]
    evidence: list[str]


class Reader(NamedTuple):
    """Who imports the file, when, and on what terms."""

    owner: str
    now: datetime
    drop_missing_sources: bool


def read_kernle(document: dict[str, Any], reader: Reader) -> list[Memory]:
    """Global memories under Kernle's ids, with their chains checked. An error names its record."""
    items: dict[str, _Item] = {}
    names: dict[str, str] = {}
    for item in _items(document, reader.owner, reader.now):
        if item.name in items:
            raise UsageError(f"{item.name} is in the file twice; give each record its own id")
        # Kernle keeps each kind in a table of its own, so two kinds may use one id.
        taken = names.setdefault(item.memory.id, item.name) != item.name
        unique = replace(item.memory, id=digest(item.name)) if taken else item.memory
        items[item.name] = item._replace(memory=unique)
    sources = {
        name: [names.get(cited, cited) for cited in item.cites]
        + [episode for episode in item.evidence if episode in items and episode != name]
        for name, item in items.items()
    }
    if reader.drop_missing_sources:
        sources = {
            name: [source for source in cited if source in items] for name, cited in sources.items()
        }
    check_chains(sources, items, "or pass --drop-missing-sources if Kernle had retired it")
    learned = {source for listed in sources.values() for source in listed}
    return [
        replace(
            memory,
            derived_from=tuple(dict.fromkeys(items[source].memory.id for source in sources[name])),
            processed=memory.kind == "raw" and (memory.processed or name in learned),
        )
        for name, (memory, *_) in items.items()
    ]


def _items(document: dict[str, Any], owner: str, now: datetime) -> Iterator[_Item]:
    for section, layout in LISTS.items():
        listed = document.get(section) or []
        if not isinstance(listed, list):
            raise UsageError(f"{section} must be a list")
        for number, data in enumerate(listed, 1):
            where = f"item {number} of {section}"
            fields = {
                name: value
                for name, value in record(data, where).items()
                if value not in (None, "")
            }
            try:
                memory = _memory(layout, fields, number, owner, now)
                cites = [
                    ref for ref in _ids(fields, "derived_from") if not ref.startswith(_ANNOTATIONS)
                ]
                evidence = [f"episode:{ref}" for ref in _ids(fields, "source_episodes")]
            except UsageError as error:
                named = f" (id {one_line(str(fields['id']), 64)})" if "id" in fields else ""
                raise type(error)(f"{where}{named}: {error}") from None
            yield _Item(memory, f"{layout.kind}:{memory.id}", cites, evidence)


def _detail(fields: dict[str, Any], name: str) -> object:
    value = fields.get(name)
    return _NEAREST.get(name, {}).get(value, value) if isinstance(value, str) else value


def _ids(fields: dict[str, Any], name: str) -> list[str]:
    return [one_line(str(ref).lower()) for ref in validation.several(fields.get(name), name)]


def _memory(
    layout: _Layout, fields: dict[str, Any], number: int, owner: str, now: datetime
) -> Memory:
    def time(*names: str) -> datetime | None:
        return next((read_date(fields[name]) for name in names if name in fields), None)

    content = validation.text(fields.get(layout.content, ""), layout.content)
    given_id = str(fields.get("id", new_id()))
    # Not the id itself: that outlives an erasure, and a hash of the text must not.
    ref = None if "id" in fields else f"kernle:{digest(f'{layout.kind} {number} {content}')}"
    created = time("created_at", "timestamp") or now
    tags = [
        tag
        for name in ("tags", "emotional_tags", "relationship_type")
        for tag in validation.several(fields.get(name), name)
    ]
    # The export leaves strength out, and holds nothing that Kernle had forgotten.
    level = validation.number(fields.get("strength", 1.0), "strength")
    active = flag(fields.get("is_active", True), "is_active") and level > 0
    memory = validation.checked(
        Memory(
            id=identifier(given_id.lower(), "the id"),
            version="",
            kind=layout.kind,
            content=content,
            details={ours: _detail(fields, theirs) for ours, theirs in layout.details.items()},
            project=None,
            owner=owner,
            author="model" if fields.get("source_type") in _BY_A_MODEL else "user",
            source="import",
            ref=ref,
            state="active" if active else "archived",
            tags=tuple(tags),
            speaker=fields.get("speaker"),
            confidence=fields.get("confidence", 0.8),
            protected=flag(fields.get("is_protected", False), "is_protected"),
            processed=flag(fields.get("processed", False), "processed"),
            access_count=tally(fields.get("times_accessed", 0), "times_accessed"),
            last_accessed=time("last_accessed"),
            created_at=created,
            updated_at=time("local_updated_at", "updated_at") or created,
            occurred_at=time("last_interaction") or created,
            trace=Trace(level, now),
        )
    )
    # The same record gives the same version, so a second import of it changes nothing.
    return replace(memory, version=digest(f"{memory.id} {memory.state} {memory.text}"))
