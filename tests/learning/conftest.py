from itertools import count

import pytest

from memstrata.capture.capture import capture_transcript
from memstrata.domain.times import iso
from memstrata.learning import learner
from tests.transcripts import claude_talk, jsonl


@pytest.fixture
def talk(m, clock, workspace):
    """Hold a conversation an hour after the last, as the hooks see it, and return its name."""
    numbers = count()

    def hold(*turns, stack=m, folder=workspace, end=True):
        clock.advance(hours=1)
        name = f"talk{next(numbers)}"
        path = workspace.parent / f"{name}.jsonl"
        for done in range(1, len(turns) + 1):
            path.write_text(jsonl(*claude_talk(turns[:done], folder, name, iso(clock.now))))
            capture_transcript(stack._ctx, path)
            learner.learn(stack._ctx, seconds=60)
        if end:
            learner.close_conversation(stack._ctx, name)
        return name

    return hold


@pytest.fixture
def learned(m):
    """The texts of what was learned, of one sort."""
    return lambda sort, stack=m: [one.text for one in stack.learned.list() if one.sort == sort]
