"""An episode for each closed thread that took work: what was asked, tried and done in the end."""

import re
from collections.abc import Sequence

from memstrata.core import writing
from memstrata.core.context import Context
from memstrata.core.keeping import keep, learned_from
from memstrata.domain import limits
from memstrata.domain.memory import LEARNED, Draft, Memory
from memstrata.domain.quoting import shorten
from memstrata.learning import own_words
from memstrata.learning.command_fixes import fixes, only_looks
from memstrata.recall.threads import Reader, Turn
from memstrata.text.sentences import sentences

_HEADING = re.compile(r"(?m)^#{1,6} .*")
_MARKUP = re.compile(r"^[-*+] +|\*\*")
_OBJECTIVE_CHARS = 200
_OUTCOME_CHARS = 360
_ATTEMPT_CHARS = 200
_MOST_LISTED = 3
_MOST_CITED = 40
_READ_CHARS = 4000
_SHORTEST_ATTEMPT = 40
_FEWEST_TURNS_UNSEEN = 3
"""Where no tool call was logged, a thread took work if it has this many turns and a correction."""


def episode_of(reader: Reader, thread: Sequence[Turn]) -> Draft | None:
    """None if the thread took no work."""
    end, request = reader.conclusion(thread), thread[0].request
    attempts = thread[: thread.index(end)]
    if not end.replies or not _took_work(reader, thread):
        return None
    steps = [step for turn in thread for step in turn.work]
    outcome_type = "success" if reader.is_thanks(thread[-1]) else None
    tried = [turn for turn in attempts if turn.replies and (turn.work or not steps)]
    details = {
        "outcome": _gist(end.replies[-1].content, _OUTCOME_CHARS),
        "outcome_type": "failure" if end.is_unfinished else outcome_type,
        "lessons": [str(fix) for fix in fixes(steps)][-_MOST_LISTED:],
        "tried": [
            _gist(turn.replies[-1].content, _ATTEMPT_CHARS) for turn in tried[-_MOST_LISTED:]
        ],
    }
    cited = [said.id for turn in thread for said in turn.said]
    cited += [said.id for turn in thread for said in turn.replies if said.details.get("work")]
    quoted = [said.id for turn in (thread[0], end, *tried[-_MOST_LISTED:]) for said in turn.said]
    return Draft(
        content=_objective(request.content),
        kind="episode",
        author="model",
        source=LEARNED,
        occurred_at=end.said[-1].occurred_at,
        derived_from=tuple(dict.fromkeys([*quoted, *cited[-_MOST_CITED:]])),
        details={name: value for name, value in details.items() if value},
        conversation=request.conversation,
    )


def keep_episode(ctx: Context, draft: Draft, request: Memory) -> None:
    """Inside the caller's write. A thread that was taken up again revises its episode."""
    held = next(iter(learned_from(ctx, request, "episode")), None)
    if held is None:
        keep(ctx, draft, request.project, request)
        return
    goes_further = (draft.occurred_at or held.occurred_at) >= held.occurred_at
    added = tuple(source for source in draft.derived_from if source not in held.derived_from)
    if held.state == "active" and not held.trusted and goes_further and added:
        writing.revise(
            ctx,
            held,
            "memory.revised",
            details=draft.details,
            occurred_at=draft.occurred_at,
            derived_from=(held.derived_from + added)[: limits.LIST_ITEMS],
        )


def _took_work(reader: Reader, thread: Sequence[Turn]) -> bool:
    """One edit or one successful command is too little: the messages already tell of it."""
    steps = [
        step
        for turn in thread
        for step in turn.work
        if step.action == "edited" or not only_looks(step.subject)
    ]
    answered = [turn for turn in thread if turn.replies]
    if steps:
        return len(steps) > 1 or sum(not reader.is_thanks(turn) for turn in answered) > 1
    attempts = [turn for turn in answered if len(turn.replies[-1].content) >= _SHORTEST_ATTEMPT]
    return len(attempts) >= _FEWEST_TURNS_UNSEEN and any(map(reader.is_correction, attempts[1:]))


def _objective(request: str) -> str:
    own = " ".join(request[start:end] for start, end in own_words.typed(request))
    return shorten(own or request.strip().partition("\n")[0], _OBJECTIVE_CHARS)


def _gist(answer: str, length: int) -> str:
    """The prose of its opening and first section, without code, markup or a closing question."""
    start = answer[:_READ_CHARS]
    opening = "\n".join(_HEADING.split(start)[:2])
    said = [_MARKUP.sub("", sentence) for sentence in sentences(opening)]
    if len(said) > 1 and said[-1].endswith("?"):
        said.pop()
    return shorten(" ".join(said or start.split()), length)
