"""Suggesting what captured text states outright. No model is involved."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from memstrata.core.context import Context
from memstrata.core.lookup import resolve_active
from memstrata.core.proposing import Lint, earlier_suggestions, propose
from memstrata.domain import validation
from memstrata.domain.lint import gist
from memstrata.domain.memory import Draft, Memory, new_id
from memstrata.domain.suggestion import Suggestion
from memstrata.domain.times import When, parse_time
from memstrata.domain.view import Filter
from memstrata.learning import significance
from memstrata.learning.outright_statements import stated
from memstrata.learning.significance import Significance

SOURCE = "extraction"

_MOST_CITED = 5
_PER_WRITE = 100


def extract_suggestions(
    ctx: Context,
    raw_ids: str | Iterable[str] = (),
    *,
    since: When | None = None,
    scope: str | None = None,
    limit: int | None = None,
) -> list[Suggestion]:
    """Suggest the decisions, preferences and lessons in raw entries; by default in all of them.

    Nothing is suggested twice. With a `limit`, the most recently captured come first.
    """
    most = None if limit is None else validation.count(limit, "the limit")
    named = [
        resolve_active(ctx, raw_id, kinds=("raw",)) for raw_id in validation.several(raw_ids, "ids")
    ]
    after = parse_time(since, now=ctx.now()) if since else None
    every = Filter(view=ctx.view(scope), kinds=("raw",), since=after)
    found = _gathered(named or ctx.store.memories.each(every))
    if most:
        found.reverse()
    ctx = replace(ctx, correlation_id=new_id(), author="model")
    lints = {project: Lint(ctx, project, to_confirm=True) for project, _ in found}
    made: list[Suggestion] = []
    for start in range(0, len(found), _PER_WRITE):
        with ctx.store.write():
            for project, draft in found[start : start + _PER_WRITE]:
                if _is_new(ctx, draft, project) and not lints[project].fault(draft):
                    made.append(propose(ctx, draft, project, proposer=SOURCE))
                if len(made) == most:
                    return made
    return made


def detect_significance(ctx: Context, text: str) -> Significance:
    """Whether the pipeline would show `text` to a model, and why. The result works as a bool."""
    return significance.detect_significance(validation.storable(text, "the text"))


def _gathered(entries: Iterable[Memory]) -> list[tuple[str | None, Draft]]:
    """Each statement once for each project, citing the first few entries that hold it."""
    found: dict[tuple[str | None, str], Draft] = {}
    for entry in entries:
        for draft in _drafts(entry):
            key = entry.project, gist(draft.content)
            first = found.setdefault(key, draft)
            if entry.id not in first.derived_from and len(first.derived_from) < _MOST_CITED:
                found[key] = replace(first, derived_from=(*first.derived_from, entry.id))
    return [(project, draft) for (project, _), draft in found.items()]


def _drafts(entry: Memory) -> Iterator[Draft]:
    named = entry.speaker not in (None, entry.details.get("role"), "user", "assistant")
    for kind, text in stated(_own_words(entry)):
        # In an assistant's message, `always ...` is advice and `let's use ...` a plan of its own.
        if kind == "lesson" or entry.author == "user" or entry.conversation is None:
            yield Draft(
                content=f"{entry.speaker}: {text}" if named else text,
                kind=kind,
                author="model",
                source=SOURCE,
                occurred_at=entry.occurred_at,
                derived_from=(entry.id,),
            )


def _own_words(entry: Memory) -> str:
    """What a person pasted into a conversation is not what they decided or prefer."""
    if entry.conversation is None or entry.author != "user":
        return entry.content
    from memstrata.learning.own_words import typed

    return "\n\n".join(entry.content[start:end] for start, end in typed(entry.content))


def _is_new(ctx: Context, draft: Draft, project: str | None) -> bool:
    """Whether its sources still stand, and have not led to it before, whatever became of that."""
    sources = ctx.store.memories.by_id(draft.derived_from).values()
    if any(source.state != "active" for source in sources):
        return False
    earlier = earlier_suggestions(ctx, draft, project)
    cited = {source for suggestion in earlier for source in suggestion.draft.derived_from}
    return not cited.issuperset(draft.derived_from)
