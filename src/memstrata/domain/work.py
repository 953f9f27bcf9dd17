"""What an agent did between two messages. It is kept in the later one's `work` detail."""

from datetime import timedelta
from typing import Literal, NamedTuple, get_args

from memstrata.domain.memory import Draft

Action = Literal["ran", "failed", "edited"]

SILENCE = timedelta(hours=4)
"""After this long a thread is closed, though a later turn may still take it up."""


class Step(NamedTuple):
    action: Action
    subject: str
    """A command line, or a file's path."""
    error: str = ""
    """One line of what a failed command printed."""

    def __str__(self) -> str:
        return f"{self.action} {self.subject}\n{self.error}".strip()


def work_before(message: Draft) -> list[Step]:
    steps = []
    for written in message.details.get("work", ()):
        head, _, error = written.partition("\n")
        action, _, subject = head.partition(" ")
        if action in get_args(Action) and subject:
            steps.append(Step(action, subject, error))
    return steps


def made_edits(message: Draft) -> bool:
    return any(step.action == "edited" for step in work_before(message))
