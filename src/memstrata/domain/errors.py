"""Every error that memstrata raises on purpose. A message says what to do next."""


class MemstrataError(Exception):
    """The root of all errors; `exit_code` is what the command line exits with."""

    exit_code = 1


class UsageError(MemstrataError, ValueError):
    """The input is not valid, or the request is refused."""

    exit_code = 2


class LimitError(UsageError):
    """The input is past a stated limit."""


class ForbiddenError(UsageError):
    """The caller may not do this."""


class InferenceRequiredError(UsageError):
    """The work needs a language model and none is bound."""


class NotFoundError(MemstrataError, LookupError):
    """Nothing that the caller may see has this id or name."""


class ConflictError(MemstrataError):
    """The revision is stale, or the key is taken."""


class StoreError(MemstrataError):
    """The database cannot be opened, read or written."""


class StoreBusyError(StoreError):
    """Another writer held the database for longer than the caller would wait."""


class TimedOutError(MemstrataError, TimeoutError):
    """A call took longer than its timeout. A write may still have been made."""


class ServerError(StoreError):
    """A server cannot be reached, is turning calls away, or does not understand this version."""


class ModelError(MemstrataError):
    """The embedder or the language model failed."""
