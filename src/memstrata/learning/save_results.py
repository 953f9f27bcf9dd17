"""Keeping what a model found in a batch: checking each result, then suggesting or writing it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.drafts import new_memory
from memstrata.core.proposing import Lint, propose, reject
from memstrata.domain import validation
from memstrata.domain.completion import completed
from memstrata.domain.errors import UsageError
from memstrata.domain.kinds import KINDS
from memstrata.domain.lint import fault_of, gist
from memstrata.domain.memory import Draft, Memory
from memstrata.domain.suggestion import Action
from memstrata.learning.pipeline_report import Step
from memstrata.learning.pipeline_steps import Result, Transition
from memstrata.learning.suggestions import said_over

SOURCE = "processing"

_COMPLAINTS = {
    "uncited": "cited nothing, or ids that were not in the batch",
    "invalid": "had a value that is out of range or missing",
    "copied": "only copied a source",
    "empty": "had no text",
    "placeholder": "had only placeholder text",
}


class Harvest:
    """Takes one step's batches. Each one's results and progress commit together, or not at all."""

    def __init__(self, ctx: Context, transition: Transition, step: Step, auto: bool) -> None:
        self._ctx = ctx
        self._transition = transition
        self._step = step
        self._auto = auto
        self._lint = Lint(ctx, step.project)

    def keep(self, sources: Sequence[Memory], results: Sequence[Result]) -> str | None:
        """Returns what was wrong with the results, if that leaves sources unprocessed."""
        ctx, step = self._ctx, self._step
        with ctx.store.write():
            current = self._current(sources)
            rejected: Counter[str] = Counter()
            cited: set[str] = set()
            for result in results:
                rests_on = _cited(result, sources)
                if not all(source.id in current for source in rests_on):
                    rejected["overtaken"] += 1
                    continue
                fault = self._take(result, rests_on, sources) if rests_on else "uncited"
                rejected.update([fault] if fault else [])
                if fault in (None, "duplicate"):
                    cited.update(source.id for source in rests_on)
            # After an invalid result, there is no telling which source it was about.
            spoilt = rejected.keys() & {"uncited", "invalid", "overtaken"} or (
                rejected and not cited
            )
            done = cited if spoilt else current
            ctx.store.memories.mark_processed(done, step.transition)
            ctx.audit(
                "process.batch", transition=step.transition, sources=sorted(done), rejected=rejected
            )
        step.processed += len(done)
        step.rejected = dict(Counter(step.rejected) + rejected)
        complaints = [
            f"{rejected[fault]} of {len(results)} results {complaint}"
            for fault, complaint in _COMPLAINTS.items()
            if rejected[fault]
        ]
        return ", and ".join(complaints) if complaints and done != current else None

    def _current(self, sources: Sequence[Memory]) -> set[str]:
        """The sources that were not changed, or taken by another run, while the model thought."""
        store = self._ctx.store
        now = store.memories.by_id(source.id for source in sources)
        unchanged = {
            source.id
            for source in sources
            if (one := now.get(source.id))
            and (one.state, one.text, one.project) == ("active", source.text, source.project)
        }
        return unchanged - store.memories.read_by(self._step.transition, unchanged)

    def _take(
        self, result: Result, sources: Sequence[Memory], batch: Sequence[Memory]
    ) -> str | None:
        """Suggest or write one result. Returns the reason if it is turned away."""
        ctx, project, name = self._ctx, self._step.project, self._step.transition
        draft = replace(
            result.draft(self._transition.target),
            source=SOURCE,
            derived_from=tuple(source.id for source in sources),
        )
        if fault_of(draft.content) == "empty":
            reject(ctx, draft, project, name, "empty")
            return "empty"
        try:
            draft = completed(validation.checked(_dated(draft, sources)))
        except UsageError:
            return "invalid"
        if _copies(draft, batch):
            return "copied"
        held = writing.key_holder(ctx, project, draft.key)
        if held and held.kind != draft.kind:
            draft, held = replace(draft, key=None), None
        wanted = said_over(held, draft) if held else draft
        if fault := self._lint.fault(wanted, held):
            reject(ctx, draft, project, name, fault)
            return fault
        if not self._auto or (held and held.trusted):
            action: Action = "edit" if held else "create"
            made = propose(ctx, wanted, project, action=action, target=held, proposer=name)
            self._step.suggestions.append(made)
        else:
            self._step.memories.append(self._write(wanted, held))
            self._lint.admit(wanted)
        return None

    def _write(self, draft: Draft, held: Memory | None) -> Memory:
        ctx = self._ctx
        logged: dict[str, object] = {"transition": self._step.transition}
        if held is None:
            memory = new_memory(ctx, draft, self._step.project)
            return writing.insert(ctx, memory, "memory.promoted", **logged)
        return writing.change(
            ctx,
            held,
            "memory.promoted",
            logged=logged,
            content=draft.content,
            details=draft.details,
            derived_from=draft.derived_from,
        ).memory


def _cited(result: Result, sources: Sequence[Memory]) -> list[Memory]:
    """The sources that a result cites; none at all if any id is not from the batch."""
    found = {}
    for given in result.sources:
        cited = given.strip(" []").lower()
        match = (
            source
            for source in sources
            if source.id.startswith(cited) and cited.startswith(source.short_id)
        )
        if (source := next(match, None)) is None:
            return []
        found[source.id] = source
    return list(found.values())


def _copies(draft: Draft, sources: Sequence[Memory]) -> bool:
    """Whether it only repeats a source, as small models do. That is no fault in a note."""
    if KINDS[draft.kind].family != "identity":
        return False
    # An episode's objective may well be a goal.
    objectives = [] if draft.kind == "goal" else [source.content for source in sources]
    return gist(draft.content) in map(gist, [*objectives, *(source.text for source in sources)])


def _dated(draft: Draft, sources: Sequence[Memory]) -> Draft:
    """An episode happened when its sources did."""
    if draft.kind != "episode":
        return draft
    return replace(draft, occurred_at=max(source.occurred_at for source in sources))
