"""The calls for strength and fading, and `m.long_term`."""

from collections.abc import Iterable

import memstrata
from memstrata.api import services
from memstrata.api.group import Group, arguments
from memstrata.domain.memory import Actor, Memory, Scope
from memstrata.domain.times import When
from memstrata.domain.view import Reach


class Strength(Group):
    """What makes a memory last, and what archives it."""

    def record_access(self, memory_id: str) -> Memory:
        """Count one use of a memory, which strengthens it once a day at most."""
        return self._do(services.forgetting.record_access, memory_id)

    def verify_memory(self, memory_id: str, evidence: str | None = None) -> Memory:
        """Close half the gap to full strength. A model's memory is also confirmed by it."""
        return self._do(services.forgetting.verify, memory_id, evidence)

    def weaken_memory(self, memory_id: str, amount: float = 0.1) -> Memory:
        """Take `amount` off a memory's strength, down to 0."""
        return self._do(services.forgetting.weaken, memory_id, amount)

    def forget_memory(self, memory_id: str, reason: str | None = None) -> Memory:
        """Archive one memory, whatever its strength. `recover` brings it back."""
        return self._do(services.forgetting.forget, memory_id, reason)

    forget_execute = forget_memory

    def recover(self, memory_id: str) -> Memory:
        """Bring back an archived or dormant memory at strength 0.2, where it stays for a week."""
        return self._do(services.forgetting.recover, memory_id)

    forget_recover = recover

    def forget_candidates(
        self, limit: int | None = None, scope: Reach | None = None
    ) -> list[Memory]:
        """What `forget_run` would archive, weakest first: dormant, unprotected memories."""
        return self._do(services.forgetting.candidates, limit, scope)

    def forget_strength(self, memory_id: str) -> "memstrata.StrengthReport":
        """A memory's strength, the reasons for it, and when it will reach the next tier."""
        return self._do(services.explain_strength.explain_strength, memory_id)

    def forget_protect(self, memory_id: str, protected: bool = True) -> Memory:
        """Return a memory to full strength and keep it there, or with False let it fade again."""
        return self._do(services.forgetting.protect, memory_id, protected)

    def forget_run(self, dry_run: bool = False, scope: Reach | None = None) -> list[Memory]:
        """Archive every candidate, unless it is a `dry_run`, and return them as they stood."""
        return self._do(services.forgetting.run, dry_run, scope)

    def forget_list(self, limit: int | None = 50, scope: Reach | None = None) -> list[Memory]:
        """Archived memories, the most recently archived first."""
        return self._do(services.forgetting.forgotten, limit, scope)

    def forget_reasons(self) -> dict[str, str]:
        """Why each archived memory went, by id, where that is known."""
        return self._do(services.forgetting.reasons_forgotten)

    def anxiety(self) -> "memstrata.Anxiety":
        """A number from 0 to 100. Its `dimensions` say what raises it and what lowers it."""
        return self._do(services.anxiety.anxiety)


class LongTerm(Group):
    """Distilled knowledge, which decays unless it is retrieved."""

    def create(
        self,
        content: str,
        importance: float = 0.5,
        tags: Iterable[str] = (),
        source: str = "manual",
        *,
        scope: Scope | None = None,
        author: Actor | None = None,
        derived_from: Iterable[str] = (),
    ) -> Memory:
        """Keep knowledge directly. Its strength starts at its `importance`, from 0 to 1."""
        return self._do(
            services.long_term.create,
            content,
            importance,
            tags,
            source,
            scope=scope,
            author=author,
            derived_from=derived_from,
        )

    def get(self, memory_id: str) -> Memory:
        """One long-term memory. The retrieval counts, and the result includes it."""
        return self._do(services.long_term.get, memory_id)

    def search(
        self,
        query: str,
        limit: int = 10,
        min_strength: float | None = None,
        *,
        tags: Iterable[str] = (),
        scope: Reach | None = None,
    ) -> list[Memory]:
        """The best matches, each then strengthened. `min_strength` defaults to the threshold."""
        return self._do(
            services.long_term.search, query, limit, min_strength, tags=tags, scope=scope
        )

    def find(
        self,
        query: str,
        limit: int = 10,
        min_strength: float | None = None,
        *,
        tags: Iterable[str] = (),
        scope: Reach | None = None,
    ) -> "list[memstrata.Hit]":
        """`search`, with the scores."""
        return self._do(services.long_term.find, **arguments(locals()))

    def boost(self, memory_id: str, amount: float = 0.2, reason: str | None = None) -> Memory:
        """Add `amount` to its strength, up to 1. The gain decays at the same rate as the rest."""
        return self._do(services.long_term.boost, memory_id, amount, reason)

    def restore(self, memory_id: str) -> Memory:
        """Bring back an archived memory as strong as when it was new, and at least 0.2."""
        return self._do(services.long_term.restore, memory_id)

    def consolidate(
        self, *, since: When | None = None, dry_run: bool = False
    ) -> "memstrata.Consolidation":
        """Distil what recurs among your episodes, in this project and globally.

        A theme becomes a long-term memory, or strengthens the one that holds it already. What
        recurs in captured text becomes a suggestion. `since` leaves out what happened before a
        time, and `dry_run` reports without saving. With nothing new to read, a run changes nothing.
        """
        return self._do(services.consolidation.consolidate, since=since, dry_run=dry_run)
