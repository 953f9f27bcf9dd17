"""The few memories that a prompt calls for, found without a model."""

from collections.abc import Callable

from memstrata.domain import prompt_gate
from memstrata.domain.kinds import LOADED_KINDS
from memstrata.domain.layouts import Shown
from memstrata.domain.memory import Memory
from memstrata.formats.sources.noise import spoken
from memstrata.services.context import Context

_CANDIDATES = 15


def recall(ctx: Context, prompt: str, wanted: Callable[[Memory], bool]) -> list[Shown]:
    """The `wanted` memories that bear on `prompt`, best first, each with the part that does."""
    asked = prompt_gate.read_prompt(spoken(prompt))
    if not asked.words:
        return []
    from memstrata.services.search import search

    found = []
    for kinds in (LOADED_KINDS, ("raw",)):
        for hit in search(
            ctx, asked.words, limit=_CANDIDATES, kinds=kinds, track_access=False, semantic=False
        ):
            memory, (_, frequencies, size, _) = hit.memory, hit.evidence
            message = memory.conversation is not None
            match = prompt_gate.match(asked, memory.text, frequencies, size, message=message)
            if match and wanted(memory):
                found.append(Shown(memory, memory.text[match.start :]))
    return found
