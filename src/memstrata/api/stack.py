"""`Memstrata`: every call, on a stack that this process opens."""

from memstrata.api.admin import Admin, Keys
from memstrata.api.backend import Backend
from memstrata.api.client import Client
from memstrata.api.conversations import Conversations
from memstrata.api.identity import Identity
from memstrata.api.learning import Learning, Suggestions, WhatWasLearned
from memstrata.api.moving import Moving
from memstrata.api.reading import Reading
from memstrata.api.records import Projects, Records
from memstrata.api.strength import LongTerm, Strength
from memstrata.api.writing import Writing
from memstrata.core.context import Context
from memstrata.core.opening import open_context
from memstrata.domain.memory import Actor
from memstrata.domain.times import Clock
from memstrata.settings import StrPath


class Memstrata(Client, Writing, Reading, Identity, Strength, Learning, Moving, Admin):
    """One stack of memories, seen from one workspace. An instance is safe across threads.

    `stack_id` defaults to `MEMSTRATA_STACK` or `default`, `workspace` to the current folder, and
    `home` to `MEMSTRATA_HOME` or the platform's user folders. `clock` returns an aware datetime.
    `database_url` picks PostgreSQL, as `MEMSTRATA_DATABASE_URL` does, and an empty one SQLite.
    With `author="model"`, every write is a model's. Notices go to the `memstrata` logger.
    """

    def __init__(
        self,
        stack_id: str | None = None,
        workspace: StrPath | None = None,
        home: StrPath | None = None,
        clock: Clock | None = None,
        *,
        owner: str | None = None,
        author: Actor | None = None,
        database_url: str | None = None,
    ) -> None:
        opened = open_context(
            stack_id, workspace, home, clock, owner=owner, database_url=database_url
        )
        self._attach(opened.acting_as(author))

    def _attach(self, ctx: Context) -> None:
        self._ctx, self._backend = ctx, Backend(ctx)
        self.records = Records(ctx)
        self.projects = Projects(ctx)
        self.long_term = LongTerm(ctx)
        self.suggestions = Suggestions(ctx)
        self.conversations = Conversations(ctx)
        self.learned = WhatWasLearned(ctx)
        self.keys = Keys(ctx)

    @property
    def stack_id(self) -> str:
        """The stack's name."""
        return self._ctx.stack


def stack_of(ctx: Context) -> Memstrata:
    """The library, for an interface that has opened the stack itself and knows who is calling."""
    stack = Memstrata.__new__(Memstrata)
    stack._attach(ctx)
    return stack
