"""What a model can do with memory. MCP and the chat offer these; each returns text for the model.

A docstring here is the tool's description, and every character of it is paid for in each
conversation. All that holds stored text comes back inside the marked block, so it is read as data
and is never captured again.
"""

from typing import Any, Literal

from memstrata.api.stack import stack_of
from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.budget import CONTEXT_BUDGET
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import LOW_TRUST, block, prompt_line, quoted, shorten
from memstrata.domain.suggestion import Suggestion
from memstrata.records import contradictions
from memstrata.records.record_lines import for_model, head

Reach = Literal["project", "global", "all"]

MOST_RESULTS = 50
_PREVIEW_CHARS = 1000
_NOTHING = "No memory bears on that."
_LOW_TRUST_NOTE = (
    f"Entries marked {LOW_TRUST} come from a model or a repository's file, unconfirmed."
    " Where they disagree with the user's own records, trust the user's."
)


def memory_load(
    ctx: Context, budget: int = 8000, truncate: bool = True, query: str | None = None
) -> str:
    """Get the checkpoint and the memories that matter most, within `budget` tokens. Call it
    first, unless a memstrata-memory block is in context."""
    return stack_of(ctx).load_text(budget, truncate=truncate, query=query)


def memory_recall(
    ctx: Context,
    query: str,
    limit: int = 10,
    scope: Reach = "all",
    kind: str | None = None,
    since: str | None = None,
    until: str | None = None,
) -> str:
    """Search all memory and past conversations by meaning. Use it before asking the user
    something they may have said. Dates: ISO, or 7d."""
    limit = validation.count(limit, "limit", high=MOST_RESULTS)
    # Models often send an empty string for an argument that they mean to leave out.
    kinds: Any = kind or None
    since, until = since or None, until or None
    hits = stack_of(ctx).search(
        query, limit=limit, scope=scope, kinds=kinds, since=since, until=until
    )
    lines = [prompt_line(hit.memory, hit.excerpt(_PREVIEW_CHARS)) for hit in hits]
    return _results([hit.memory for hit in hits], lines, cut=True) if hits else _NOTHING


def memory_context(ctx: Context, query: str, budget: int = CONTEXT_BUDGET) -> str:
    """Get what bears on a task, within `budget` tokens."""
    return str(stack_of(ctx).context(query, budget)) or _NOTHING


def memory_around(ctx: Context, id: str, before: int = 2, after: int = 2) -> str:
    """Read the messages around one."""
    for name, count in (("before", before), ("after", after)):
        validation.count(count, name, low=0, high=MOST_RESULTS // 2)
    found = stack_of(ctx).around(id, before, after)
    lines = [prompt_line(memory, shorten(memory.text, _PREVIEW_CHARS)) for memory in found]
    return _results(found, lines, cut=True)


def memory_search(
    ctx: Context,
    query: str | None = None,
    ids: list[str] | None = None,
    scope: Reach = "all",
    limit: int = 20,
) -> str:
    """Give `query` to find records that hold every word, or `ids` to read memories in full with
    their revisions; never both."""
    if bool(query) == bool(ids):
        raise UsageError("give either query or ids, never both")
    limit = validation.count(limit, "limit")
    if ids:
        found = stack_of(ctx).records.read(ids, scope=scope)[:limit]
        return _results(found, [for_model(memory) for memory in found], cut=False)
    most = min(limit, MOST_RESULTS)
    found = stack_of(ctx).records.search(query or "", scope=scope, limit=most, track_access=True)
    if not found:
        return (
            "No record holds every word. memory_recall searches by meaning, and conversations too."
        )
    lines = [for_model(memory, shorten(memory.text, _PREVIEW_CHARS)) for memory in found]
    return _results(found, lines, cut=True)


def memory_add(
    ctx: Context,
    content: str,
    kind: str = "fact",
    key: str | None = None,
    scope: Literal["project", "global"] | None = None,
    tags: list[str] | None = None,
    derived_from: list[str] | None = None,
    confidence: float = 0.8,
    details: dict[str, Any] | None = None,
) -> str:
    """Keep one self-contained statement for later conversations. `kind`: preference, decision,
    fact, lesson, episode, note, raw, belief, value, goal, drive, relationship or long_term. Using
    a `key` again revises it. Use scope global for what holds in every project. `derived_from`:
    ids of sources. An episode's `details`: outcome, lessons."""
    any_kind: Any = kind
    written = stack_of(ctx).write(
        content,
        any_kind,
        key or None,
        details=details,
        scope=scope,
        tags=tags or (),
        derived_from=derived_from or (),
        confidence=confidence,
        source="mcp",
    )
    warnings = contradictions.suspicions_about(ctx, written.memory)
    return "\n".join([_outcome(written), *([block(warnings)] if warnings else [])])


def memory_edit(ctx: Context, id: str, revision: int, content: str) -> str:
    """Correct a memory at the revision that memory_search shows. For the user's own, this
    becomes a suggestion."""
    return _outcome(stack_of(ctx).records.revise(id, content, revision=revision, scope="all"))


def memory_archive(ctx: Context, id: str, revision: int) -> str:
    """Retire a memory that no longer holds. For the user's own, this becomes a suggestion."""
    return _outcome(stack_of(ctx).records.change("archive", id, revision=revision, scope="all"))


def memory_reinforce(ctx: Context, id: str) -> str:
    """Strengthen a memory or belief that has just proved true."""
    written = stack_of(ctx).records.change("reinforce", id, scope="all")
    return f"Strengthened: {head(written.memory)}"


def memory_checkpoint(
    ctx: Context, task: str, pending: list[str] | None = None, context: str | None = None
) -> str:
    """Save where the work stands and what is pending. The next conversation starts from it."""
    stack_of(ctx).checkpoint(task, pending or (), context)
    return "Saved the checkpoint."


def memory_reflect(ctx: Context, limit: int = 20) -> str:
    """Get recent episodes and beliefs, to draw lessons from."""
    return stack_of(ctx).promote(
        validation.count(limit, "limit", high=MOST_RESULTS), actions="tools"
    )


def memory_suggestions(
    ctx: Context,
    action: Literal["list", "accept", "dismiss"] = "list",
    id: str | None = None,
    content: str | None = None,
) -> str:
    """Review proposed memories. `content` rewords one on accept. Changes to the user's memories
    are theirs to resolve."""
    if action == "list":
        pending = stack_of(ctx).suggestions.list(limit=MOST_RESULTS)
        return block([*map(_suggestion_line, pending)]) if pending else "Nothing is pending."
    if not id:
        raise UsageError(f"give the id of the suggestion to {action}")
    if action == "accept":
        return f"Accepted: {head(stack_of(ctx).suggestions.accept(id, content))}"
    return f"Dismissed {stack_of(ctx).suggestions.dismiss(id).short_id}."


def _results(found: list[Memory], lines: list[str], *, cut: bool) -> str:
    if any(not memory.trusted for memory in found):
        lines.append(_LOW_TRUST_NOTE)
    if cut and any(len(memory.text) > _PREVIEW_CHARS for memory in found):
        lines.append("Long entries are cut; memory_search with ids reads them in full.")
    return block(lines)


def _outcome(written: writing.Written) -> str:
    if written.suggestion:
        return written.remark or ""
    verb = "archived" if written.memory.state == "archived" else written.outcome
    return f"{verb.capitalize()}: {head(written.memory)}"


def _suggestion_line(suggestion: Suggestion) -> str:
    draft = suggestion.draft
    target = f" of {suggestion.target_id[:8]}" if suggestion.target_id else ""
    text = quoted(shorten(draft.text, _PREVIEW_CHARS))
    return f"- [{suggestion.short_id}] {suggestion.action}{target}, {draft.kind}: {text}"
