"""The features' modules, each imported on first use, so that a command pays only for its own."""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    "api": "end_users erasing status",
    "capture": "appending switch",
    "core": "binding checkpoints keys provenance reading",
    "learning": "consolidation epochs extraction ingesting learner maintenance pipeline"
    " promote review saved_by_agent suggestions",
    "recall": "context given injection load preview reindex search vectors",
    "records": "anxiety beliefs contradictions conversations curating entries erasure forgetting"
    " long_term explain_strength profile projects record_files records related sharing",
    "transfer": "audit_trail exporting importing stacks",
    "transfer.sync": "syncing",
}

if TYPE_CHECKING:
    from memstrata.api import end_users, erasing, status
    from memstrata.capture import appending, switch
    from memstrata.core import binding, checkpoints, keys, provenance, reading
    from memstrata.learning import (
        consolidation,
        epochs,
        extraction,
        ingesting,
        learner,
        maintenance,
        pipeline,
        promote,
        review,
        saved_by_agent,
        suggestions,
    )
    from memstrata.recall import context, given, injection, load, preview, reindex, search, vectors
    from memstrata.records import (
        anxiety,
        beliefs,
        contradictions,
        conversations,
        curating,
        entries,
        erasure,
        explain_strength,
        forgetting,
        long_term,
        profile,
        projects,
        record_files,
        records,
        related,
        sharing,
    )
    from memstrata.transfer import audit_trail, exporting, importing, stacks
    from memstrata.transfer.sync import syncing
else:

    def __getattr__(name):
        for package, names in _MODULES.items():
            if name in names.split():
                return import_module(f"memstrata.{package}.{name}")
        raise AttributeError(name)
