"""Settling conflicts between two machines automatically, with the same result on each.

Time only breaks ties, and both machines compare the same two times, so clocks need not agree.
"""

from dataclasses import replace
from typing import NamedTuple

from memstrata.domain import portable
from memstrata.domain.memory import LEARNED, Memory, digest
from memstrata.domain.portable import Dossier

_YIELDED = "yielded-"
_APART_FROM_TEXT = ("tags", "protected", "importance", "confidence", "key", "project")


class Settled(NamedTuple):
    versions: list[Memory]
    """Those that follow ours."""
    lost: Memory | None = None
    """The other side, if it holds a change that the user should be asked about."""


class _Side(NamedTuple):
    head: Memory
    base: Memory
    """Its last version that the other side has seen."""

    @property
    def is_reworded(self) -> bool:
        return self.head.text != self.base.text


def settle(ours: Dossier, theirs: Dossier) -> Settled:
    """Join two copies of a memory, of which neither is simply ahead of the other."""
    seen_here, seen_there = _versions(ours), _versions(theirs)
    if ours.memory.version in seen_there and theirs.memory.version in seen_here:
        # Both have settled this before. The one that saw more versions wins, else by rank.
        ranks = _rank(ours.memory), _rank(theirs.memory)
        take_theirs = seen_there > seen_here or (not seen_there < seen_here and ranks[1] > ranks[0])
        return Settled((portable.continuation if take_theirs else portable.filled_in)(ours, theirs))
    sides = _side(ours, seen_there), _side(theirs, seen_here)
    loser, winner = sorted(sides, key=lambda side: _rank(side.head, side.is_reworded))
    versions = (portable.filled_in if winner is sides[0] else portable.continuation)(ours, theirs)
    if joined := _with_changes_of(winner, loser):
        versions += portable.following([ours.memory, *versions][-1], [joined])
    return Settled(versions, loser.head if _is_a_loss(loser, winner.head) else None)


def keeps_key(one: Memory, other: Memory) -> bool:
    """Whether `one` keeps a key that both claim: the user's word first, then the later."""
    ranks = [(memory.trusted, memory.updated_at, memory.version) for memory in (one, other)]
    return ranks[0] > ranks[1]


def yielded(memory: Memory) -> Memory:
    """Its next version, archived to free its key. Every machine makes the same one."""
    archived = portable.restated(memory, "archived", memory.updated_at)
    return replace(archived, version=_YIELDED + digest(memory.version))


def _versions(dossier: Dossier) -> set[str]:
    return {version.version for version in dossier.versions}


def _side(dossier: Dossier, seen: set[str]) -> _Side:
    shared = (version for version in reversed(dossier.versions) if version.version in seen)
    return _Side(dossier.memory, next(shared, dossier.versions[0]))


def _rank(memory: Memory, is_reworded: bool = False) -> tuple[object, ...]:
    was_chosen = not memory.version.startswith(_YIELDED)
    merits = (memory.trusted, was_chosen, is_reworded, memory.state == "archived")
    return (*merits, memory.occurred_at, memory.updated_at, memory.version, memory.text)


def _with_changes_of(winner: _Side, loser: _Side) -> Memory | None:
    """The winner with what only the loser changed, such as a tag. None if there is nothing."""
    changes = {
        name: getattr(loser.head, name)
        for name in _APART_FROM_TEXT
        if getattr(winner.head, name) == getattr(winner.base, name)
        and getattr(loser.head, name) not in (getattr(loser.base, name), getattr(winner.head, name))
    }
    version = digest(f"{winner.head.version} {loser.head.version} {sorted(changes)}")
    return replace(winner.head, version=version, **changes) if changes else None


def _is_a_loss(loser: _Side, winner: Memory) -> bool:
    lost = loser.head
    if lost.source == LEARNED and not lost.trusted:
        # Two readings of the same messages. Both stay in the history.
        return False
    if loser.is_reworded and lost.text != winner.text:
        return True
    retired = (loser.base.state, lost.state, winner.state) == ("active", "archived", "active")
    return retired and not lost.version.startswith(_YIELDED)
