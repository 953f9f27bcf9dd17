"""The stated limits. Input past one is refused by name before any work is done on it."""

from memstrata.domain.errors import LimitError

KIB = 1024
MIB = 1024 * KIB

MEMORY_BYTES = MIB
QUERY_BYTES = 64 * KIB
BODY_BYTES = 16 * MIB
FILE_BYTES = 256 * MIB
FILE_ENTRIES = 500_000
"""Different entries in a file of notes, or rows in a table."""
FILE_CHARACTERS = 300_000_000
"""Of those entries together, each with its headings or column names."""
RECORD_BYTES = 64 * MIB
"""One line of JSON, or one conversation of an export."""
RECORD_VALUES = 3_000_000
"""In one piece of JSON that is parsed whole. A value of two bytes can take two hundred."""
METADATA_BYTES = 16 * KIB
LABEL_BYTES = KIB
ADDED_MESSAGES = 10_000
LIST_ITEMS = 1000
NESTING = 100
REQUESTS_A_MINUTE = 3000
"""For each key, unless `serve --rate` says otherwise."""


def describe(size: int) -> str:
    """Spell a limit as the docs do: `64 KiB`, `1 MiB`."""
    return f"{size // MIB} MiB" if size >= MIB else f"{size // KIB} KiB"


def check_entries(count: int, characters: int) -> None:
    """Refuse a file whose entries, which are all held at once, are too many or too long."""
    if count > FILE_ENTRIES:
        raise LimitError(f"it has more than the limit of {FILE_ENTRIES:,} entries; split it")
    if characters > FILE_CHARACTERS:
        raise LimitError(
            f"its entries are over the limit of {FILE_CHARACTERS:,} characters; split it"
        )


def check_size(text: str, limit: int, what: str) -> None:
    """Refuse `text` if its UTF-8 form is longer than `limit` bytes."""
    if len(text) > limit or len(text.encode(errors="replace")) > limit:
        raise LimitError(f"{what} is over the limit of {describe(limit)}; shorten or split it")
