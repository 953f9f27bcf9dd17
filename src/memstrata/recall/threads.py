"""Threads: the runs of turns on one task, from the request to the last answer.

Whether a turn goes on from the one before depends on those two alone, so every reader finds the
same boundaries wherever it starts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import sqrt
from operator import mul

from memstrata.core.context import Context
from memstrata.domain.memory import Memory
from memstrata.domain.work import SILENCE, Step, work_before
from memstrata.recall import vectors
from memstrata.store import conversations
from memstrata.text import wording
from memstrata.text.terms import query_terms

_MOST_MESSAGES = 150
_MOST_TURNS = 10
_COMPARED_CHARS = 1000
# The log odds that a turn goes on from the one before.
_MOST_FOR_WORDING = 3.0
_RELATED = 0.35
_PER_LIKENESS = 10.0
_LEAST_FOR_LIKENESS = -1.5
_FOR_THE_SAME_FILE = 1.5
_FOR_UNFINISHED = 2.5
_FOR_SILENCE = -2.0
_LIKENESS_OF_TERMS = 2.0
"""Makes a share of common terms comparable with a cosine of vectors."""
_THANKS = -0.5
_LONGEST_THANKS = 80
_LONGEST_CORRECTION = 120
_PLAINLY_FOLLOWS = 1.0


@dataclass(eq=False)
class Turn:
    """What the user said, and all that came before they spoke again."""

    request: Memory
    replies: list[Memory] = field(default_factory=list)
    work: list[Step] = field(default_factory=list)

    @property
    def said(self) -> list[Memory]:
        """The user's words and the closing answer."""
        return [self.request, *self.replies[-1:]]

    @property
    def edited(self) -> set[str]:
        return {step.subject for step in self.work if step.action == "edited"}

    @property
    def is_unfinished(self) -> bool:
        """Whether the agent stopped at a failure. Many end with a question whatever happened."""
        return bool(self.work) and self.work[-1].action == "failed"


def turns_of(messages: Sequence[Memory]) -> list[Turn]:
    """Replies that come before the first request are left out."""
    turns: list[Turn] = []
    for message in messages:
        if turns:
            turns[-1].work += work_before(message)
        if message.author == "user":
            turns.append(Turn(message))
        elif turns:
            turns[-1].replies.append(message)
    return turns


def thread_end(ctx: Context, message: Memory) -> list[Memory]:
    """The user's words and the closing answer with which the thread of `message` ends.

    It is empty if that is the message's own turn. Thanks and asides at the end do not count. A
    figure that was changed on the way comes first, since the end may not repeat it.
    """
    if message.conversation is None or message.position is None:
        return []
    found = conversations.from_turn_of(ctx.store.db, message, _MOST_MESSAGES)
    turns = turns_of(found)[:_MOST_TURNS]
    if len(turns) <= 1 or (turns[0].request.position or 0) > message.position:
        return []
    reader = Reader(ctx)
    last = reader.conclusion(next(reader.threads(turns)))
    if last is turns[0]:
        return []
    amended = [turn.request for turn in turns[1 : turns.index(last)] if _gives_a_figure(turn)]
    return [ctx.with_strength(memory) for memory in (*amended[-2:], *last.said)]


def _gives_a_figure(turn: Turn) -> bool:
    words = turn.request.content
    return bool(turn.edited) and len(words) <= _LONGEST_CORRECTION and any(map(str.isdigit, words))


class Reader:
    """Judges turns by their vectors or, with no embedder or `by_meaning` off, by their words."""

    def __init__(self, ctx: Context, *, by_meaning: bool = True) -> None:
        self._ctx = ctx
        self._model = vectors.embedder_at_hand(ctx) if by_meaning else None
        self._vectors: dict[str, list[float]] = {}

    def read_ahead(self, turns: Sequence[Turn]) -> None:
        """Fetch the vectors of turns that will all be judged, which is quicker at once."""
        if self._model:
            self._vectors_of([message for turn in turns for message in turn.said])

    def threads(self, turns: Sequence[Turn]) -> Iterator[list[Turn]]:
        thread: list[Turn] = []
        for turn in turns:
            if thread and not self.continues(thread[-1], turn):
                yield thread
                thread = []
            thread.append(turn)
        if thread:
            yield thread

    def continues(self, before: Turn, turn: Turn) -> bool:
        if self.is_thanks(turn):
            return True
        if self.is_thanks(before):
            return False
        odds = max(-_MOST_FOR_WORDING, min(_MOST_FOR_WORDING, self._odds("follows", turn)))
        odds += max(_LEAST_FOR_LIKENESS, _PER_LIKENESS * (self._likeness(before, turn) - _RELATED))
        if before.edited & turn.edited:
            odds += _FOR_THE_SAME_FILE
        if before.is_unfinished:
            odds += _FOR_UNFINISHED
        if turn.request.occurred_at - before.said[-1].occurred_at > SILENCE:
            odds += _FOR_SILENCE
        return odds > 0

    def is_thanks(self, turn: Turn) -> bool:
        short = len(turn.request.content) <= _LONGEST_THANKS
        return short and not turn.edited and self._odds("thanks", turn) > _THANKS

    def is_correction(self, turn: Turn) -> bool:
        """Whether its words alone show that the answer before it did not settle the matter."""
        short = len(turn.request.content) <= _LONGEST_CORRECTION
        return short and self._odds("follows", turn) > _PLAINLY_FOLLOWS and not self.is_thanks(turn)

    def conclusion(self, thread: Sequence[Turn]) -> Turn:
        """The last turn that did the thread's work or spoke of its subject.

        After edits, a turn that only runs something is a chore, such as a commit.
        """
        has_work = any(turn.work for turn in thread)
        last = thread[0]
        for turn in thread[1:]:
            is_chore = last.edited and not turn.edited and not last.is_unfinished
            counts = (turn.work or not has_work) and not is_chore
            counts = counts or (not turn.work and self._likeness(last, turn) >= _RELATED)
            if counts and not self.is_thanks(turn):
                last = turn
        return last

    def _odds(self, scale: wording.Scale, turn: Turn) -> float:
        known = self._model and wording.reads_vectors_of(self._model.tag)
        vector = self._vectors_of([turn.request])[0] if known else None
        return wording.log_odds(scale, turn.request.content, vector)

    def _likeness(self, one: Turn, other: Turn) -> float:
        if self._model:
            ours, theirs = self._vectors_of(one.said), self._vectors_of(other.said)
            return max(float(sum(map(mul, a, b))) for a in ours for b in theirs)
        first, second = (
            {term for said in turn.said for term in query_terms(said.content[:_COMPARED_CHARS])}
            for turn in (one, other)
        )
        return _LIKENESS_OF_TERMS * len(first & second) / sqrt(len(first) * len(second) or 1)

    def _vectors_of(self, messages: Sequence[Memory]) -> list[list[float]]:
        if lacking := [message for message in messages if message.id not in self._vectors]:
            rows = vectors.vectors_of(self._ctx, lacking)
            assert rows is not None
            self._vectors.update(zip((memory.id for memory in lacking), rows.tolist(), strict=True))
        return [self._vectors[message.id] for message in messages]
