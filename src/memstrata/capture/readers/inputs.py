"""Opening files, folders, archives and pipes as streams."""

import io
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO

from memstrata.capture.readers import folders
from memstrata.core.formats.decoding import as_text, check_file_size, read_bytes, reading
from memstrata.core.formats.omissions import Omissions
from memstrata.domain import limits
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import digest

_ZIP, _ZSTD = b"PK\x03\x04", b"\x28\xb5\x2f\xfd"
# zipfile unpacks its other methods with no bound on memory.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
_PIPE_IN_MEMORY = 32 * limits.MIB


@dataclass(slots=True, unsafe_hash=True)
class Input:
    """Bytes that can be read more than once."""

    name: str
    path: Path | None
    """What identifies it: in an archive, a path below the archive's own. A pipe has none."""
    size: int
    opener: Callable[[], IO[bytes]] = field(compare=False)
    asked_for: bool
    """Whether it was named, and not just found in a folder or an archive."""
    archive: "dict[str, Input] | None" = field(default=None, compare=False)
    """By name, all that is read of the archive that it is in."""
    omissions: Omissions = field(default_factory=Omissions, compare=False)
    _raw: IO[bytes] | None = field(default=None, compare=False)

    @property
    def conversation(self) -> str | None:
        """A name for messages that give none. Two files of one name are two conversations."""
        return f"{self.path.stem[:80]}@{digest(str(self.path))[:8]}" if self.path else None

    def leave(self, reason: str, text: str = "", line: int | None = None) -> None:
        self.omissions.add(reason, self.name, text, line)

    def beside(self, relative: str) -> "Input | None":
        """Another file of its folder or archive, if there is one."""
        if self.archive is not None:
            return self.archive.get(os.path.normpath(Path(self.name).parent / relative))
        path = self.path and Path(os.path.normpath(self.path.parent / relative))
        return file_input(path, asked_for=False) if path and os.path.isfile(path) else None  # noqa: PTH113

    def tell(self) -> int:
        """How much of `size` has been read."""
        return self._raw.tell() if self._raw else self.size

    def text(self) -> IO[str]:
        """Its text, unless it is over the limit on a file read whole."""
        check_file_size(self.size, self.name)
        with self.open() as stream:
            data = read_bytes(stream, self.name)
        return as_text(data, self.name, self.omissions.encodings.setdefault)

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


def inputs_at(path: Path, resources: ExitStack, omissions: Omissions) -> Iterator[Input]:
    """What is at `path`. `resources` keeps archives and copies of pipes open."""
    with reading(path):
        if path.is_dir():
            for file in folders.walk(path, omissions):
                yield from _unzipped(file_input(file, asked_for=False), resources, omissions)
        elif path.is_file():
            yield from _unzipped(file_input(path, asked_for=True), resources, omissions)
        else:
            with path.open("rb") as pipe:
                yield from inputs_in(pipe, str(path), resources, omissions)


def inputs_in(
    pipe: IO[bytes], name: str, resources: ExitStack, omissions: Omissions
) -> Iterator[Input]:
    """What comes through a pipe. It is copied, since it is checked whole before it is stored."""
    copy = resources.enter_context(SpooledTemporaryFile(_PIPE_IN_MEMORY))  # noqa: SIM115
    with reading(name):
        shutil.copyfileobj(pipe, copy)
    whole = Input(name, None, copy.tell(), partial(_rewound, copy), asked_for=True)
    yield from _unzipped(whole, resources, omissions)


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


def _unzipped(whole: Input, resources: ExitStack, omissions: Omissions) -> Iterator[Input]:
    with _unpacking(whole.name):
        with whole.opener() as raw:
            zipped = raw.read(len(_ZIP)) == _ZIP
        archive = zipped and zipfile.ZipFile(resources.enter_context(whole.opener()))
    if not archive:
        yield whole
        return
    members: dict[PurePath, zipfile.ZipInfo] = {
        PurePosixPath(member.filename): member for member in archive.infolist() if member.file_size
    }
    inside: dict[str, Input] = {}
    for name in folders.in_archive(whole.name, members, omissions):
        member = members[name]
        if member.flag_bits & 1:
            raise UsageError(f"cannot read {whole.name}: it has a password; unzip it first")
        if member.compress_type not in _ZIP_METHODS:
            raise UsageError(
                f"cannot read {whole.name}: its compression is unusual; unzip it first"
            )
        path = whole.path and whole.path / str(name).lstrip("/")
        opener = partial(archive.open, member)
        # A broken chat export is an error, where another file is only none of our business.
        is_export = bool(folders.CHAT_EXPORT.fullmatch(name.name))
        found = Input(f"{whole.name}/{name}", path, member.file_size, opener, is_export, inside)
        inside[os.path.normpath(found.name)] = found
    yield from inside.values()
