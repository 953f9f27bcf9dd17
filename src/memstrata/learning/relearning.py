"""Learning a rule anew from the other messages that stated it, when its own words are erased."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from memstrata.core.context import Context
from memstrata.core.keeping import keep
from memstrata.domain.memory import Memory
from memstrata.learning.statement_finding import Found
from memstrata.learning.statement_keeping import draft_of
from memstrata.store import statements
from memstrata.store.statements import Statement


def said_elsewhere(ctx: Context, messages: Sequence[Memory]) -> dict[str, list[Statement]]:
    """For each rule in force that these messages state, its statements in other messages."""
    db, ids = ctx.store.db, {message.id for message in messages}
    rules = {said.record_id for one in ids for said in statements.in_message(db, one)}
    return {
        rule: [said for said in statements.of_record(db, rule) if said.message_id not in ids]
        for rule in rules
        if rule and _stands(ctx, rule)
    }


def learn_again(ctx: Context, repeats: Mapping[str, Sequence[Statement]]) -> None:
    """Inside the write that erased the messages. A rule that outlasted them is left alone."""
    ctx = replace(ctx, author="model")
    for rule, said in repeats.items():
        messages = ctx.store.memories.by_id(statement.message_id for statement in said)
        left = [one for one in said if messages[one.message_id].state == "active"]
        if left and not _stands(ctx, rule):
            first = Found(left[0], messages[left[0].message_id], is_sure=True)
            project, place = first.statement.project or None, first.statement.start
            made = keep(ctx, draft_of(first), project, first.message, place)
            for statement in left:
                statements.save(ctx.store.db, statement._replace(record_id=made.id))


def _stands(ctx: Context, rule: str) -> bool:
    """Whether the record is active, or the suggestion is waiting or became an active record."""
    for suggestion in ctx.store.suggestions.find(prefix=rule):
        if suggestion.status == "pending":
            return True
        rule = suggestion.memory_id or rule
    record = ctx.store.memories.get(rule)
    return record is not None and record.state == "active"
