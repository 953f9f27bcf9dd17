"""What bears on a question, as a block for a prompt. Nothing is kept between calls."""

import re
from dataclasses import dataclass
from typing import Any

from memstrata.core.access import record_access
from memstrata.core.context import Context
from memstrata.core.remote.calls import served
from memstrata.domain.budget import CONTEXT_BUDGET, checked_budget, tokens
from memstrata.domain.passage import Entry
from memstrata.recall import gate
from memstrata.recall.later import only_asks
from memstrata.recall.note import Group, Note
from memstrata.recall.quotes import quotes_for
from memstrata.recall.search import checked_query
from memstrata.text.small_talk import has_subject
from memstrata.text.traits import asks

_PERSONAL = r"\b(i|my|mine|myself|our|suggest\w*|recommend\w*)\b"
_PERSONAL_BAR = gate.Bar(-2.5, -4.0)
"""For end users who ask of themselves or for advice. The answer is often only faintly like the
question, as `I support Aston Villa` is like `What's my team?`, and a wrong line costs little."""


@dataclass(frozen=True, slots=True)
class Recalled:
    """`str()` of it is ready for a prompt, and is empty if nothing bears on the query."""

    text: str
    sources: tuple[str, ...]
    """The ids of the memories that it quotes."""

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def tokens(self) -> int:
        return tokens(self.text)

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "sources": list(self.sources), "tokens": self.tokens}


@served("context", "read")
def context(
    ctx: Context, query: str, budget: int = CONTEXT_BUDGET, *, track_access: bool = True
) -> Recalled:
    """The passages that bear on `query`, dated, with any later word on them, in `budget` tokens."""
    text, note = checked_query(query), Note(checked_budget(budget))
    is_personal = bool(re.search(_PERSONAL, text.lower()))
    groups: list[Group] = []
    # `Where am I from?` is all stop words, and yet asks something.
    if has_subject(text) or (is_personal and asks(text)):
        personal = is_personal and ctx.end_user
        groups = _about_the_user(ctx, text) if personal else quotes_for(ctx, text, gate.CONTEXT)
    quoted = {quote.memory.id: quote.memory for quote in note.fill(groups, lambda quote: False)}
    if track_access:
        record_access(ctx, list(quoted.values()))
    return Recalled(str(note), tuple(quoted))


def _about_the_user(ctx: Context, text: str) -> list[Group]:
    """What they stated comes first. Their earlier questions match better, and would hide it."""
    questions: list[Entry] = []

    def is_set_aside(entry: Entry) -> bool:
        if is_question := only_asks(entry) and not entry.by_model:
            questions.append(entry)
        return is_question

    stated = quotes_for(ctx, text, _PERSONAL_BAR, is_set_aside)
    asked = quotes_for(ctx, text, gate.CONTEXT) if questions else []
    return [*stated, *(Group(len(stated) + place, quotes) for place, quotes in asked)]
