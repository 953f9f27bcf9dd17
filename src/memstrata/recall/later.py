"""Which later statements may have changed what a hit says.

No rule can be sure of that, so they are given with the hit, dated, and the reader settles it.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from memstrata.domain.passage import Entry
from memstrata.recall.candidates import Candidate
from memstrata.recall.query import Query
from memstrata.text import traits
from memstrata.text.english import QUESTION_WORDS
from memstrata.text.terms import CHANGE_MARK, SPEAKER_MARK, stop_terms, term_set

# On a scale where 1 is the same statement and 0 an unrelated one.
_SAME_SUBJECT = 0.38
_ANSWERS = 0.45
_BY_CHANCE, _MORE_WITH_SIZE, _AMONG_MANY = 0.13, 0.033, 0.27
"""The more messages there are, the closer an unrelated one comes. The bar rises up to 70."""
_IN_BRIEF = 0.3
"""A brief statement has one subject, so nothing waters its likeness down."""
_CORRECTS = 0.5
_RESTATES = 0.65
_FOR_A_CHANGE = 0.14
_FOREIGN_LIKENESS = 0.35
_AS_GOOD = 0.15
_RIVALS, _STANDS_OUT = 6, 0.1
_SHARED_WORDS = 1.3
"""Makes a share of common terms comparable with a cosine of vectors."""
_BRIEF_TERMS = 8
_NEARLY_ALL = 0.6
_RULES_OF_A_FOLDER = r"(.*/|)(?:(?:AGENTS|CLAUDE|GEMINI|README)\.md#|\.cursor/)"


class Later(NamedTuple):
    found: Candidate
    link: float
    leads: bool
    """Whether it so plainly takes the other's place that it goes first."""


def may_follow(old: Candidate, new: Candidate) -> bool:
    """Whether `new` is a later statement, by the same person or in a record."""
    then, now = old.entry, new.entry
    return (
        (now.stated_at, now.memory) > (then.stated_at, then.memory)
        # The notes of one file have one time, and their order says nothing.
        and not (now.stated_at == then.stated_at and now.kind == "raw" and not new.talk)
        and not new.by_agent
        and not now.traits & traits.CODE
        and (old.by_agent or not (old.speaker and new.speaker) or old.speaker == new.speaker)
        and (now.wording is None or now.wording != then.wording)
    )


def later_words(
    query: Query, old: Candidate, others: Sequence[Candidate], likeness: Sequence[float | None]
) -> list[Later]:
    """Those of `others` that may have changed what `old` says, the newest first.

    `likeness` gives the similarity of each to `old`, or None where one of the two has no vector.
    """
    words, known = words_of(old), sorted(filter(None, likeness), reverse=True)
    # Where much is said on one subject, a later word has to stand out from the rest.
    usual = max(known[_RIVALS : _RIVALS + 1], default=-math.inf)
    linked = [
        later
        for new, similarity in zip(others, likeness, strict=True)
        if (later := _judged(query, old, words, new, similarity, usual))
    ]
    # Neither what was learned from `old` nor a mere question may hide what really came later.
    lesser = [
        later
        for later in linked
        if _is_drawn_from(old, later.found) or _is_brief_question(later.found.entry)
    ]
    return [*_chosen([later for later in linked if later not in lesser]), *_chosen(lesser)]


def _chosen(linked: Sequence[Later]) -> list[Later]:
    """The newest that is a close rival or tells of a change, and then the closest."""
    if not linked:
        return []
    closest = max(linked, key=lambda later: (later.link, later.found.entry.memory))
    near = [
        later
        for later in linked
        if later.link >= closest.link - _AS_GOOD or later.leads or _tells_of_change(later.found)
    ]
    newest = max(near, key=lambda later: (later.found.entry.stated_at, later.found.entry.memory))
    return [newest] if newest is closest else [newest, closest]


def _is_drawn_from(old: Candidate, new: Candidate) -> bool:
    then, now = old.entry, new.entry
    is_learned = now.kind != "raw" and now.conversation is not None
    return is_learned and (now.conversation, now.stated_at) == (then.conversation, then.stated_at)


def _tells_of_change(found: Candidate) -> bool:
    return bool(found.entry.traits & traits.REVISES)


def words_of(found: Candidate) -> set[str]:
    """Without figures, which are what a correction most often changes."""
    terms = found.entry.terms.partition(SPEAKER_MARK)[0].split()
    return {term for term in terms if not term[0].isdigit()} - stop_terms() - {CHANGE_MARK}


def nearly_same(words: set[str], others: set[str]) -> bool:
    return len(words & others) >= max(1, _NEARLY_ALL * max(len(words), len(others)))


def _judged(
    query: Query,
    old: Candidate,
    words: set[str],
    new: Candidate,
    similarity: float | None,
    usual: float,
) -> Later | None:
    changes = _tells_of_change(new)
    # A rival has passed a bar of its own, and needs only to stand out.
    enough = 0.0 if _is_rival(query, old, new, similarity) else _SAME_SUBJECT
    least = max(enough, usual + _STANDS_OUT)
    # `Actually, make it Friday` names no subject: it is about what its speaker said last.
    said_next = changes and not old.by_agent and old in map(new.neighbour, (-1, -2))
    if similarity is not None and similarity + _FOR_A_CHANGE * changes < least and not said_next:
        return None
    if _of_two_packages(query, old.entry.note, new.entry.note):
        return None
    own = words_of(new)
    if similarity is None:
        likeness = _SHARED_WORDS * len(words & own) / math.sqrt(len(words) * len(own) or 1)
    else:
        likeness = similarity - _FOREIGN_LIKENESS * query.foreign * (1 - similarity)
    at_once = said_next and len(own) <= _BRIEF_TERMS
    if at_once:
        likeness = max(likeness, _CORRECTS)
    link = likeness + _FOR_A_CHANGE * changes
    if (link < least and not at_once) or (_is_brief_question(new.entry) and not changes):
        return None
    answers_too = new.meaning >= old.meaning - _AS_GOOD and new.matches.keys() >= old.matches.keys()
    restates = answers_too and (link >= _RESTATES if similarity else nearly_same(words, own))
    corrects = changes and link >= _CORRECTS and not only_asks(new.entry)
    leads = (
        (corrects or (restates and not new.entry.traits & traits.ASKS))
        and not (old.by_agent and not changes)
        # A model's word never goes above the user's record.
        and (new.entry.trusted or not old.entry.trusted or bool(old.talk))
    )
    return Later(new, link + new.meaning / 2, leads)


def _is_rival(query: Query, old: Candidate, new: Candidate, similarity: float | None) -> bool:
    """Whether `old` would pass for the answer, and `new` is closer to both than chance explains."""
    passes = old.entry.trusted and (old.similarity or 0.0) >= _ANSWERS
    if not (passes and new.talk and similarity):
        return False
    chance = min(_AMONG_MANY, _BY_CHANCE + _MORE_WITH_SIZE * math.log(max(1, new.shelf_size)))
    only_states = not new.entry.traits & traits.ASKS
    least = _IN_BRIEF if only_states and new.entry.substance <= _BRIEF_TERMS else chance
    return (similarity + (new.similarity or 0.0)) / 2 * (1 - query.foreign) >= least


def _of_two_packages(query: Query, old: str | None, new: str | None) -> bool:
    """Each package has its own rules, and the time of their files says nothing about that."""
    if not (old and new):
        return False
    files = [re.match(_RULES_OF_A_FOLDER, note) for note in (old, new)]
    folders = {file[1] for file in files if file}
    return len(folders) == 2 or query.is_from_here(old) != query.is_from_here(new)


def _is_brief_question(entry: Entry) -> bool:
    return entry.substance <= _BRIEF_TERMS and only_asks(entry)


def only_asks(entry: Entry) -> bool:
    """`I've moved, where is a gym?` ends with a question too, but first it states something."""
    opens = entry.terms.partition(" ")[0] in term_set(QUESTION_WORDS)
    return opens and bool(entry.traits & traits.ENDS_ASKING)
