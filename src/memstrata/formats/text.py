"""Bytes to text, for every file that is read whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError


def decode(data: bytes, name: object = "the input") -> str:
    """`data` as text with `\\n` line ends and no byte order mark, whatever it was saved as."""
    from charset_normalizer import from_bytes

    # Left to choose among all code pages, or to rank them above valid UTF-8, the library
    # misreads short texts.
    matches = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252", "cp932", "gb18030"],
        preemptive_behaviour=False,
        threshold=float("inf"),
    )
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match)):
        raise UsageError(f"cannot read {name}: it is not text; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn the system's failure to read `name` into our error."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror or error}") from None


def read_stream(stream: IO[bytes], name: object) -> str:
    """All the text of an open file or pipe, up to the limit on a file read whole."""
    with reading(name):
        data = stream.read(limits.FILE_BYTES + 1)
    check_file_size(len(data), name)
    return decode(data, name)


def read_text(path: str | Path) -> str:
    """The text of a file. Any failure is a `UsageError`: `cannot read <path>: <error>`."""
    with reading(path), Path(path).open("rb") as stream:
        check_file_size(Path(path).stat().st_size, path)
        return read_stream(stream, path)


def check_file_size(size: int, name: object) -> None:
    if size > limits.FILE_BYTES:
        limit = limits.describe(limits.FILE_BYTES)
        raise LimitError(f"cannot read {name}: it is over the limit of {limit}; split it")
