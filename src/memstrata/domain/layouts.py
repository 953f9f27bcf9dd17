"""The two printed forms of `load`. Each prices its own parts, so the budget covers all of it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from memstrata.domain.budget import cost, tokens
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import LOW_TRUST, block, inert_json, prompt_line, quoted
from memstrata.domain.times import local_day

if TYPE_CHECKING:
    from memstrata.domain.checkpoint import Checkpoint


class Shown(NamedTuple):
    """A memory, and as much of its text as is printed."""

    memory: Memory
    text: str


class Selection(NamedTuple):
    budget: int
    checkpoints: Sequence[tuple["Checkpoint", str]]
    shown: Sequence[Shown]
    excluded: int


class Layout(Protocol):
    def frame_cost(self, budget: int, candidates: int) -> int:
        """The most that everything but the items can cost, the final newline included."""

    def checkpoint_cost(self, checkpoint: "Checkpoint", text: str) -> int: ...

    def memory_cost(self, memory: Memory, text: str) -> int: ...

    def render(self, selection: Selection) -> str: ...


class TextLayout:
    _HEADINGS = (("project", "This project:"), ("global", "Everywhere:"))

    def frame_cost(self, budget: int, candidates: int) -> int:
        headings = [heading for _, heading in self._HEADINGS]
        return cost(block([*headings, self._footer(candidates)])) + 1

    def checkpoint_cost(self, checkpoint: "Checkpoint", text: str) -> int:
        return cost(self._checkpoint(checkpoint, text)) + 1

    def memory_cost(self, memory: Memory, text: str) -> int:
        return cost(prompt_line(memory, text)) + 1

    def render(self, selection: Selection) -> str:
        lines = [self._checkpoint(*pair) for pair in selection.checkpoints]
        for scope, heading in self._HEADINGS:
            if shown := [item for item in selection.shown if item.memory.scope == scope]:
                lines += [heading, *(prompt_line(*item) for item in shown)]
        if selection.excluded:
            lines.append(self._footer(selection.excluded))
        return block(lines or ["None to load; a search may still find some."])

    def _checkpoint(self, checkpoint: "Checkpoint", text: str) -> str:
        name = "Last activity" if checkpoint.automatic else "Checkpoint"
        trust = f", {LOW_TRUST}" if checkpoint.author == "model" else ""
        return f"{name}, {local_day(checkpoint.saved_at)}{trust}: {quoted(text)}"

    def _footer(self, excluded: int) -> str:
        return f"{excluded} more did not fit."


class JsonLayout:
    """Items carry only the fields that a reader needs: `show` has the rest."""

    def frame_cost(self, budget: int, candidates: int) -> int:
        return cost(self._dump(self._document(Selection(budget, (), (), candidates), budget))) + 1

    def checkpoint_cost(self, checkpoint: "Checkpoint", text: str) -> int:
        return cost(self._dump(self._checkpoint(checkpoint, text))) - len("null")

    def memory_cost(self, memory: Memory, text: str) -> int:
        return cost(self._dump(self._memory(memory, text))) + len(", ")

    def render(self, selection: Selection) -> str:
        # The count is part of what it counts; it settles once its number of digits does.
        used = 0
        while True:
            printed = self._dump(self._document(selection, used))
            if (counted := tokens(printed + "\n")) == used:
                return printed
            used = counted

    def _document(self, selection: Selection, used: int) -> dict[str, Any]:
        by_kind = {pair[0].automatic: self._checkpoint(*pair) for pair in selection.checkpoints}
        project_first = sorted(selection.shown, key=lambda item: item.memory.project is None)
        return {
            "checkpoint": by_kind.get(False),
            "last_activity": by_kind.get(True),
            "memories": [self._memory(*item) for item in project_first],
            "_meta": {
                "budget_used": used,
                "budget_total": selection.budget,
                "excluded_count": selection.excluded,
            },
        }

    def _checkpoint(self, checkpoint: "Checkpoint", text: str) -> dict[str, Any]:
        trust = {"low_trust": True} if checkpoint.author == "model" else {}
        return {"content": text, "date": str(local_day(checkpoint.saved_at)), **trust}

    def _memory(self, memory: Memory, text: str) -> dict[str, Any]:
        optional = {
            "key": memory.key,
            "low_trust": not memory.trusted,
            "truncated": text != memory.text,
        }
        return {
            "id": memory.short_id,
            "kind": memory.kind,
            "content": text,
            "scope": memory.scope,
            "date": str(local_day(memory.occurred_at)),
            "source": memory.source,
        } | {name: value for name, value in optional.items() if value}

    def _dump(self, value: object) -> str:
        return inert_json(value)
