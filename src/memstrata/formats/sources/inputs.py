"""From paths to the streams in them: files, folders, archives and pipes."""

import io
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO

from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.formats.text import check_file_size, read_stream, reading

NOTE_SUFFIXES = (".md", ".markdown", ".txt")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")

_SUFFIXES = (*NOTE_SUFFIXES, *JSON_SUFFIXES, ".jsonl.zst")
# Other people's packages, and where Claude Code keeps the output of tools and of subagents.
_SKIPPED_FOLDERS = {"node_modules", "site-packages", "__MACOSX", "tool-results", "subagents"}
_ZIP, _ZSTD = b"PK\x03\x04", b"\x28\xb5\x2f\xfd"
# zipfile unpacks its other methods with no bound on memory.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
_PIPE_IN_MEMORY = 32 * limits.MIB


@dataclass(slots=True)
class Input:
    """Bytes that can be read more than once."""

    name: str
    path: Path | None
    """What identifies it: in an archive, a path below the archive's own. A pipe has none."""
    size: int
    opener: Callable[[], IO[bytes]]
    asked_for: bool
    """Whether it was named, and not just found in a folder or an archive."""
    _raw: IO[bytes] | None = None

    def tell(self) -> int:
        """How much of `size` has been read."""
        return self._raw.tell() if self._raw else self.size

    def text(self) -> str:
        """All of it, unless it is over the limit on a file read whole."""
        check_file_size(self.size, self.name)
        with self.open() as stream:
            return read_stream(stream, self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, decompressed."""
        with _unpacking(self.name), self.opener() as raw:
            packed = raw.read(len(_ZSTD)) == _ZSTD
            raw.seek(0)
            self._raw = raw
            try:
                yield io.BufferedReader(_Zstd(raw)) if packed else raw
            finally:
                self._raw = None


class _Zstd(io.RawIOBase):
    def __init__(self, raw: IO[bytes]) -> None:
        import zstandard

        self._reader = zstandard.ZstdDecompressor().stream_reader(
            raw, read_across_frames=True, closefd=False
        )
        self._damaged = zstandard.ZstdError

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            return self._reader.readinto(buffer)
        except self._damaged as error:
            raise OSError(str(error)) from None


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    with reading(name):
        try:
            yield
        except _ZIP_DAMAGE as error:
            raise OSError(f"the archive is damaged ({error}); download it again") from None


def inputs_at(path: Path, resources: ExitStack) -> Iterator[Input]:
    """What is at `path`. `resources` keeps archives and copies of pipes open."""
    with reading(path):
        if path.is_dir():
            for file in _walk(path):
                yield from _in_file(file, resources, asked_for=False)
        elif path.is_file():
            yield from _in_file(path, resources, asked_for=True)
        else:
            with path.open("rb") as pipe:
                yield from inputs_in(pipe, str(path), resources)


def inputs_in(pipe: IO[bytes], name: str, resources: ExitStack) -> Iterator[Input]:
    """What comes through a pipe. It is copied, since it is checked whole before it is stored."""
    copy = resources.enter_context(SpooledTemporaryFile(_PIPE_IN_MEMORY))  # noqa: SIM115
    with reading(name):
        shutil.copyfileobj(pipe, copy)
    whole = Input(name, None, copy.tell(), partial(_rewound, copy), asked_for=True)
    yield from _unzipped(whole, resources)


def file_input(path: Path, *, asked_for: bool) -> Input:
    with reading(path):
        size = path.stat().st_size
    return Input(str(path), path.resolve(), size, lambda: path.open("rb"), asked_for)


class _Borrowed(io.BufferedReader):
    """A view of a stream that leaves it open."""

    def close(self) -> None:
        return None


def _rewound(copy: IO[bytes]) -> IO[bytes]:
    copy.seek(0)
    return _Borrowed(copy)  # type: ignore[arg-type]


def _in_file(path: Path, resources: ExitStack, *, asked_for: bool) -> Iterator[Input]:
    return _unzipped(file_input(path, asked_for=asked_for), resources)


def _unzipped(whole: Input, resources: ExitStack) -> Iterator[Input]:
    with _unpacking(whole.name):
        with whole.opener() as raw:
            zipped = raw.read(len(_ZIP)) == _ZIP
        archive = zipped and zipfile.ZipFile(resources.enter_context(whole.opener()))
    if not archive:
        yield whole
        return
    members = {PurePosixPath(member.filename): member for member in archive.infolist()}
    names = [
        name
        for name in sorted(members)
        if name.name.lower().endswith(_SUFFIXES) and not any(map(_is_skipped, name.parts))
    ]
    # Beside its conversations a chat export holds uploads and account data, which nobody said.
    chats = [name for name in names if re.fullmatch(r"conversations(-\d+)?\.json", name.name)]
    for name in chats or names:
        member = members[name]
        if member.flag_bits & 1:
            raise UsageError(f"cannot read {whole.name}: it has a password; unzip it first")
        if member.compress_type not in _ZIP_METHODS:
            raise UsageError(
                f"cannot read {whole.name}: its compression is unusual; unzip it first"
            )
        path = whole.path and whole.path / str(name).lstrip("/")
        opener = partial(archive.open, member)
        yield Input(f"{whole.name}/{name}", path, member.file_size, opener, bool(chats))


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}")

    root = folder.resolve()
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not _is_skipped(name))
        for name in sorted(files):
            file = Path(parent, name)
            wanted = name.lower().endswith((*_SUFFIXES, ".zip")) and not _is_skipped(name)
            if wanted and file.is_file() and file.resolve().is_relative_to(root):
                yield file


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _SKIPPED_FOLDERS
