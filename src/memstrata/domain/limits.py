"""The stated limits. Input past one is refused by name before any work is done on it."""

from memstrata.domain.errors import LimitError

KIB = 1024
MIB = 1024 * KIB

MEMORY_BYTES = MIB
QUERY_BYTES = 64 * KIB
BODY_BYTES = 16 * MIB
FILE_BYTES = 256 * MIB
LABEL_BYTES = KIB
LIST_ITEMS = 1000
NESTING = 100


def describe(size: int) -> str:
    """Spell a limit as the docs do: `64 KiB`, `1 MiB`."""
    return f"{size // MIB} MiB" if size >= MIB else f"{size // KIB} KiB"


def check_size(text: str, limit: int, what: str) -> None:
    """Refuse `text` if its UTF-8 form is longer than `limit` bytes."""
    if len(text) > limit or len(text.encode(errors="replace")) > limit:
        raise LimitError(f"{what} is over the limit of {describe(limit)}; shorten or split it")
