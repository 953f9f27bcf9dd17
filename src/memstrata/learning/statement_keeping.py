"""Weighing a new statement against the earlier ones, and keeping it as a record or a quote."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from heapq import nlargest

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.keeping import keep, learned_from
from memstrata.core.proposing import review_settings
from memstrata.core.superseded import supersede, was_dismissed
from memstrata.domain import strength
from memstrata.domain.kinds import RECORD_KINDS
from memstrata.domain.memory import LEARNED, Draft, Memory
from memstrata.learning.agreement import may_differ, subject_of, takes_back
from memstrata.learning.statement_finding import Found
from memstrata.store import statements
from memstrata.store.statements import Statement
from memstrata.text.traits import revises

_COMPARED = 1000
"""How many records, and how many quotes, a statement is compared with. It bounds the cost."""
_NEAREST = 8
_MOST_CITED = 10
_JUST = 1e-3
_BESIDE_A_RECORD = 12.0
"""A record is shown at any age, so what may undo it goes before a year's newer quotes."""
_SAME = 0.8
_REWORDED = 0.62
_SAME_SUBJECT = 0.45
_LEAST_TO_REPLACE = 0.0
_LEAST_FOR_A_REPEAT = 0.0
"""The least mean log odds of two statements for a repeat to count. Below it is a routine task."""


class Keeper:
    """One owner's statements. Use it inside one write."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    @cached_property
    def _known(self) -> dict[tuple[str, int], Statement]:
        best = statements.best(self._ctx.store.db, self._ctx.owner, _COMPARED)
        return {statement.key: statement for statement in best}

    def take(self, new: Found) -> Statement:
        """Store a statement, and return it as it was stored."""
        if held := self._record_from(new) or self._take_its_place(new.statement):
            return self._save(new.statement, held)
        repeats, outdated = [], []
        for likeness, old in self._near(new.statement):
            record, is_dismissed = self._fate(old.statement)
            if not _share_a_place(old.statement, new.statement):
                if likeness >= _SAME and not is_dismissed and not may_differ(old.text, new.text):
                    new = new._replace(is_sure=new.is_sure or _is_said_again(old, new))
                continue
            agrees = not may_differ(old.text, new.text)
            if is_dismissed:
                if likeness >= _REWORDED and not _opposed(old.text, new.text):
                    return self._save(new.statement, old.statement.record_id)
            elif likeness >= _SAME and agrees:
                repeats.append((old, record))
            elif old.message.occurred_at > new.message.occurred_at:
                if _replaces(old, new):
                    return self._drop(new.statement)
            elif old.message.id != new.message.id and _replaces(new, old):
                outdated.append((old, record))
            elif (record or old.statement.quoted) and _may_take_back(new, old, likeness):
                # The earlier statement must never be shown without this one.
                lead = _BESIDE_A_RECORD if record and revises(new.message.content) else _JUST
                priority = max(new.statement.priority, old.statement.priority + lead)
                new = new._replace(statement=new.statement._replace(quoted=1, priority=priority))
        stored = self._settle(new, repeats, replaces=any(record for _, record in outdated))
        for old, record in outdated:
            self._retire(old.statement, record, stored)
        return stored

    def _settle(
        self, new: Found, repeats: list[tuple[Found, Memory | None]], *, replaces: bool
    ) -> Statement:
        for old, record in repeats:
            if record and record.project in (None, new.statement.project):
                self._renew(record, new.message)
                return self._save(new.statement, record.id)
            if self._awaits_review(old.statement):
                return self._save(new.statement, old.statement.record_id)
        earlier = [old for old, _ in repeats if not old.statement.record_id]
        if new.is_sure or replaces or any(_is_said_again(old, new) for old, _ in repeats):
            sources = [new.message.id, *(old.message.id for old in earlier)]
            draft = replace(draft_of(new), derived_from=tuple(sources[:_MOST_CITED]))
            project = new.statement.project or None
            made = keep(self._ctx, draft, project, new.message, new.statement.start)
            for old in earlier:
                self._save(old.statement, made.id)
            return self._save(new.statement, made.id)
        if any(old.statement.quoted for old in earlier):
            return self._save(new.statement._replace(quoted=0), None)
        return self._save(new.statement, None)

    def _record_from(self, new: Found) -> str | None:
        """The record that this very statement became, before or on another machine."""
        terms = set(new.statement.terms.split())
        for record in learned_from(self._ctx, new.message, *RECORD_KINDS):
            first = next(iter(self._ctx.store.revisions.of(record.id)), record)
            same = _overlap(terms, subject_of(first.content)) >= _REWORDED
            if record.author == "user" and (same or record.state == "erased"):
                return record.id
        return None

    def _take_its_place(self, new: Statement) -> str | None:
        """Drop the quote of the same words, or give the record that they became already."""
        for old in statements.in_message(self._ctx.store.db, new.message_id):
            if old.start < new.stop and new.start < old.stop:
                if old.record_id:
                    return old.record_id
                self._drop(old)
        return None

    def _near(self, new: Statement) -> Iterator[tuple[float, Found]]:
        """The known statements on the same subject, nearest first."""
        own, terms = new.key, set(new.terms.split())
        others = [statement for key, statement in self._known.items() if key != own]
        likeness = [_overlap(terms, other.terms.split()) for other in others]
        if comparable := [
            at for at, statement in enumerate(others) if statement.model == new.model != 0
        ]:
            from memstrata.embedding.embedder import unit_rows

            rows = unit_rows([new.vector, *(others[at].vector for at in comparable)])
            for at, cosine in zip(comparable, (rows[1:] @ rows[0]).tolist(), strict=True):
                likeness[at] = max(cosine, likeness[at])
        nearest = nlargest(_NEAREST, range(len(others)), key=likeness.__getitem__)
        near = [at for at in nearest if likeness[at] >= _SAME_SUBJECT]
        messages = self._ctx.store.memories.by_id(others[at].message_id for at in near)
        for at in near:
            yield likeness[at], Found(others[at], messages[others[at].message_id], is_sure=False)

    def _fate(self, statement: Statement) -> tuple[Memory | None, bool]:
        """The record in force that was made of it, and whether the user turned it down."""
        ctx, made = self._ctx, statement.record_id
        if made is None:
            return None, False
        record = ctx.store.memories.get(made)
        for suggestion in [] if record else ctx.store.suggestions.find(prefix=made):
            if suggestion.status == "dismissed":
                return None, True
            record = ctx.store.memories.get(suggestion.memory_id or "")
        if record is None or record.state == "active":
            return record, False
        return None, was_dismissed(ctx, record)

    def _awaits_review(self, statement: Statement) -> bool:
        made = self._ctx.store.suggestions.find(prefix=statement.record_id or "-")
        review = review_settings(self._ctx)
        return any(
            suggestion.as_of(self._ctx.now(), review).status == "pending" for suggestion in made
        )

    def _renew(self, record: Memory, message: Memory) -> None:
        ctx = self._ctx
        trace = strength.renewed(record, ctx.now(), ctx.decay(record.project)).trace
        if message.id in record.derived_from or len(record.derived_from) >= _MOST_CITED:
            writing.retrace(ctx, replace(record, trace=trace), "memory.reinforced")
            return
        changes = {
            "derived_from": (*record.derived_from, message.id),
            "occurred_at": max(record.occurred_at, message.occurred_at),
        }
        writing.revise(ctx, record, "memory.reinforced", logged=None, trace=trace, **changes)

    def _retire(self, old: Statement, record: Memory | None, newer: Statement) -> None:
        memories = self._ctx.store.memories
        record, successor = record and memories.get(record.id), memories.get(newer.record_id or "")
        if record is None:
            self._drop(old)
            self._save(newer._replace(quoted=newer.quoted or old.quoted), newer.record_id)
        elif successor and record.state == "active" and record.verification == "unconfirmed":
            supersede(self._ctx, record, successor)

    def _save(self, statement: Statement, record_id: str | None) -> Statement:
        db = self._ctx.store.db
        if record_id:
            statement = statement._replace(record_id=record_id, quoted=0)
        statements.save(db, statement)
        if any(other.record_id for other in statements.in_message(db, statement.message_id)):
            statements.quote_apart(db, statement.message_id)
        self._known[statement.key] = statement
        return statement

    def _drop(self, statement: Statement) -> Statement:
        statements.delete(self._ctx.store.db, statement)
        statements.quote_apart(self._ctx.store.db, statement.message_id)
        self._known.pop(statement.key, None)
        return statement


def draft_of(found: Found) -> Draft:
    """The draft names its conversation, which keeps it as private as the message."""
    return Draft(
        content=found.text,
        kind="preference",
        author="user",
        source=LEARNED,
        occurred_at=found.message.occurred_at,
        derived_from=(found.message.id,),
        conversation=found.message.conversation,
    )


def _is_said_again(old: Found, new: Found) -> bool:
    """A forked conversation repeats its messages with their times, and that is no repeat."""
    apart = old.message.conversation != new.message.conversation
    copied = (old.message.ref, old.message.occurred_at) == (
        new.message.ref,
        new.message.occurred_at,
    )
    return (
        apart and not copied and old.statement.odds + new.statement.odds >= 2 * _LEAST_FOR_A_REPEAT
    )


def _replaces(later: Found, earlier: Found) -> bool:
    """What is said of one project does not undo what holds in all."""
    reaches = later.statement.project in ("", earlier.statement.project)
    lasts = later.statement.odds >= _LEAST_TO_REPLACE
    return reaches and lasts and takes_back(later.text, earlier.text)


def _may_take_back(later: Found, earlier: Found, likeness: float) -> bool:
    if later.message.id == earlier.message.id:
        return False
    shared = set(later.statement.terms.split()).intersection(earlier.statement.terms.split())
    return likeness >= _REWORDED or bool(shared and revises(later.message.content))


def _opposed(one: str, other: str) -> bool:
    return takes_back(one, other) or takes_back(other, one)


def _share_a_place(one: Statement, other: Statement) -> bool:
    return one.project == other.project or not (one.project and other.project)


def _overlap(one: set[str], other: Collection[str]) -> float:
    return 2 * len(one.intersection(other)) / (len(one) + len(other) or 1)
