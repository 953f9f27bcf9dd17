"""Finding what may last in a user's messages, and how sure that is. Nothing is written here."""

import math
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
from memstrata.text.traits import revises

if TYPE_CHECKING:
    from memstrata.embedding.embedder import Embedder

# Log odds that a clause lasts.
_SURE = 2.0
_QUOTED = 0.8
_QUOTED_AT_WORK = 0.0
_WORTH_KEEPING = -1.0
"""Also enough for a quote, where the turn gives a reason."""
_QUOTED_ELSEWHERE = 0.0
_UNREADABLE = -1.5
"""For a language that the model cannot read, where only the conversation's shape counts."""
_WORTH_EMBEDDING = -3.5
_PER_RIVAL = -0.5
"""Multiplied by the log of a message's clause count: a long brief's rules are for one task."""
_FOR_A_CORRECTION = 1.0
_FOR_ONLY_TELLING = 2.0
_FOR_UNBLOCKING = 2.0

_PERSONAL, _PLAINLY_PERSONAL = 1.5, 2.5
_FEW_CLAUSES = 3
_EXPLANATION_CHARS = 70
_LEAST_FOR_A_REASON = -1.2
_SHORT_LEAD = 30
_WORDS_TO_TELL_A_LANGUAGE = 5
_FOREIGN = 0.8
_DAYS_FOR_ONE_POINT = 30
_FOR_A_CHANGE = 3.0
"""Among quotes: a brief one costs little, and without it an outdated rule may stand alone."""
_BRIEF_MESSAGE, _SHORT_MESSAGE = 120, 240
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
    rivals: int = 1
    is_foreign: bool = False
    model: int = 0
    vector: bytes = b""
    meaning: list[float] | None = None

    @property
    def text(self) -> str:
        return self.message.content[self.clause.start : self.clause.end]

    @property
    def odds(self) -> float:
        crowding = _PER_RIVAL * math.log(max(1, self.rivals / _FEW_CLAUSES))
        if self.is_foreign:
            return _UNREADABLE + crowding
        of_words = wording.log_odds("lasting", self.text, self.meaning) + crowding
        # Someone who corrects the agent at some length, or only tells it something, has a reason.
        explains = self.weight and len(self.text) >= _EXPLANATION_CHARS
        return max(of_words, _LEAST_FOR_A_REASON) if explains else of_words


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
    # The agent had nothing to do or explain, so the user was stating something.
    if (
        0 < len(answer) <= _SHORT_ANSWER
        and not turn.work
        and "?" not in turn.request.content + answer
    ):
        weight = _FOR_ONLY_TELLING
    return weight


def statements_in(
    weighted: Sequence[tuple[Memory, float]],
    model: "Embedder | None",
    now: datetime,
    *,
    at_work: bool = False,
) -> list[Found]:
    """What may last in each message, whose turn has the weight given: one for each sentence."""
    clauses: list[_Judged] = []
    for message, weight in weighted:
        own = own_words.clauses(message.content) if is_typed(message) else []
        words = " ".join(message.content[clause.start : clause.end] for clause in own)
        is_foreign = _is_foreign(words, model)
        clauses += [_Judged(message, weight, clause, len(own), is_foreign) for clause in own]
    likely = [clause for clause in clauses if clause.odds + clause.weight >= _WORTH_EMBEDDING]
    _embed([clause for clause in likely if not clause.is_foreign], model)
    by_sentence = groupby(likely, key=lambda clause: (clause.message.id, clause.clause.sentence))
    found = (_of_sentence(list(group), now, at_work=at_work) for _, group in by_sentence)
    return [sentence for sentence in found if sentence.statement.odds >= _WORTH_KEEPING]


def pointed_at(
    message: Memory,
    span: tuple[int, int],
    model: "Embedder | None",
    now: datetime,
    *,
    personal: bool,
) -> Found:
    """The statement that a language model marked as lasting. It counts as sure."""
    judged = _Judged(message, 0.0, Clause(*span, span))
    _embed([judged], model)
    statement = _of_sentence([judged], now).statement
    everywhere = personal and not re.search(_SAID_OF_ONE, judged.text)
    project = "" if everywhere else message.project or ""
    return Found(statement._replace(odds=_SURE, project=project), message, is_sure=True)


def _is_foreign(text: str, model: "Embedder | None") -> bool:
    """A few words of jargon look foreign too."""
    can_tell = len(text.split()) >= _WORDS_TO_TELL_A_LANGUAGE or not text.isascii()
    return bool(model and can_tell and model.foreignness(text) >= _FOREIGN)


def _embed(clauses: Sequence[_Judged], model: "Embedder | None") -> None:
    if not model or not clauses:
        return
    from memstrata.embedding.embedder import unit_rows

    vectors = model.embed_texts([one.text for one in clauses])
    for clause, vector, row in zip(clauses, vectors, unit_rows(vectors).tolist(), strict=True):
        clause.model, clause.vector = model.tag, vector
        clause.meaning = row if wording.reads_vectors_of(model.tag) else None


def _of_sentence(clauses: list[_Judged], now: datetime, *, at_work: bool = False) -> Found:
    each = [clause.odds for clause in clauses]
    best = clauses[each.index(max(each))]
    message, odds = best.message, max(each) + best.weight
    start, stop = best.clause.sentence
    if stop - start > _SHORT_MESSAGE:
        start, stop = best.clause[:2]
    else:
        # A request that comes first is no part of it. What comes after is often its reason.
        least = min(max(each), _WORTH_KEEPING)
        first = next(clause for clause, its in zip(clauses, each, strict=True) if its >= least)
        start = first.clause.start if first.clause.start - start > _SHORT_LEAD else start
    text = message.content[start:stop]
    bar = _PERSONAL if odds >= _SURE else _PLAINLY_PERSONAL
    travels = odds >= _QUOTED_ELSEWHERE and not best.is_foreign and _is_personal(text, best, bar)
    # `The labels are in English` may be a convention, a complaint or a line from a textbook.
    takes_a_stand = wording.takes_a_stand(text)
    is_likely = odds >= (_QUOTED_AT_WORK if at_work else _QUOTED if takes_a_stand else _SURE)
    lateness = message.occurred_at.timestamp() / DAY / _DAYS_FOR_ONE_POINT
    is_brief_change = len(message.content) <= _BRIEF_MESSAGE and revises(text)
    statement = Statement(
        message.id,
        start,
        stop,
        *own_words.whole(message.content, _SHORT_MESSAGE) or (start, stop),
        owner=message.owner,
        project="" if travels else message.project or "",
        odds=odds,
        priority=odds + lateness + _FOR_A_CHANGE * is_brief_change,
        quoted=int(is_likely or bool(best.weight)),
        record_id=None,
        learned_at=to_micros(now),
        terms=" ".join(sorted(subject_of(text))),
        model=best.model,
        vector=best.vector,
    )
    return Found(statement, message, takes_a_stand and odds - best.weight / 2 >= _SURE)


def _is_personal(text: str, judged: _Judged, bar: float) -> bool:
    if re.search(_SAID_OF_ONE, text):
        return False
    return bool(re.search(_SAID_OF_ALL, text)) or (
        wording.log_odds("personal", text, judged.meaning) >= bar
    )
