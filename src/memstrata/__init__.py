"""Memory for AI agents: it remembers, returns the right part, and lets the rest fade."""

from importlib import import_module
from typing import TYPE_CHECKING

from memstrata.domain.errors import (
    ConflictError,
    ForbiddenError,
    InferenceRequiredError,
    LimitError,
    MemstrataError,
    ModelError,
    NotFoundError,
    ServerError,
    StoreError,
    TimedOutError,
    UsageError,
)

if TYPE_CHECKING:
    from memstrata.api.async_everyday import AsyncEveryday
    from memstrata.api.asynchronous import AsyncClient, AsyncMemstrata, AsyncUser
    from memstrata.api.client import Client, User
    from memstrata.api.connecting import connect
    from memstrata.api.everyday import Everyday
    from memstrata.api.stack import Memstrata
    from memstrata.capture.ingest import IngestReport
    from memstrata.core.binding import Binding
    from memstrata.core.keys import Key, NewKey
    from memstrata.core.provenance import Link
    from memstrata.core.writing import Written
    from memstrata.domain.audit import AuditEntry
    from memstrata.domain.checkpoint import Checkpoint
    from memstrata.domain.epoch import Epoch
    from memstrata.domain.memory import Memory
    from memstrata.domain.suggestion import Suggestion
    from memstrata.domain.view import Bookmark
    from memstrata.learning.consolidation_report import Consolidation
    from memstrata.learning.doctor import Check
    from memstrata.learning.maintenance import Maintenance
    from memstrata.learning.pipeline import ProcessStatus
    from memstrata.learning.pipeline_report import ProcessReport
    from memstrata.learning.review import Learned
    from memstrata.learning.significance import Significance
    from memstrata.learning.suggestions import Effect
    from memstrata.recall.context import Recalled
    from memstrata.recall.given import Delivery
    from memstrata.recall.injection import Injector
    from memstrata.recall.preview import Preview
    from memstrata.recall.ranking import Hit
    from memstrata.recall.reindex import Reindexed
    from memstrata.records.anxiety_rules import Anxiety
    from memstrata.records.contradictions import Bearing, Contradiction
    from memstrata.records.conversations import Conversation, ConversationDetail
    from memstrata.records.curating import Outcome
    from memstrata.records.erasure import Containing
    from memstrata.records.explain_strength import StrengthReport
    from memstrata.records.projects import Merged, ProjectInfo, Workspace
    from memstrata.records.record_files import Imported
    from memstrata.records.related import Related
    from memstrata.records.sharing import Shared
    from memstrata.transfer.import_report import ImportReport, Item
    from memstrata.transfer.stacks import Stack
    from memstrata.transfer.sync.syncing import SyncReport

__all__ = [
    "Anxiety",
    "AsyncClient",
    "AsyncEveryday",
    "AsyncMemstrata",
    "AsyncUser",
    "AuditEntry",
    "Bearing",
    "Binding",
    "Bookmark",
    "Check",
    "Checkpoint",
    "Client",
    "ConflictError",
    "Consolidation",
    "Containing",
    "Contradiction",
    "Conversation",
    "ConversationDetail",
    "Delivery",
    "Effect",
    "Epoch",
    "Everyday",
    "ForbiddenError",
    "Hit",
    "ImportReport",
    "Imported",
    "InferenceRequiredError",
    "IngestReport",
    "Injector",
    "Item",
    "Key",
    "Learned",
    "LimitError",
    "Link",
    "Maintenance",
    "Memory",
    "Memstrata",
    "MemstrataError",
    "Merged",
    "ModelError",
    "NewKey",
    "NotFoundError",
    "Outcome",
    "Preview",
    "ProcessReport",
    "ProcessStatus",
    "ProjectInfo",
    "Recalled",
    "Reindexed",
    "Related",
    "ServerError",
    "Shared",
    "Significance",
    "Stack",
    "StoreError",
    "StrengthReport",
    "Suggestion",
    "SyncReport",
    "TimedOutError",
    "UsageError",
    "User",
    "Workspace",
    "Written",
    "connect",
]

# Imported on first use: a hook or a command pays only for the modules that it needs.
_LAZY = {
    "api.stack": "Memstrata",
    "api.client": "Client User",
    "api.connecting": "connect",
    "api.everyday": "Everyday",
    "api.async_everyday": "AsyncEveryday",
    "api.asynchronous": "AsyncClient AsyncMemstrata AsyncUser",
    "capture.ingest": "IngestReport",
    "core.binding": "Binding",
    "core.keys": "Key NewKey",
    "core.provenance": "Link",
    "core.writing": "Written",
    "domain.view": "Bookmark",
    "records.anxiety_rules": "Anxiety",
    "domain.audit": "AuditEntry",
    "domain.checkpoint": "Checkpoint",
    "domain.epoch": "Epoch",
    "learning.consolidation_report": "Consolidation",
    "learning.pipeline_report": "ProcessReport",
    "learning.significance": "Significance",
    "domain.memory": "Memory",
    "transfer.import_report": "ImportReport Item",
    "domain.suggestion": "Suggestion",
    "learning.doctor": "Check",
    "learning.maintenance": "Maintenance",
    "learning.pipeline": "ProcessStatus",
    "learning.review": "Learned",
    "learning.suggestions": "Effect",
    "recall.context": "Recalled",
    "recall.given": "Delivery",
    "recall.injection": "Injector",
    "recall.preview": "Preview",
    "recall.ranking": "Hit",
    "recall.reindex": "Reindexed",
    "records.contradictions": "Bearing Contradiction",
    "records.conversations": "Conversation ConversationDetail",
    "records.curating": "Outcome",
    "records.erasure": "Containing",
    "records.explain_strength": "StrengthReport",
    "records.projects": "Merged ProjectInfo Workspace",
    "records.record_files": "Imported",
    "records.related": "Related",
    "records.sharing": "Shared",
    "transfer.stacks": "Stack",
    "transfer.sync.syncing": "SyncReport",
}


def __getattr__(name: str) -> object:
    for module, names in _LAZY.items():
        if name in names.split():
            return getattr(import_module(f"memstrata.{module}"), name)
    raise AttributeError(f"module 'memstrata' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
