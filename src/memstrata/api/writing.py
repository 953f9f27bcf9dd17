"""The calls that write one kind of memory each, and `ingest`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import memstrata
from memstrata.api import calls, services
from memstrata.api.choices import File, GoalPriority, Kind, Message
from memstrata.api.group import Group, arguments
from memstrata.domain.memory import Actor, Memory, Scope
from memstrata.domain.times import When


class Writing(Group):
    """Each call takes the options of `remember`."""

    def write(
        self,
        content: str,
        kind: Kind = "fact",
        key: str | None = None,
        *,
        details: Mapping[str, Any] | None = None,
        taken_key: Literal["revise", "conflict"] = "revise",
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> "memstrata.Written":
        """Write a memory of any kind, and say whether it was created, reinforced or revised.

        `details` are the kind's own fields, such as an episode's `outcome`. A model's change to the
        user's memory is only suggested.
        """
        return self._do(calls.write, **arguments(locals()))

    def raw(
        self,
        text: str,
        *,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Capture text as it is, to be searched now and learned from later."""
        return self._do(services.entries.raw, **arguments(locals()))

    def episode(
        self,
        objective: str,
        outcome: str,
        lessons: Iterable[str] = (),
        *,
        outcome_type: Literal["success", "partial", "failure"] | None = None,
        arousal: float | None = None,
        valence: float | None = None,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Record what was tried and how it went. `arousal`, from 0 to 1, slows its fading."""
        return self._do(services.entries.episode, **arguments(locals()))

    def note(
        self,
        text: str,
        *,
        type: str | None = None,
        reason: str | None = None,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Jot down something that may fade if it is never needed."""
        return self._do(services.entries.note, **arguments(locals()))

    def value(
        self,
        name: str,
        statement: str,
        priority: int | None = None,
        *,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """State a principle. Stating a `name` again revises it."""
        return self._do(services.entries.value, **arguments(locals()))

    def goal(
        self,
        title: str,
        description: str | None = None,
        priority: GoalPriority | None = None,
        *,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Set a goal; `priority` is low, medium or high."""
        return self._do(services.entries.goal, **arguments(locals()))

    def drive_set(
        self,
        type: str,
        intensity: float,
        focus: Iterable[str] = (),
        *,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Set how strong a motive is, from 0 to 1. Setting a `type` again revises it."""
        return self._do(services.entries.drive, **arguments(locals()))

    def relation_add(
        self,
        name: str,
        *,
        type: str | None = None,
        notes: str | None = None,
        sentiment: float | None = None,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        confidence: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Describe a person, team or system. Adding a `name` again revises it."""
        return self._do(services.entries.relationship, **arguments(locals()))

    def belief_add(
        self,
        statement: str,
        confidence: float | None = None,
        *,
        scope: Scope | None = None,
        author: Actor | None = None,
        tags: Iterable[str] = (),
        importance: float | None = None,
        protected: bool = False,
        derived_from: Iterable[str] = (),
        occurred_at: When | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Hold a statement to be true, with a confidence from 0 to 1."""
        return self._do(services.entries.belief, **arguments(locals()))

    def ingest(
        self,
        source: Iterable[Message] | File | Iterable[File],
        *,
        embed: bool = True,
        scope: Scope | None = None,
        progress: Callable[[str, int, int | None], None] | None = None,
    ) -> "memstrata.IngestReport":
        """Store messages given as dicts, or what is in files, folders and binary streams."""
        return self._do(
            services.ingesting.ingest, source, embed=embed, scope=scope, progress=progress
        )
