"""Bytes to text."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, TimedOutError, UsageError

Tell = Callable[[str], None]

_SAMPLE = 128 * limits.KIB


def as_text(data: bytes, name: object, tell: Tell | None = None) -> IO[str]:
    """`data` with `\\n` line ends and no byte order mark, whatever it was saved as.

    `tell`, or else the log, hears which encoding was used if it is not Unicode.
    """
    encoding = "utf-8-sig"
    if (fault := _first_fault(data, "utf-8")) is not None:
        import chardet

        # The lines above that one tell nothing, and would crowd it out of the sample.
        start = data.rfind(b"\n", 0, fault) + 1
        sample, era = data[start : start + _SAMPLE], chardet.EncodingEra.MODERN_WEB
        encoding = chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"] or ""
        line = data.count(b"\n", 0, fault) + 1
        if not encoding or _first_fault(data, encoding) is not None:
            raise UsageError(
                f"cannot read {name}: it is not text, at line {line}; save it as UTF-8"
            )
        if not encoding.lower().startswith("utf"):
            (tell or _log)(
                f"Read {name} as {encoding}, since line {line} is not UTF-8."
                " If its text looks wrong, save it as UTF-8."
            )
    return io.TextIOWrapper(io.BytesIO(data), encoding)


def _log(message: str) -> None:
    import logging

    logging.getLogger("memstrata").warning(message)


def _first_fault(data: bytes, encoding: str) -> int | None:
    """Where `data` stops being text in this encoding. As one string it could take 4 times more."""
    decoder = codecs.getincrementaldecoder(encoding)()
    for start in range(0, len(data), _SAMPLE):
        try:
            if "\0" in decoder.decode(data[start : start + _SAMPLE], start + _SAMPLE >= len(data)):
                return data.find(b"\0", start)
        except UnicodeError as error:
            return start + int(getattr(error, "start", 0))
    return None


def decode(data: bytes, name: object = "the input") -> str:
    return as_text(data, name).read()


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn the system's failure to read `name` into our error."""
    try:
        yield
    except TimedOutError:
        raise
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror or error}") from None


@contextmanager
def named(where: str) -> Iterator[None]:
    """Put the file, and perhaps the line, in front of an error."""
    try:
        yield
    except UsageError as error:
        raise type(error)(f"{where}: {error}") from None


def read_bytes(stream: IO[bytes], name: object) -> bytes:
    """All of an open file or pipe, up to the limit on a file read whole."""
    with reading(name):
        data = stream.read(limits.FILE_BYTES + 1)
    check_file_size(len(data), name)
    return data


def read_stream(stream: IO[bytes], name: object) -> str:
    return decode(read_bytes(stream, name), name)


def read_text(path: str | Path) -> str:
    """The text of a file. Any failure is a `UsageError`: `cannot read <path>: <error>`."""
    with reading(path), Path(path).open("rb") as stream:
        check_file_size(Path(path).stat().st_size, path)
        return read_stream(stream, path)


def check_file_size(size: int, name: object) -> None:
    if size > limits.FILE_BYTES:
        limit = limits.describe(limits.FILE_BYTES)
        raise LimitError(f"cannot read {name}: it is over the limit of {limit}; split it")
