"""Which search results take back or replace which others."""

from collections.abc import Iterator, Sequence

from memstrata.domain import traits
from memstrata.domain.candidates import Candidate
from memstrata.domain.terms import SPEAKER_MARK, stop_terms

_SAME_TOPIC = 0.4
"""The share of the shorter text's terms that an announced correction must have in common."""
_SAME_STATEMENT = 0.6
"""The share of the longer text's terms that an unannounced one must."""


def corrections(found: Sequence[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """Each (newer, older) pair in which the newer corrects the older, the earliest first."""
    in_time = sorted(found, key=lambda one: (one.entry.occurred_at, one.entry.seq))
    stop = stop_terms()
    speakers = {one: one.entry.terms.partition(SPEAKER_MARK)[2] for one in found}
    words = {one: set(one.entry.terms.partition(SPEAKER_MARK)[0].split()) - stop for one in found}
    for at, newer in enumerate(in_time):
        announced = newer.entry.traits & traits.REVISES
        for older in in_time[:at]:
            shared = len(words[newer] & words[older])
            if announced:
                follows = older in (newer.neighbour(-1), newer.neighbour(-2))
                corrects = (follows and speakers[newer] == speakers[older]) or (
                    shared >= _SAME_TOPIC * min(len(words[newer]), len(words[older]))
                    and 2 * len(newer.matches) >= len(older.matches)
                )
            else:
                corrects = (
                    shared >= _SAME_STATEMENT * len(words[newer])
                    and shared >= _SAME_STATEMENT * len(words[older])
                    and newer.matches.keys() >= older.matches.keys() != set()
                    and newer.strength >= older.strength
                )
            if corrects and _may_correct(newer, older):
                yield newer, older


def _may_correct(newer: Candidate, older: Candidate) -> bool:
    """A question corrects nothing, and a model's word does not overrule the user's record."""
    if newer.entry.traits & traits.ENDS_ASKING:
        return False
    return newer.entry.trusted or not older.entry.trusted or bool(older.thread)
