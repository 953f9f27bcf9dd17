"""One transition at work on one scope: batching its sources and asking the model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from memstrata.core.context import Context
from memstrata.core.writing import scope_view
from memstrata.domain.budget import tokens
from memstrata.domain.kinds import KINDS
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import block, prompt_line, quoted, shorten
from memstrata.domain.view import Filter, View
from memstrata.learning.pipeline_report import Step
from memstrata.learning.pipeline_steps import (
    Result,
    Transition,
)
from memstrata.learning.save_results import Harvest
from memstrata.learning.significance import detect_significance
from memstrata.llm.batching import packed, pages
from memstrata.llm.dialogue import ContextError, ReplyError
from memstrata.llm.language import LanguageModel

Progress = Callable[[str, int, int, int], object]
"""Hears the transition, its sources dealt with, its sources in all, and the run's tokens."""

_FAILURES_TO_GIVE_UP = 3
_MOST_KNOWN = 20
_LONGEST_KNOWN = 200
_LEAST_ROOM = 128
_KNOWN = "Already known; leave these out unless you have something to add:"


def unread_by(ctx: Context, transition: Transition, project: str | None) -> Filter:
    view = scope_view(ctx.owner, project)
    return Filter(view=view, kinds=(transition.source,), pending_step=transition.name)


class TransitionRun:
    """Fills in its `step` as it goes. The store is never locked while the model is asked."""

    def __init__(
        self,
        ctx: Context,
        model: LanguageModel,
        transition: Transition,
        step: Step,
        auto: bool,
        progress: Progress | None,
    ) -> None:
        self._ctx = ctx
        self._model = model
        self._transition = transition
        self._step = step
        self._harvest = Harvest(ctx, transition, step, auto)
        self._progress = progress
        self._small_talk: list[str] = []
        self._shown = 0
        self._room = model.room(transition.instructions, transition.form) - tokens(block([]))

    def run(self, limit: int | None, size: int) -> None:
        step = self._step
        step.ran = True
        total = min(step.pending, limit or step.pending)
        unread = self._ctx.store.memories.each(unread_by(self._ctx, self._transition, step.project))
        failures = 0
        self._report(total)
        for batch in self._batches(self._significant(islice(unread, total)), size):
            self._settle_small_talk()
            failures = 0 if self._read(batch) else failures + 1
            self._shown += len(batch)
            self._report(total)
            if failures == _FAILURES_TO_GIVE_UP:
                step.failures.append(f"gave up after {failures} failed batches in a row")
                return
        if self._settle_small_talk():
            self._report(total)

    def _report(self, total: int) -> None:
        if self._progress:
            done = self._shown + self._step.small_talk
            self._progress(self._step.transition, done, total, self._model.usage.total)

    def _significant(self, sources: Iterable[Memory]) -> Iterator[Memory]:
        for source in sources:
            if source.kind != "raw" or detect_significance(source.content):
                yield source
            else:
                self._small_talk.append(source.id)

    def _settle_small_talk(self) -> bool:
        ids, self._small_talk = self._small_talk, []
        if ids:
            with self._ctx.store.write():
                self._ctx.store.memories.mark_processed(ids, self._step.transition)
                self._ctx.audit("process.skipped", transition=self._step.transition, count=len(ids))
            self._step.small_talk += len(ids)
            self._step.processed += len(ids)
        return bool(ids)

    @property
    def _shows_known(self) -> bool:
        return KINDS[self._transition.target].family == "identity"

    @property
    def _source_room(self) -> int:
        return self._room * 3 // 4 if self._shows_known else self._room

    def _batches(self, sources: Iterable[Memory], size: int) -> Iterator[list[Memory]]:
        return packed(sources, prompt_line, self._source_room, size)

    def _read(self, batch: list[Memory]) -> bool:
        """Ask about one batch and keep the results. Returns whether that got anywhere."""
        before = self._step.processed
        # What was erased since the sources were listed must not be sent anywhere.
        stored = self._ctx.store.memories.by_id(source.id for source in batch).values()
        active = {memory.id: memory for memory in stored if memory.state == "active"}
        batch = [active[source.id] for source in batch if source.id in active]
        parts = list(self._batches(batch, len(batch)))
        if len(parts) != 1:
            outcomes = [self._read(part) for part in parts]
            return any(outcomes) or not parts
        try:
            results = [result for lines in self._requests(batch) for result in self._ask(lines)]
        except ReplyError as error:
            if isinstance(error, ContextError):
                if self._room // 2 < _LEAST_ROOM:
                    raise
                self._room //= 2
                return self._read(batch)
            complaint: str | None = str(error)
        else:
            complaint = self._harvest.keep(batch, results)
        done = self._step.processed - before
        if complaint:
            left = len(batch) - done
            self._step.failures.append(
                f"{complaint}; {left} of {len(batch)} sources stay unprocessed"
            )
        return bool(done) or not complaint

    def _requests(self, batch: Sequence[Memory]) -> list[list[str]]:
        """The lines of each request: one for a batch, but several for a source that is too long."""
        first = batch[0]
        if len(batch) == 1:
            parts = pages(first.text, lambda text: prompt_line(first, text), self._source_room)
            return [[line] for line in parts]
        # A capture that is repeated is shown once. Episodes that read alike are each an event.
        told = {
            (memory.speaker, memory.text) if memory.kind == "raw" else memory.id: memory
            for memory in batch
        }
        return [[prompt_line(source) for source in told.values()]]

    def _ask(self, lines: list[str]) -> list[Result]:
        transition = self._transition
        known = self._known() if self._shows_known else []
        material = block([*known, "Memories to read:", *lines] if known else lines)
        results: list[Result] = self._model.ask(
            transition.instructions, material, transition.form
        ).items
        return results

    def _known(self) -> list[str]:
        """The latest of the target kind, so that the model does not say them again in new words."""
        view = View(self._ctx.owner, self._step.project)
        wanted = Filter(view=view, kinds=(self._transition.target,))
        held = self._ctx.store.memories.find(wanted, order="changed", limit=_MOST_KNOWN)
        lines = [f"- {quoted(shorten(memory.text, _LONGEST_KNOWN))}" for memory in held]
        room = self._room - self._source_room - 2 * tokens(_KNOWN)
        fitting = next(packed(lines, str, room, _MOST_KNOWN), [])
        return [_KNOWN, *fitting] if fitting and tokens(fitting[0]) < room else []
