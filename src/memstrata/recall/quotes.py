"""What an agent is shown for a hit: its passage, its turn, and later statements about it."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from memstrata.core import superseded, team_rules
from memstrata.core.context import Context
from memstrata.domain.memory import Memory
from memstrata.domain.passage import Entry
from memstrata.domain.strength import WEAK
from memstrata.domain.view import Filter
from memstrata.domain.work import made_edits
from memstrata.recall import later, vectors
from memstrata.recall.candidates import Candidate
from memstrata.recall.gate import PROMPT, Bar
from memstrata.recall.note import Group, Quote
from memstrata.recall.pipeline import Ask, Found, recall
from memstrata.recall.ranking import SCALE
from memstrata.recall.threads import thread_end
from memstrata.store import turns
from memstrata.text import traits
from memstrata.text.passages import PROSE_SIZE

_MOST_HITS = 10
_HITS_BY_ODDS = 2
_FOLLOWED = 4
"""Hits that come with their turn and the end of their thread."""
_NEAR_THE_BEST = 5.0 / SCALE
"""Beside a clear match, a far weaker one is only in the way."""
_EMBEDDED_FIRST = 64
"""Passages: a fraction of a second's work."""
_RELATED = 0.2
_DRIFTED = 0.15
_SAYS_SOMETHING = 4
"""Terms, in an answer."""
_TELLING = traits.SPECIFIC | traits.REVISES
_HITS_BEFORE_A_TURN = 2.5
"""The rest of a hit's turn is added only after this many more hits, for each place."""


def quotes_for(
    ctx: Context, text: str, bar: Bar, skipped: Callable[[Entry], bool] | None = None
) -> list[Group]:
    """What bears on `text` and clears the bar, in the order in which to spend a budget."""

    def is_skipped(entry: Entry) -> bool:
        """A learned episode is a digest of messages, which match more exactly by themselves."""
        is_digest = entry.kind == "episode" and entry.conversation is not None
        return (is_digest and not entry.trusted) or bool(skipped and skipped(entry))

    ask = Ask(
        Filter(view=team_rules.current_view(ctx)), _MOST_HITS, WEAK, bar, _FOLLOWED, is_skipped
    )
    embedder = vectors.ready_for_search(ctx, _EMBEDDED_FIRST)
    with ctx.store.snapshot():
        found = recall(ctx, text, ask, embedder)
        groups: list[tuple[float, Group]] = []
        # Nobody asked for what comes with a prompt, so a doubtful match gets little room.
        surest = max([hit.ranked.odds for hit in found], default=0.0)
        most = max(1, int(_HITS_BY_ODDS * surest)) + 1 if bar is PROMPT else None
        for place, hit in enumerate(islice(_strongest(found), most)):
            own, rest = _Quoter(ctx, hit).quotes(followed=place < _FOLLOWED)
            groups.append((place, Group(place, own)))
            groups.append(((place + 1) * _HITS_BEFORE_A_TURN, Group(place, own + rest)))
    return [group for _, group in sorted(groups, key=lambda pair: pair[0]) if group.quotes]


def _strongest(found: list[Found]) -> Iterator[Found]:
    """The best record stays however many messages outscore it: it was written to last."""
    best: dict[object, float] = {}
    has_record = False
    for hit in found:
        first_record = not has_record and not hit.ranked.candidate.talk
        has_record |= first_record
        # An earlier copy of the question matches best of all, and says nothing of the others.
        if not hit.ranked.candidate.repeats(hit.pool.query):
            best.setdefault(hit.pool, hit.ranked.score)
        if first_record or hit.ranked.score >= best.get(hit.pool, -math.inf) - _NEAR_THE_BEST:
            yield hit


class _Turn(NamedTuple):
    request: Candidate | None
    answer: Candidate | None


class _Quoter:
    def __init__(self, ctx: Context, hit: Found) -> None:
        self._ctx, self._pool, self._hit = ctx, hit.pool, hit.ranked

    def quotes(self, *, followed: bool) -> tuple[list[Quote], list[Quote]]:
        """What must be given together, and the rest of its turn, which may be left out."""
        found = self._hit.candidate
        hit = self._quote(found)
        if superseded.is_withdrawn(self._ctx, hit.memory, hit.text):
            return [], []
        after = [self._quote(new.candidate, hit) for new in self._hit.later]
        after += [
            Quote(new, after=hit.memory.short_id)
            for new in superseded.replacements(self._ctx, hit.memory, hit.text)
        ]
        if self._is_replaced(found):
            return after, []
        outcomes = self._outcomes(after) if followed else []
        if not found.talk:
            return [*after, hit], outcomes
        if not followed:
            # An agent's answer may be a first attempt, and the thread's end is not looked up.
            return [] if found.by_agent or found.repeats(self._pool.query) else [*after, hit], []
        request, answer = self._turn(found)
        end = [*self._thread_end(hit), *outcomes]
        if found.by_agent:
            turn = [
                self._quote(message)
                for message in (request, answer)
                if message and message is not found
            ]
            return [*after, (answer and self._quote(answer)) or hit, *end], turn
        answered = [self._quote(answer)] if answer and self._is_worth_giving(found, answer) else []
        if found.repeats(self._pool.query):
            return [*after, hit, *answered, *end] if answered else [], []
        return [*after, hit], [*answered, *end]

    def _is_replaced(self, found: Candidate) -> bool:
        """By a project's own key, or by a later record that says nearly the same as a message."""
        new = self._hit.corrected_by and self._hit.corrected_by.candidate
        if not new or new.talk:
            return False
        restated = later.nearly_same(later.words_of(found), later.words_of(new))
        recorded = found.entry.kind == "raw" and new.entry.trusted >= found.entry.trusted
        return superseded.overrides(self._ctx, new.entry, found.entry) or (recorded and restated)

    def _turn(self, found: Candidate) -> _Turn:
        db, own = self._ctx.store.db, found.entry.memory
        request = turns.requests(db, [own]).get(own) if found.by_agent else own
        answer = request and turns.answers(db, [request]).get(request)
        read = self._pool.read_whole(filter(None, (request, answer)))
        return _Turn(read.get(request or 0), read.get(answer or 0))

    def _is_worth_giving(self, request: Candidate, answer: Candidate) -> bool:
        """`Understood.` is not, nor is `Done.` after a request that is only being repeated."""
        if request.entry.traits & traits.ENDS_ASKING:
            return answer.entry.substance > 0
        if answer.entry.substance < _SAYS_SOMETHING:
            return False
        if made_edits(self._quote(answer).memory):
            return True
        asked = request.entry.traits & traits.ASKS
        return bool(asked or answer.held) or (answer.similarity or 0.0) >= _RELATED

    def _outcomes(self, later_words: list[Quote]) -> list[Quote]:
        """What was done about a later word: `rip it out` does not say what took its place."""
        outcomes = []
        for quote, new in zip(later_words, self._hit.later, strict=False):
            if new.candidate.talk:
                answer = self._turn(new.candidate).answer
                ends = self._thread_end(quote) or ([self._quote(answer, quote)] if answer else [])
                outcomes += [end for end in ends[-1:] if made_edits(end.memory)]
        return outcomes

    def _thread_end(self, hit: Quote) -> list[Quote]:
        end = thread_end(self._ctx, hit.memory)
        seqs = self._ctx.store.memories.seqs(memory.id for memory in end)
        read = self._pool.read_whole(seqs[memory.id] for memory in end)
        closest = max([found.meaning for found in read.values()], default=0.0)
        if closest < self._hit.candidate.meaning - _DRIFTED and not any(
            len(memory.content) <= PROSE_SIZE or made_edits(memory) for memory in end
        ):
            return []  # A long discussion has moved on to something else.
        telling = [
            found
            for found in read.values()
            if found.entry.substance >= _SAYS_SOMETHING or found.entry.traits & _TELLING
        ]
        return [self._quote(found, hit) for found in telling]

    def _quote(self, found: Candidate, earlier: Quote | None = None) -> Quote:
        entry = found.entry
        memory: Memory = self._ctx.store.memories.by_seq([entry.memory])[entry.memory]
        return Quote(memory, entry.start, entry.stop, earlier and earlier.memory.short_id)
