"""Which search results must come before which others, because one replaces the other."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memstrata.domain.search import signals, traits
from memstrata.domain.search.candidates import Candidate
from memstrata.domain.search.query import Query
from memstrata.text.terms import SPEAKER_MARK, stop_terms

# A correction that says it is one needs less in common with its target than one that does not.
_TOPIC_WORDS, _TOPIC_MEANING = 0.4, 0.5
_STATEMENT_WORDS, _STATEMENT_GAP = 0.6, 0.1
_BRIEF = 8


class _Said(NamedTuple):
    found: Candidate
    words: set[str]
    speaker: str
    named: float


def precedence(query: Query, results: Sequence[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """Pairs whose first goes before its second: a correction before what it corrects, unless a
    model is correcting the user's own record. The earliest come first, so the last word wins."""
    in_time = sorted(results, key=lambda found: (found.entry.stated_at, found.entry.seq))
    said = list(map(_said, in_time, signals.speaker(query, in_time)))
    for at, new in enumerate(said):
        if new.found.entry.traits & traits.ENDS_ASKING:
            continue
        corrects = _takes_back if new.found.entry.traits & traits.REVISES else _restates
        for old in said[:at]:
            if new.named < old.named or not corrects(new, old):
                continue
            newer, older = new.found, old.found
            if newer.entry.trusted or not older.entry.trusted or older.thread:
                yield newer, older
            elif older.matches.keys() >= newer.matches.keys():
                yield older, newer


def words_of(terms: Iterable[str]) -> set[str]:
    """Without figures, which are what a correction most often changes."""
    return {term for term in terms if not term[0].isdigit()} - stop_terms()


def nearly_same(words: set[str], others: set[str]) -> bool:
    return len(words & others) >= max(1, _STATEMENT_WORDS * max(len(words), len(others)))


def _said(found: Candidate, named: float) -> _Said:
    terms, _, speaker = found.entry.terms.partition(SPEAKER_MARK)
    return _Said(found, words_of(terms.split()), speaker, named)


def _takes_back(new: _Said, old: _Said) -> bool:
    # `Actually, make it Friday` names no topic: it is about what its speaker said last.
    follows = new.speaker == old.speaker and old.found in map(new.found.neighbour, (-1, -2))
    if follows and len(new.words) <= _BRIEF:
        return True
    shared = len(new.words & old.words)
    # A brief correction has no room to repeat much of the query.
    half = len(old.found.matches) / 2
    on_query = min(1, half) if len(new.words) <= _BRIEF else half
    return (
        shared >= max(1, _TOPIC_WORDS * min(len(new.words), len(old.words)))
        and len(new.found.matches) >= on_query
        and (shared > 1 or new.found.meaning >= _TOPIC_MEANING * old.found.meaning)
    )


def _restates(new: _Said, old: _Said) -> bool:
    return (
        # A record has no speaker, and may restate anyone.
        new.speaker in ("", old.speaker)
        and new.found.matches.keys() >= old.found.matches.keys()
        and nearly_same(new.words, old.words)
        and new.found.meaning >= old.found.meaning - _STATEMENT_GAP
        and new.found.strength >= old.found.strength - _STATEMENT_GAP
    )
