"""The one repository: every part of a stack, over whichever database holds it."""

from copy import copy
from functools import cached_property, partial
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
        self.owner = ""
        self.write = db.write
        self.snapshot = db.snapshot

    def used_by(self, owner: str) -> "Repository":
        """The same stack, where a write waits its turn as this owner's."""
        theirs = copy(self)
        theirs.owner, theirs.write = owner, partial(self.db.write, owner=owner)
        return theirs

    # These two are imported when first used, since the hook on every prompt needs neither.

    @cached_property
    def checkpoints(self) -> "Checkpoints":
        from memstrata.store.checkpoints import Checkpoints

        return Checkpoints(self.db)

    @cached_property
    def suggestions(self) -> "Suggestions":
        from memstrata.store.suggestions import Suggestions

        return Suggestions(self.db)
