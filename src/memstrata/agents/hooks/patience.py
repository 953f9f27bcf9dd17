"""How long a hook waits for a server, and how a missed start block is given later."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memstrata.agents.hooks.protocol import Event
from memstrata.core.context import Context
from memstrata.core.formats.files import write_text
from memstrata.core.remote.link import Link
from memstrata.core.remote.opening import access
from memstrata.domain.errors import MemstrataError, TimedOutError
from memstrata.domain.memory import digest

_SECONDS = {"prompt": 1.5, "reply": 1.5, "end": 1.0}
_USUAL_SECONDS = 2.0
_PROBE_SECONDS = 0.3
_WARY_SECONDS = 60
_OWED_SECONDS = 7 * 24 * 3600


@contextmanager
def bounded(ctx: Context, link: Link, event: Event) -> Iterator[bool]:
    """Give all of the event's calls one deadline. It yields whether a start block is owed.

    One is owed when the start found no server, or when a reply came too late: the server then
    thinks that the conversation holds memories that never reached it.
    """
    folder = ctx.folders.data / "missed"
    slow, owed = folder / link.address.name, folder / digest(ascii(event.conversation))
    deadline = time.monotonic() + _SECONDS.get(event.moment or "", _USUAL_SECONDS)
    is_worth_asking = not _is_newer(slow, _WARY_SECONDS) or _answers_at_once(ctx, link)
    # With no time left each call fails at once, and what was said is still queued.
    link.deadline = deadline if is_worth_asking else 0
    try:
        yield event.moment == "prompt" and _is_newer(owed, _OWED_SECONDS)
    except MemstrataError as error:
        is_late = isinstance(error, TimedOutError) and is_worth_asking
        if is_late:
            _mark(slow)
        if event.moment in ("start", "compact") or (is_late and event.moment == "prompt"):
            _mark(owed)
        raise
    slow.unlink(missing_ok=True)
    if event.moment in ("start", "prompt"):
        owed.unlink(missing_ok=True)


def _answers_at_once(ctx: Context, link: Link) -> bool:
    link.deadline = time.monotonic() + _PROBE_SECONDS
    try:
        access(ctx)
    except MemstrataError as error:
        return not isinstance(error, TimedOutError)
    return True


def _mark(path: Path) -> None:
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_text(path, "")
    for old in path.parent.iterdir():
        if not _is_newer(old, _OWED_SECONDS):
            old.unlink(missing_ok=True)


def _is_newer(path: Path, seconds: float) -> bool:
    with suppress(OSError):
        return time.time() - path.stat().st_mtime < seconds
    return False
