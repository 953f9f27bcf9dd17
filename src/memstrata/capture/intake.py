"""Storing ingested entries in batches, without duplicates."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from memstrata.capture.forks import Forks
from memstrata.capture.readers.entry import Entry
from memstrata.capture.readers.messages import ref_of_variant
from memstrata.core import markers, writing
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.core.formats.noise import without_our_block
from memstrata.core.identity import project_for_write, writes_to_project
from memstrata.core.places import note_worktree
from memstrata.core.workspace import local_path
from memstrata.domain import limits, validation
from memstrata.domain.memory import UNNAMED, Draft, Memory
from memstrata.domain.names import LONGEST_NAME, clean, stored_name
from memstrata.domain.project import Place
from memstrata.domain.view import Filter, View
from memstrata.store.database import Turn, batches
from memstrata.text.redaction import redact

BATCH_ENTRIES = 200
BATCH_CHARACTERS = limits.MIB
"""A batch is one transaction, so these bound how long another writer has to wait."""

Placed = tuple[str | None, Draft]
"""A draft with the folder that decides its project."""


class Intake:
    """One run of `ingest` or of a capture, and the count of what became of its entries."""

    def __init__(
        self,
        ctx: Context,
        source: str,
        scope: str | None = None,
        places: Mapping[str, Place] | None = None,
    ) -> None:
        """`places` stand for the folders of a remote caller."""
        self.ctx = ctx
        self.counts: Counter[str] = Counter()
        self._source = source
        self.scope = scope and validation.choice(scope, "scope", ("project", "global"))
        self._contexts = {
            name: replace(ctx, workspace=at)
            for name, at in (places or {}).items()
            if not ctx.end_user
        }
        self._forks = Forks(ctx)

    def drafts(self, entry: Entry) -> list[Draft]:
        """The entry as it may be stored: in parts if it is long, and not at all if it is empty."""
        return [self._draft(part) for part in self.parts(entry)]

    def parts(self, entry: Entry) -> list[Entry]:
        """The entry with its text and its names redacted, in pieces that each fit a memory."""
        text = kept_text(entry.text)
        if not text:
            self.counts["skipped"] += 1
            return []
        named = replace(
            entry,
            conversation=entry.conversation and stored_name(entry.conversation),
            ref=stored_name(entry.ref),
        )
        first, *rest = _parts(text)
        later = (
            replace(named, text=part, ref=f"{named.ref}#{number}", by_words=False)
            for number, part in enumerate(rest, 2)
        )
        return [replace(named, text=first), *later]

    def _draft(self, entry: Entry) -> Draft:
        work = [str(step) for step in entry.work]
        details: dict[str, object] = {
            "role": _label(entry.role),
            "file": _label(entry.file),
            "work": work,
        }
        details["metadata"] = entry.metadata
        draft = Draft(
            content=entry.text,
            kind="raw",
            author="model" if self.ctx.author == "model" else entry.author,
            source=self._source,
            tags=tuple(filter(None, map(_label, entry.tags[: limits.LIST_ITEMS]))),
            occurred_at=entry.time,
            details=details if any(details.values()) else {},
            conversation=entry.conversation,
            speaker=_label(entry.speaker),
            ref=entry.ref,
        )
        return validation.checked(draft)

    def take(self, entries: Iterable[Entry]) -> Iterator[None]:
        """Store entries in batches, pausing after each so that the caller can show progress."""
        placed = ((entry.folder, draft) for entry in entries for draft in self.drafts(entry))
        for batch in batched(placed):
            with self.ctx.store.write(turn=turn_for(batch)):
                self.store(batch)
            yield

    def store(self, batch: Sequence[Placed]) -> list[str]:
        """Inside the caller's write. It returns the ids of those that are stored, new or not."""
        ids = []
        for folder, placed in groupby(batch, key=lambda pair: pair[0]):
            ids += self._store([draft for _, draft in placed], folder)
        return ids

    def project(self, folder: str | None) -> str | None:
        """Where entries from `folder` go, inside the caller's write. A stated scope wins."""
        return project_for_write(*self._destination(folder))

    def has_project(self, folder: str | None) -> bool:
        """Whether `project` will give one. It needs no write."""
        return writes_to_project(*self._destination(folder))

    def _destination(self, folder: str | None) -> tuple[Context, str | None]:
        if folder is None or self.scope:
            return self.ctx, self.scope
        return self.context_in(folder), "project"

    def context_in(self, folder: str) -> Context:
        if isinstance(self.ctx.workspace, Place):
            # A remote caller's path must not be looked up on this machine.
            return self._contexts.get(folder, self.ctx)
        if folder not in self._contexts:
            here = local_path(clean(folder))
            usable = here.is_absolute()
            there = replace(self.ctx, workspace=here, gives_hints=False)
            self._contexts[folder] = there if usable else self.ctx
            note_worktree(self.ctx.folders, self._contexts[folder].place)
        return self._contexts[folder]

    def view(self, project: str | None, folder: str | None) -> View:
        """Where an entry may be already. A transcript's folder may have been moved or deleted."""
        if folder and not self.scope:
            return View(self.ctx.owner, project, "everywhere")
        return View(self.ctx.owner, project, "all" if project else "global")

    def stored(self, drafts: Iterable[Draft], view: View) -> dict[str | None, Memory]:
        origins = tuple({draft.origin for draft in drafts if draft.origin})
        wanted = Filter(view=view, states=(), origins=origins)
        found = self.ctx.store.memories.find(wanted) if origins else []
        return {memory.origin: memory for memory in found}

    def revise(self, memory: Memory, draft: Draft) -> None:
        written = writing.change(
            self.ctx,
            memory,
            "memory.revised",
            content=draft.content,
            ref=draft.ref,
            author=draft.author,
            speaker=draft.speaker,
            occurred_at=draft.occurred_at or memory.occurred_at,
            verification="unconfirmed",
            processed=False,
        )
        self.counts["revised" if written.outcome == "revised" else "unchanged"] += 1

    def _store(self, drafts: list[Draft], folder: str | None) -> list[str]:
        project = self.project(folder)
        view = self.view(project, folder)
        stored = self.stored(drafts, view)
        if any(draft.conversation == UNNAMED for draft in drafts):
            drafts = [self._told_apart(draft, stored.get(draft.origin)) for draft in drafts]
            stored = self.stored(drafts, view)
        if folder:
            drafts = self._without_copies(drafts, stored, view)
        erased = markers.kept_out(self.ctx, drafts, view)
        positions: dict[str, int] = {}
        for draft in drafts:
            memory = stored.get(draft.origin)
            if memory and self._has_said(memory, draft):
                self.counts["unchanged"] += 1
            elif draft.origin in erased:
                self.counts["erased"] += 1
            elif memory:
                self.revise(memory, draft)
                stored |= self.stored([draft], view)
            else:
                new = new_memory(self.ctx, self._in_turn(draft, positions), project)
                stored[draft.origin] = writing.insert(self.ctx, new)
                self.counts["added"] += 1
        return [stored[draft.origin].id for draft in drafts if draft.origin in stored]

    def _without_copies(
        self, drafts: list[Draft], stored: Container[str | None], view: View
    ) -> list[Draft]:
        new = [draft for draft in drafts if draft.origin not in stored]
        pairs = list(self._forks.originals(new))
        known: set[str | None] = set()
        for others in batches(original for _, original in pairs):
            known |= self.stored(others, view).keys() | markers.kept_out(self.ctx, others, view)
        copied = {draft.origin for draft, original in pairs if original.origin in known}
        self.counts["unchanged"] += sum(draft.origin in copied for draft in new)
        return [draft for draft in drafts if draft.origin not in copied]

    def _told_apart(self, draft: Draft, holder: Memory | None) -> Draft:
        """With no conversation to go by, a known id on other words is another message."""
        if draft.conversation != UNNAMED or holder is None or self._has_said(holder, draft):
            return draft
        return replace(draft, ref=ref_of_variant(draft.ref or "", draft.content))

    def _has_said(self, memory: Memory, draft: Draft) -> bool:
        """Earlier revisions count, so that an old file does not undo a later correction."""
        if memory.content == draft.content:
            return True
        earlier = self.ctx.store.revisions.of(memory.id) if memory.revision > 1 else []
        return any(version.content == draft.content for version in earlier)

    def _in_turn(self, draft: Draft, positions: dict[str, int]) -> Draft:
        if (name := draft.conversation) is None:
            return draft
        position = positions.get(name) or self.ctx.store.memories.next_position(
            self.ctx.owner, name
        )
        positions[name] = position + 1
        return replace(draft, position=position)


def turn_for(batch: Sequence[Placed]) -> Turn:
    """Messages are private to their owner, and other entries may be shared."""
    return "own" if all(draft.conversation for _, draft in batch) else "common"


def kept_text(said: str) -> str:
    return redact(without_our_block(clean(said))).strip()


def batched(placed: Iterable[Placed]) -> Iterator[list[Placed]]:
    batch, size = [], 0
    for pair in placed:
        batch.append(pair)
        size += len(pair[1].content)
        if len(batch) >= BATCH_ENTRIES or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _label(text: str | None) -> str | None:
    return (redact(clean(text))[-LONGEST_NAME:].strip() or None) if text else None


def _parts(text: str) -> Iterator[str]:
    """`text` in pieces that fit a memory, cut at a line end or a space where there is one."""
    start, most = 0, limits.MEMORY_BYTES
    while start < len(text):
        part = text[start : start + most]
        # A text that fits is not copied: a file's notes are all held at once.
        if len(data := part.encode()) > most:
            part = data[:most].decode(errors="ignore")
        if start + len(part) < len(text):
            cuts = (part.rfind(gap, len(part) // 2) + 1 for gap in "\n ")
            part = part[: next(filter(None, cuts), len(part))]
        start += len(part)
        if part.strip():
            yield part
