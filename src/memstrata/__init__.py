"""Memory for AI agents: it remembers, returns the right part, and lets the rest fade."""

from importlib import import_module
from typing import TYPE_CHECKING

from memstrata.domain.errors import (
    ConflictError,
    InferenceRequiredError,
    LimitError,
    MemstrataError,
    ModelError,
    NotFoundError,
    StoreError,
    UsageError,
)

if TYPE_CHECKING:
    from memstrata.client import Memstrata
    from memstrata.domain.checkpoint import Checkpoint
    from memstrata.domain.memory import Memory
    from memstrata.domain.suggestion import Suggestion
    from memstrata.recall.context import Recalled
    from memstrata.recall.injection import Injector
    from memstrata.recall.ranking import Hit

__all__ = [
    "Checkpoint",
    "ConflictError",
    "Hit",
    "InferenceRequiredError",
    "Injector",
    "LimitError",
    "Memory",
    "Memstrata",
    "MemstrataError",
    "ModelError",
    "NotFoundError",
    "Recalled",
    "StoreError",
    "Suggestion",
    "UsageError",
]

# Imported on first use: a hook or a command pays only for the modules that it needs.
_LAZY = {
    "Checkpoint": "domain.checkpoint",
    "Hit": "recall.ranking",
    "Injector": "recall.injection",
    "Memory": "domain.memory",
    "Memstrata": "client",
    "Recalled": "recall.context",
    "Suggestion": "domain.suggestion",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'memstrata' has no attribute {name!r}")
    return getattr(import_module(f"memstrata.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
