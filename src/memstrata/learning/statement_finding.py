"""Finding what may last in a user's messages, and how sure that is. Nothing is written here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from memstrata.domain.memory import Memory
from memstrata.domain.strength import DAY
from memstrata.domain.times import to_micros
from memstrata.learning import own_words
from memstrata.learning.agreement import subject_of
from memstrata.learning.own_words import Clause
from memstrata.recall.threads import Turn
from memstrata.store.statements import Statement
from memstrata.text import wording

if TYPE_CHECKING:
    from memstrata.embedding.embedder import Embedder

# Log odds that a clause lasts.
_SURE = 2.0
_QUOTED = 0.8
_QUOTED_IN_CONTEXT = -0.5
"""Where the turn itself gives a reason, such as that it corrects the agent."""
_WORTH_COMPARING = -1.0
_WORTH_EMBEDDING = -3.0
_FOR_A_CORRECTION = 1.0
_FOR_ONLY_TELLING = 2.0
_FOR_UNBLOCKING = 2.0

_PERSONAL = 1.5
_DAYS_FOR_ONE_POINT = 30
_SHORT_MESSAGE = 200
_SHORT_ANSWER = 200
_SAID_OF_ALL = (
    r"(?i)\b(?:all|any|every)(?: of)?(?: my)? (?:projects?|repo\w*|codebases?)\b|\bglobally"
)
_SAID_OF_ONE = r"(?i)\b(?:this|our) (?:project|repo\w*|codebase|app|service|team)\b|\bhere\b"


class Found(NamedTuple):
    statement: Statement
    message: Memory
    is_sure: bool

    @property
    def text(self) -> str:
        return self.message.content[self.statement.start : self.statement.stop]


@dataclass(eq=False)
class _Judged:
    message: Memory
    weight: float
    clause: Clause
    model: int = 0
    vector: bytes = b""
    meaning: list[float] | None = None

    @property
    def text(self) -> str:
        return self.message.content[self.clause.start : self.clause.end]

    @property
    def odds(self) -> float:
        return wording.log_odds("lasting", self.text, self.meaning)


def is_typed(message: Memory) -> bool:
    """Whether it is the user's own turn in a conversation, and not another person's."""
    return message.author == "user" and (message.speaker or "user").lower() in ("user", "human")


def weight_of_turn(turn: Turn, corrected: Turn | None) -> float:
    """What the shape of the conversation adds. `corrected` is the turn before, in one thread."""
    weight = 0.0
    if corrected and corrected.work:
        unblocks = corrected.is_unfinished and turn.work and not turn.is_unfinished
        weight = _FOR_UNBLOCKING if unblocks else _FOR_A_CORRECTION
    answer = turn.replies[0].content if len(turn.replies) == 1 else ""
    # The agent had nothing to do or to explain, so it was told something.
    if (
        0 < len(answer) <= _SHORT_ANSWER
        and not turn.work
        and "?" not in turn.request.content + answer
    ):
        weight = _FOR_ONLY_TELLING
    return weight


def statements_in(
    weighted: Sequence[tuple[Memory, float]], model: "Embedder | None", now: datetime
) -> list[Found]:
    """What may last in each message, whose turn has the weight given: one for each sentence."""
    clauses = [
        _Judged(message, weight, clause)
        for message, weight in weighted
        if is_typed(message)
        for clause in own_words.clauses(message.content)
    ]
    likely = [one for one in clauses if one.odds + one.weight >= _WORTH_EMBEDDING]
    _embed(likely, model)
    by_sentence = groupby(likely, key=lambda one: (one.message.id, one.clause.sentence))
    found = (_of_sentence(list(group), now) for _, group in by_sentence)
    return [one for one in found if one.statement.odds >= _WORTH_COMPARING]


def pointed_at(
    message: Memory,
    span: tuple[int, int],
    model: "Embedder | None",
    now: datetime,
    *,
    personal: bool,
) -> Found:
    """Words that a language model took to last, which makes them sure."""
    judged = _Judged(message, 0.0, Clause(*span, span))
    _embed([judged], model)
    statement = _of_sentence([judged], now).statement
    everywhere = personal and not re.search(_SAID_OF_ONE, judged.text)
    project = "" if everywhere else message.project or ""
    return Found(statement._replace(odds=_SURE, project=project), message, is_sure=True)


def _embed(clauses: Sequence[_Judged], model: "Embedder | None") -> None:
    if not model or not clauses:
        return
    from memstrata.embedding.embedder import unit_rows

    vectors = model.embed_texts([one.text for one in clauses])
    for one, vector, row in zip(clauses, vectors, unit_rows(vectors).tolist(), strict=True):
        one.model, one.vector = model.tag, vector
        one.meaning = row if wording.reads_vectors_of(model.tag) else None


def _of_sentence(clauses: list[_Judged], now: datetime) -> Found:
    each = [one.odds for one in clauses]
    best = clauses[each.index(max(each))]
    message, odds = best.message, max(each) + best.weight
    start, stop = best.clause.sentence
    if stop - start > _SHORT_MESSAGE:
        start, stop = best.clause[:2]
    else:
        # A request that comes first is no part of it. What comes after is often its reason.
        least = min(max(each), 0)
        start = next(
            one for one, its in zip(clauses, each, strict=True) if its >= least
        ).clause.start
    text = message.content[start:stop]
    statement = Statement(
        message.id,
        start,
        stop,
        *own_words.whole(message.content, _SHORT_MESSAGE) or (start, stop),
        owner=message.owner,
        project="" if _is_personal(text, best.meaning) else message.project or "",
        odds=odds,
        standing=odds + message.occurred_at.timestamp() / DAY / _DAYS_FOR_ONE_POINT,
        quoted=int(odds >= (_QUOTED_IN_CONTEXT if best.weight else _QUOTED)),
        record_id=None,
        learned_at=to_micros(now),
        terms=" ".join(sorted(subject_of(text))),
        model=best.model,
        vector=best.vector,
    )
    return Found(statement, message, odds - best.weight / 2 >= _SURE)


def _is_personal(text: str, meaning: list[float] | None) -> bool:
    if re.search(_SAID_OF_ONE, text):
        return False
    return bool(re.search(_SAID_OF_ALL, text)) or (
        wording.log_odds("personal", text, meaning) >= _PERSONAL
    )
