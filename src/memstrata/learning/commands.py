"""Keeping the commands that worked after others had failed, for as long as they work."""

from collections.abc import Sequence

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.keeping import keep, learned_from
from memstrata.core.superseded import supersede, was_dismissed
from memstrata.domain import strength
from memstrata.domain.memory import LEARNED, Draft, Memory
from memstrata.domain.work import Step, work_before
from memstrata.learning.command_fixes import Fix, fixes, plain
from memstrata.store import conversations

_COMPARED = 200


def learn_commands(ctx: Context, messages: Sequence[Memory], new: set[str]) -> None:
    """From a run of one conversation's messages, of which `new` were not read before.

    Call it inside a write.
    """
    done = [(message, step) for message in messages for step in work_before(message)]
    commands = [step for message, step in done if message.id in new and step.action != "edited"]
    if not commands:
        return
    for fix in fixes([step for _, step in done]):
        if (last := done[fix.last][0]).id in new:
            place = sum(message is last for message, _ in done[: fix.last])
            _keep(ctx, fix, done[fix.first][0], last, place)
    worked = [step for step in commands if step.action == "ran"]
    for lesson in _lessons(ctx, messages[0]):
        cites_these = new.intersection(lesson.derived_from)
        if (
            lesson.state == "active"
            and not cites_these
            and any(_is(lesson, step) for step in worked)
        ):
            fresh = strength.renewed(lesson, ctx.now(), ctx.decay(lesson.project))
            writing.retrace(ctx, fresh, "memory.reinforced")


def _keep(ctx: Context, fix: Fix, first: Memory, last: Memory, place: int) -> None:
    if any(memory.state == "erased" for memory in learned_from(ctx, last, "lesson")):
        return
    failed, lessons = plain(fix.failed.subject), _lessons(ctx, last)
    same = [lesson for lesson in lessons if lesson.details["command"] == fix.worked]
    rivals = [
        lesson
        for lesson in lessons
        if _is(lesson, fix.failed) or lesson.details.get("failed") == failed
    ]
    if any(memory.state == "active" or last.id in memory.derived_from for memory in same):
        return
    turned_down = [*same, *(rival for rival in rivals if rival.details.get("failed") == failed)]
    rivals = [rival for rival in rivals if rival.state == "active"]
    if any(was_dismissed(ctx, memory) for memory in turned_down) or any(
        rival.occurred_at > last.occurred_at for rival in rivals
    ):
        return
    draft = Draft(
        content=str(fix),
        kind="lesson",
        author="model",
        source=LEARNED,
        occurred_at=last.occurred_at,
        derived_from=(last.id, first.id),
        details={"command": fix.worked, "failed": failed},
        conversation=last.conversation,
    )
    if isinstance(made := keep(ctx, draft, last.project, last, place), Memory):
        for rival in rivals:
            if not rival.trusted:
                supersede(ctx, rival, made)


def _lessons(ctx: Context, message: Memory) -> list[Memory]:
    found = conversations.learned_in(ctx.store.db, message, "lesson", _COMPARED)
    return [memory for memory in found if "command" in memory.details]


def _is(lesson: Memory, step: Step) -> bool:
    """Compare only the last command, since the ones before it may not be needed each time."""
    command: str = lesson.details["command"]
    last = command.rpartition(" && ")[2]
    ran = plain(step.subject)
    return ran == command or (ran == last and last != lesson.details.get("failed"))
