"""One run of consolidation, over one person's memories in one scope.

Reading, clustering and asking the model hold no lock. Each theme is then written in a transaction
of its own, so a run that is killed resumes without duplicates.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from memstrata.core import markers, writing
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.core.proposing import propose
from memstrata.domain import limits, strength, validation
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import LEARNED, Draft, Memory, digest
from memstrata.domain.view import Filter
from memstrata.learning import theme_rules
from memstrata.learning.consolidation_report import SOURCE, Change, Consolidation
from memstrata.learning.meaning import Meaning
from memstrata.learning.statement_finding import is_typed
from memstrata.learning.theme_rules import ConsolidationSettings, Theme
from memstrata.learning.theme_wording import Distiller
from memstrata.learning.themes import among_captures, among_episodes, bears_on, restates
from memstrata.recall import vectors
from memstrata.records.forgetting import only_faded

_READ = "consolidation"
"""The step of an episode that has been compared with the others."""
_USED = "consolidated"
"""The step of an episode that has gone into a long-term memory."""

MOST_SOURCES = 20_000
MOST_PENDING = 20
"""Suggestions of ours that may wait in one scope; a large ingest would otherwise bury the user."""


class Run:
    def __init__(
        self,
        ctx: Context,
        project: str | None,
        since: datetime | None,
        dry_run: bool,
        pulse: Callable[[], None],
    ) -> None:
        self._ctx = ctx
        self._project = project
        self._dry_run = dry_run
        self._pulse = pulse
        self._view = writing.scope_view(ctx.owner, project)
        self._sources = Filter(view=self._view, since=since)
        self._settings = ctx.settings.section(
            "consolidation", ConsolidationSettings, ctx.project_names(project)
        )
        self._distiller = Distiller(ctx, lambda said, theme: bears_on(self._meaning, said, theme))

    def report(self) -> Consolidation:
        changes = (*self._from_episodes(), *self._from_captures())
        return Consolidation(changes, tuple(self._distiller.problems), self._dry_run)

    @cached_property
    def _meaning(self) -> Meaning:
        return Meaning(self._ctx, self._pulse)

    def _from_episodes(self) -> Iterator[Change]:
        held = self._own(Filter(view=self._view, kinds=("long_term",), states=()))
        cited = {source for memory in held for source in memory.derived_from}
        wanted = replace(self._sources, kinds=("episode",), pending_step=_USED)
        episodes = [memory for memory in self._recent(wanted) if memory.id not in cited]
        if not episodes:
            return
        unread = {memory.id for memory in episodes}
        # With other settings or another embedder, lone episodes may form a theme.
        if self._remembered("episodes") == self._fingerprint():
            unread &= {memory.id for memory in self._recent(replace(wanted, pending_step=_READ))}
        if not unread:
            return
        known, retired = self._known_and_retired(held)
        unwanted = [text for memory in retired for text in self._wordings(memory)]
        waiting: set[str] = set()
        found = among_episodes(self._ctx, self._meaning, episodes, unread, known, self._settings)
        for theme in found:
            self._pulse()
            distilled = theme if theme.known_as else self._distiller.distil(theme)
            said = [theme.statement, distilled.statement] if distilled else []
            if said and not theme.known_as and restates(self._meaning, said, unwanted):
                self._use_up(theme)
            elif distilled and (change := self._keep_or_suggest(distilled)):
                yield change
            else:
                waiting.update(memory.id for memory in theme.sources)
        if not self._dry_run:
            with self._ctx.store.write():
                self._ctx.store.memories.mark_processed(unread - waiting, _READ)
                self._remember("episodes", self._fingerprint())

    def _known_and_retired(self, held: Sequence[Memory]) -> tuple[list[Memory], list[Memory]]:
        """What episodes may strengthen or revive, and what they must not bring back."""
        faded = {memory.id: memory for memory in only_faded(self._ctx, held)}
        active = [memory for memory in held if memory.state == "active"]
        retired = [
            memory for memory in held if memory.state == "archived" and memory.id not in faded
        ]
        settled = {digest(memory.content) for memory in (*active, *retired)}
        revivable = {digest(memory.content): memory for memory in faded.values()}
        return active + [
            memory for text, memory in revivable.items() if text not in settled
        ], retired

    def _wordings(self, memory: Memory) -> list[str]:
        """Its text, and what its episodes taught before a model put that in its own words."""
        cited = self._ctx.store.memories.by_id(memory.derived_from).values()
        episodes = [
            memory for memory in cited if memory.kind == "episode" and memory.state != "erased"
        ]
        distilled = episodes and memory.source == SOURCE
        return [memory.content, *(theme_rules.candidates(episodes) if distilled else ())]

    def _from_captures(self) -> Iterator[Change]:
        suggestions = self._ctx.store.suggestions.find(self._view)
        ours = [suggestion for suggestion in suggestions if suggestion.proposer == SOURCE]
        room = MOST_PENDING - sum(suggestion.status == "pending" for suggestion in ours)
        cited = {source for suggestion in ours for source in suggestion.draft.derived_from}
        captures = [
            memory
            for memory in self._recent(replace(self._sources, kinds=("raw",)))
            # What the user says again in conversations is found as each message is learned from.
            if theme_rules.worth_repeating(memory)
            and not (memory.conversation and is_typed(memory))
        ]
        fingerprint = self._fingerprint(*(memory.id for memory in captures))
        captures = [memory for memory in captures if memory.id not in cited]
        enough = len(captures) >= self._settings.min_captures
        if room <= 0 or not enough or self._remembered("captures") == fingerprint:
            return
        kept = Filter(view=self._view._replace(reach="all"), kinds=("long_term", *RECORD_KINDS))
        known = self._ctx.store.memories.find(kept, order="newest", limit=MOST_SOURCES)
        proposed = [
            suggestion.draft.content for suggestion in suggestions if suggestion.status != "expired"
        ]
        found = among_captures(self._meaning, captures, known, proposed, self._settings)
        finished = len(found) <= room
        for theme in found[:room]:
            self._pulse()
            distilled = self._distiller.distil(theme)
            finished &= distilled is not None
            if distilled and (change := self._suggest(distilled)):
                yield change
        if finished and not self._dry_run:
            self._remember("captures", fingerprint)

    def _keep_or_suggest(self, theme: Theme) -> Change | None:
        """Only suggest a new theme among learned episodes, since nobody chose to write them."""
        if theme.known_as or all(memory.source != LEARNED for memory in theme.sources):
            return self._keep(theme)
        pending = self._ctx.store.suggestions.find(self._view, statuses=("pending",))
        if sum(suggestion.proposer == SOURCE for suggestion in pending) >= MOST_PENDING:
            return None
        change = self._suggest(theme)
        self._use_up(theme)
        return change

    def _keep(self, theme: Theme) -> Change | None:
        """Create or strengthen. Nothing is done if the sources have changed in the meantime."""
        ids = tuple(memory.id for memory in theme.sources)
        with self._ctx.store.snapshot() if self._dry_run else self._ctx.store.write():
            holder = self._holder(theme)
            if not self._still_free(theme.sources) or (theme.known_as and not holder):
                return None
            self._use_up(theme)
            if holder:
                memory = self._strengthened(holder, theme.sources)
                return Change("strengthened", memory.id, memory.content, memory.importance, ids)
            if self._was_erased(theme):
                return None
            draft = _draft(theme)
            new = new_memory(self._ctx, draft, self._project)
            if not self._dry_run:
                writing.insert(self._ctx, new, "memory.consolidated", sources=len(ids))
        memory_id = None if self._dry_run else new.id
        return Change("created", memory_id, draft.content, draft.importance, ids)

    def _use_up(self, theme: Theme) -> None:
        if not self._dry_run:
            with self._ctx.store.write():
                self._ctx.store.memories.mark_processed(
                    (source.id for source in theme.sources), _USED
                )

    def _strengthened(self, memory: Memory, sources: Sequence[Memory]) -> Memory:
        """Its fading starts afresh. What the user wrote or confirmed changes in no other way."""
        ctx, ids = self._ctx, tuple(source.id for source in sources)
        changes: dict[str, Any] = {}
        if not memory.trusted:
            every = [*ctx.store.memories.by_id(memory.derived_from).values(), *sources]
            importance = max(memory.importance, theme_rules.importance(every))
            cited = (memory.derived_from + ids)[-limits.LIST_ITEMS :]
            changes = {"importance": importance, "derived_from": cited}
        if memory.state == "archived":
            taken = writing.key_holder(ctx, memory.project, memory.key)
            changes |= {"state": "active", "key": None if taken else memory.key}
        stronger = strength.renewed(replace(memory, **changes), ctx.now(), ctx.decay(self._project))
        if self._dry_run:
            return stronger
        if not changes:
            return writing.retrace(ctx, stronger, "memory.strengthened", sources=list(ids))
        logged: dict[str, object] = {"sources": list(ids)}
        return writing.revise(
            ctx, memory, "memory.strengthened", logged=logged, trace=stronger.trace, **changes
        )

    def _suggest(self, theme: Theme) -> Change | None:
        draft = _draft(theme)
        with self._ctx.store.snapshot() if self._dry_run else self._ctx.store.write():
            earlier = self._ctx.store.suggestions.find(
                self._view, statuses=("pending", "dismissed"), content=draft.content
            )
            if earlier or self._was_erased(theme) or not self._still_free(theme.sources):
                return None
            made = None
            if not self._dry_run:
                reason = f"Captured {len(theme.sources)} times"
                made = propose(self._ctx, draft, self._project, proposer=SOURCE, reason=reason).id
        return Change("suggested", made, draft.content, draft.importance, draft.derived_from)

    def _holder(self, theme: Theme) -> Memory | None:
        """The active or faded long-term memory that a theme belongs to, as it now stands."""
        if theme.known_as:
            current = self._ctx.store.memories.get(theme.known_as.id)
            unchanged = current and current.version == theme.known_as.version
            return current if current and (unchanged or current.state == "active") else None
        same = Filter(view=self._view, kinds=("long_term",), digest=digest(theme.statement))
        known, _ = self._known_and_retired(self._own(replace(same, states=("active", "archived"))))
        return next(iter(known), None)

    def _still_free(self, sources: Sequence[Memory]) -> bool:
        """Whether none was edited, erased, or taken by another run since it was read."""
        memories = self._ctx.store.memories
        current = memories.by_id(memory.id for memory in sources)
        if any(current.get(source.id, source).version != source.version for source in sources):
            return False
        citing = (other for source in sources for other in memories.derived_from(source.id))
        return len(current) == len(sources) and not any(
            other.kind == "long_term" and other.source == SOURCE and other.owner == self._ctx.owner
            for other in citing
        )

    def _was_erased(self, theme: Theme) -> bool:
        ids = [source.id for source in theme.sources]
        return markers.is_relearned(self._ctx, theme.statement, ids, self._view)

    def _own(self, wanted: Filter) -> list[Memory]:
        return [
            memory
            for memory in self._ctx.store.memories.each(wanted)
            if memory.owner == self._ctx.owner
        ]

    def _recent(self, wanted: Filter) -> list[Memory]:
        found = self._ctx.store.memories.find(wanted, order="newest", limit=MOST_SOURCES)
        return [memory for memory in reversed(found) if memory.owner == self._ctx.owner]

    def _fingerprint(self, *ids: str) -> str:
        """Equal for two runs that would give the same result."""
        embedder = vectors.coverage(self._ctx)
        return digest(repr((self._settings, embedder.available and embedder.model, ids)))

    def _remembered(self, what: str) -> object:
        return self._ctx.store.state.get(SOURCE, f"{what} {self._project} {self._ctx.owner}")

    def _remember(self, what: str, fingerprint: str) -> None:
        name = f"{what} {self._project} {self._ctx.owner}"
        self._ctx.store.state.set(SOURCE, name, fingerprint, self._ctx.now())


def _draft(theme: Theme) -> Draft:
    return validation.checked(
        Draft(
            content=theme.statement,
            kind="long_term",
            author="model",
            source=SOURCE,
            tags=theme_rules.shared_tags(theme.sources),
            importance=theme_rules.importance(theme.sources),
            derived_from=tuple(memory.id for memory in theme.sources[: limits.LIST_ITEMS]),
            conversation=next(
                (source.conversation for source in theme.sources if source.source == LEARNED), None
            ),
        )
    )
