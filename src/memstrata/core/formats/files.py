"""Writing a file so that a crash leaves the old one or the new one, never half of one."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memstrata.domain.errors import MemstrataError, UsageError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a private scratch file that takes the place of `path` if the block succeeds.

    A symbolic link stays a link. Only its owner can read the new file.
    """
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Not by `tempfile`, whose import would slow a hook that captures a prompt.
        scratch = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
        scratch.touch(mode=0o600, exist_ok=False)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise MemstrataError(f"cannot write {path}: {error.strerror or error}") from None


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """A file that was there keeps its permissions, unless the text is `private`."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
        if path.exists() and not private:
            scratch.chmod(stat.S_IMODE(path.stat().st_mode))


def refuse_foreign_link(path: Path, root: Path) -> None:
    """Call before reading or writing a project's file: a cloned repository chooses its links.

    A link may lead only to a file of the same type in the project, as AGENTS.md to CLAUDE.md.
    """
    target, top = Path(os.path.realpath(path)), Path(os.path.realpath(root))
    inside = target.is_relative_to(top) and ".git" not in target.relative_to(top).parts
    if not inside or target.suffix != path.suffix:
        raise UsageError(
            f"{path} leads through a link to {target}, which is not a {path.suffix} file of this"
            " project. Nothing was changed; remove the link, or use --user"
        )
