"""The one repository: every part of a stack, over whichever database holds it."""

from functools import cached_property
from typing import TYPE_CHECKING

from memstrata.store.audit import Audit
from memstrata.store.database import Database
from memstrata.store.index import SearchIndex
from memstrata.store.markers import Markers
from memstrata.store.memories import Memories
from memstrata.store.projects import Projects
from memstrata.store.revisions import Revisions
from memstrata.store.state import State

if TYPE_CHECKING:
    from memstrata.store.checkpoints import Checkpoints
    from memstrata.store.suggestions import Suggestions


class Repository:
    def __init__(self, db: Database, index: SearchIndex) -> None:
        self.db = db
        self.index = index
        self.memories = Memories(db, index)
        self.revisions = Revisions(db)
        self.markers = Markers(db)
        self.projects = Projects(db)
        self.audit = Audit(db)
        self.state = State(db)
        self.write = db.write
        self.snapshot = db.snapshot

    # These two are imported when first used, since the hook on every prompt needs neither.

    @cached_property
    def checkpoints(self) -> "Checkpoints":
        from memstrata.store.checkpoints import Checkpoints

        return Checkpoints(self.db)

    @cached_property
    def suggestions(self) -> "Suggestions":
        from memstrata.store.suggestions import Suggestions

        return Suggestions(self.db)
