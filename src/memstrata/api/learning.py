"""The calls for learning and upkeep, and `m.suggestions`."""

import builtins
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Literal

import memstrata
from memstrata.api import services
from memstrata.api.choices import Kind, Provider, Status
from memstrata.api.group import Group, arguments
from memstrata.domain.memory import Memory, Scope
from memstrata.domain.times import When
from memstrata.domain.view import Reach


class Learning(Group):
    """Drawing memories from evidence, with or without a language model."""

    def process(
        self,
        auto_promote: bool = False,
        force: bool = False,
        *,
        transitions: str | Iterable[str] = (),
        scope: Reach | None = None,
        limit: int | None = None,
        batch_size: int | None = None,
        progress: Callable[[str, int, int, int], object] | None = None,
    ) -> "memstrata.ProcessReport":
        """Run the transitions in order. Results are suggestions, or with `auto_promote` memories.

        `force` runs those under their threshold too. `limit` caps the sources that each one reads.
        A failure of the model is in the report's `failures`, and its sources wait for the next run.
        """
        return self._do(services.pipeline.process, **arguments(locals()))

    def process_status(self, scope: Reach | None = None) -> "memstrata.ProcessStatus":
        """The bound model, and how many sources wait for each transition. It needs no model."""
        return self._do(services.pipeline.process_status, scope)

    def extract_suggestions(
        self,
        raw_ids: str | Iterable[str] = (),
        *,
        since: When | None = None,
        scope: Reach | None = None,
        limit: int | None = None,
    ) -> "list[memstrata.Suggestion]":
        """Suggest the decisions, preferences and lessons in raw entries; by default in all of them.

        Nothing is suggested twice. With a `limit`, the most recently captured come first.
        """
        return self._do(
            services.extraction.extract_suggestions, raw_ids, since=since, scope=scope, limit=limit
        )

    def detect_significance(self, text: str) -> "memstrata.Significance":
        """Whether `process` would show `text` to a model, and why. It works as a bool."""
        return self._do(services.extraction.detect_significance, text)

    def promote(
        self, limit: int = 20, *, actions: Literal["commands", "tools"] = "commands"
    ) -> str:
        """A prompt that asks its reader to draw beliefs from the latest `limit` episodes.

        It closes with shell commands, or with `actions="tools"` with the MCP tools to call.
        """
        return self._do(services.promote.promote, limit, actions=actions)

    def model_set(
        self,
        provider: Provider | Callable[[str], object],
        name: str | None = None,
        *,
        base_url: str | None = None,
        key_env: str | None = None,
        context: int | None = None,
        timeout: float | None = None,
        retries: int | None = None,
    ) -> "memstrata.Binding":
        """Bind the model `name` of `openai`, `anthropic`, `ollama` or `llama.cpp`, and save that.

        `provider` may instead be a function from a prompt to a reply, which is bound until the
        instance is dropped. `key_env` names the environment variable that holds the key.
        """
        return self._do(services.binding.set_model, **arguments(locals()))

    def model_show(self) -> "memstrata.Binding | None":
        """The bound model, or None."""
        return self._do(services.binding.show_model)

    def model_clear(self) -> "memstrata.Binding | None":
        """Unbind the model and return what it was. Unbinding a function changes no setting."""
        return self._do(services.binding.clear_model)

    def epoch_list(self, scope: Scope | None = None) -> "list[memstrata.Epoch]":
        """Your epochs, oldest first; the last is still open if it has no `ended_at`."""
        return self._do(services.epochs.list_epochs, scope)

    def epoch_close(
        self, summary: str | None = None, scope: Scope | None = None
    ) -> "memstrata.Epoch":
        """End the open epoch, with a `summary` if you have one. The next memory opens another."""
        return self._do(services.epochs.close_epoch, summary, scope)

    def epoch_memories(self, number: int | None = None, scope: Scope | None = None) -> list[Memory]:
        """The records, experience and identity from one epoch, by default the latest."""
        return self._do(services.epochs.epoch_memories, number, scope)

    def summary_write(
        self, text: str | None = None, epoch: int | None = None, scope: Scope | None = None
    ) -> Memory:
        """Set a closed epoch's summary, by default the last's. With no text a model writes it."""
        return self._do(services.epochs.write_summary, text, epoch, scope)

    def summary_list(self, scope: Scope | None = None) -> list[Memory]:
        """The summaries of your epochs, oldest first."""
        return self._do(services.epochs.summaries, scope)

    def summary_show(self, epoch: int | None = None, scope: Scope | None = None) -> Memory:
        """The summary of a closed epoch, by default the last."""
        return self._do(services.epochs.summary, epoch, scope)

    def narrative_write(self, text: str | None = None, scope: Scope | None = None) -> Memory:
        """Set the story so far. With no text the model writes it from the summaries."""
        return self._do(services.epochs.write_narrative, text, scope)

    def narrative_show(self, scope: Scope | None = None) -> Memory | None:
        """The story so far, if one has been written."""
        return self._do(services.epochs.narrative, scope)

    def maintain(self, *, if_due: bool = False) -> "memstrata.Maintenance | None":
        """Do all upkeep now, for every owner and project in the stack.

        It fills in vectors, consolidates, archives faded long-term memories, expires suggestions
        and closes old epochs; a bound model writes summaries and the narrative. With `if_due` it
        returns None, and does nothing, unless the schedule calls for a run and no other process has
        begun one.
        """
        return self._do(services.maintenance.maintain, if_due=if_due)

    def maintaining(self) -> AbstractContextManager[None]:
        """Run maintenance on a thread, whenever it is due, for as long as the block lasts.

        A run that is cut short keeps what it has written and stays due, so the next process goes
        on. Between runs, new memories get their vectors within a minute.
        """
        return self._do(services.maintenance.in_background)


class Suggestions(Group):
    """Proposed memories and changes, which wait to be accepted or dismissed."""

    def list(
        self,
        status: Status | Literal["all"] = "pending",
        *,
        kind: Kind | None = None,
        scope: Reach | None = None,
        limit: int | None = None,
    ) -> "builtins.list[memstrata.Suggestion]":
        """Your suggestions, oldest first. `status` may also be `all`."""
        return self._do(
            services.suggestions.list_suggestions, status, kind=kind, scope=scope, limit=limit
        )

    def show(self, suggestion_id: str) -> "memstrata.Suggestion":
        """One of your suggestions, by any unique prefix of its id."""
        return self._do(services.suggestions.get, suggestion_id)

    def accept(
        self,
        suggestion_id: str,
        content: str | None = None,
        *,
        kind: Kind | None = None,
        key: str | None = None,
        tags: Iterable[str] | None = None,
        importance: float | None = None,
        confidence: float | None = None,
        scope: Scope | None = None,
        revision: int | None = None,
    ) -> Memory:
        """Carry out a suggestion, with any edits. It returns the memory written or changed.

        `revision` is that of its effect's target when you looked, or 0 if there was none.
        """
        return self._do(services.suggestions.accept, **arguments(locals()))

    def dismiss(self, suggestion_id: str) -> "memstrata.Suggestion":
        """Turn a suggestion down for good: the same thing is not suggested again."""
        return self._do(services.suggestions.dismiss, suggestion_id)

    def accept_all(
        self,
        suggestion_ids: Iterable[str],
        content: str | None = None,
        *,
        kind: Kind | None = None,
        key: str | None = None,
        tags: Iterable[str] | None = None,
        importance: float | None = None,
        confidence: float | None = None,
        scope: Scope | None = None,
    ) -> builtins.list[Memory]:
        """`accept` for several, each with the same edits: all of them, or none."""
        return self._do(services.suggestions.accept_all, **arguments(locals()))

    def dismiss_all(self, suggestion_ids: Iterable[str]) -> "builtins.list[memstrata.Suggestion]":
        """`dismiss` for several: all of them, or none."""
        return self._do(services.suggestions.dismiss_all, suggestion_ids)

    def related(self, suggestion_id: str) -> tuple[Memory | None, builtins.list[Memory]]:
        """The memory that a suggestion would change, if any, and those that it cites."""
        return self._do(services.suggestions.related, self.show(suggestion_id))

    def effect(self, suggestion_id: str) -> "memstrata.Effect":
        """What accepting a suggestion would do, as things stand. Nothing is changed."""
        return self._do(services.suggestions.effect, suggestion_id)

    def reopen(self, suggestion_id: str) -> "memstrata.Suggestion":
        """Take back an acceptance or a dismissal. It is a conflict if its memory has changed."""
        return self._do(services.suggestions.reopen, suggestion_id)

    def expire(self, days: float | None = None) -> "builtins.list[memstrata.Suggestion]":
        """Close and return your suggestions that have waited for `days`, by default a week."""
        return self._do(services.suggestions.expire, days)

    def extract(
        self,
        raw_ids: str | Iterable[str] = (),
        *,
        since: When | None = None,
        scope: Reach | None = None,
        limit: int | None = None,
    ) -> "builtins.list[memstrata.Suggestion]":
        """Suggest the decisions, preferences and lessons in raw entries; by default in all of them.

        Nothing is suggested twice. With a `limit`, the most recently captured come first.
        """
        return self._do(
            services.extraction.extract_suggestions, raw_ids, since=since, scope=scope, limit=limit
        )


class WhatWasLearned(Group):
    """The rules, commands, episodes and quotes that came from conversations."""

    def list(
        self, *, since: When | None = None, scope: Reach | None = None, limit: int | None = 50
    ) -> "builtins.list[memstrata.Learned]":
        """The last learned first, each with the messages that it came from."""
        return self._do(services.review.list_learned, since=since, scope=scope, limit=limit)

    def dismiss(
        self, ids: str | Iterable[str], *, revision: int | None = None
    ) -> "builtins.list[memstrata.Learned]":
        """Drop these, all or none. They are not learned again, even in other words."""
        return self._do(services.review.dismiss, ids, revision=revision)

    def keep(
        self, memory_id: str, text: str | None = None, *, revision: int | None = None
    ) -> "memstrata.Learned":
        """Confirm one, so that it does not fade; with `text`, in those words."""
        return self._do(services.review.keep, memory_id, text, revision=revision)
