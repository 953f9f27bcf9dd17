"""Whether a project's conversations are captured, and turning that on or off.

A project is recognised by all that it goes by. Where two settings are equally near, off wins.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memstrata.capture import backlog, off_periods
from memstrata.core.context import Context
from memstrata.core.places import machine_id
from memstrata.core.workspace import folder_of
from memstrata.domain.errors import StoreError, UsageError
from memstrata.domain.project import normalise_remote

if TYPE_CHECKING:
    from memstrata.capture.intake import Intake
    from memstrata.capture.readers.entry import Entry

MARK = ".memstrata-no-capture"
"""A file that turns capture off for its folder. Unlike a path, it survives a move or a copy."""
_MARK_TEXT = "Conversations here are not captured. To undo: memstrata setup CLIENT --capture\n"


@dataclass(frozen=True, eq=False, repr=False)
class CaptureSettings:
    """The `[capture]` settings."""

    enabled: bool = True


def is_capturing(ctx: Context) -> bool:
    """Whether the settings let this project's conversations be captured."""
    general = ctx.settings.section("capture", CaptureSettings).enabled
    own = _own_setting(ctx)
    return general if own is None else own


def has_opted_out(ctx: Context) -> bool:
    """Whether capture is off for this project in particular, and not only for all."""
    return _own_setting(ctx) is False


def observe(ctx: Context) -> bool:
    """`is_capturing`, with a note of when capture was off."""
    if capturing := is_capturing(ctx):
        off_periods.close(ctx)
    else:
        off_periods.extend(ctx, own=has_opted_out(ctx))
    return capturing


class Admission:
    """Keeps out what was said where capture is off, or while it was.

    An entry goes by the folder where its conversation began. `live` is for the hooks, which
    alone are stopped by turning capture off for all projects.
    """

    def __init__(self, intake: "Intake", *, live: bool) -> None:
        self._intake, self._live = intake, live
        self._off: dict[Context, list[off_periods.Period] | None] = {}

    def admits(self, entry: "Entry") -> bool:
        there = self._intake.context_in(entry.folder) if entry.folder else self._intake.ctx
        if there not in self._off:
            self._off[there] = self._periods(there)
        periods, time = self._off[there], entry.time
        if periods is not None and not (time and any(period.holds(time) for period in periods)):
            return True
        there.warn(f"Left out what was said in {there.place.name} while capture was off there.")
        return False

    def _periods(self, there: Context) -> list[off_periods.Period] | None:
        """None while capture is off."""
        if has_opted_out(there) or (self._live and not is_capturing(there)):
            return None
        return [period for period in off_periods.ended(there) if self._live or period.own]


def set_capturing(ctx: Context, enabled: bool) -> str:
    """Turn capture on or off for this project, or outside any for all; say for which."""
    from memstrata.core.configuring import configure

    def write(names: list[str], value: bool | None) -> None:
        for name in names:
            configure(ctx, ("projects", name, "capture"), {"enabled": value})

    ctx.require_user("turn capture on or off")
    if enabled:
        observe(ctx)
        _pass_over_all_that_is_off(ctx)
    if not ctx.place.keys:
        configure(ctx, ("capture",), {"enabled": enabled})
        return "every project that has no setting of its own"
    names = [_spelling(ctx, key) for key in (ctx.place.keys[0], *_hosted(ctx))]
    own = next(_levels(ctx)).identities
    write([name for name in _project_settings(ctx) if _normal(name) in own], None)
    _leave_mark(ctx, present=not enabled)
    if not (enabled and is_capturing(ctx)):
        write(names[:2] if enabled else names, enabled)
    observe(ctx)
    clones = ", its clones" if ctx.place.in_git else ""
    return f"{ctx.place.name}{clones} and the folders in it"


class _Level(NamedTuple):
    """The project, or a folder that holds it."""

    folders: list[Path]
    identities: set[str]
    names: set[str]
    likenesses: set[str]
    """Names that are enough to turn capture off, but not to turn it on."""


def _own_setting(ctx: Context) -> bool | None:
    """What is set for the project itself, or else for the nearest folder that holds it."""
    settings = _project_settings(ctx).items()
    for level in _levels(ctx):
        if any(os.path.lexists(mark) for folder in level.folders for mark in _marks(folder)):
            return False
        if exact := [enabled for name, enabled in settings if _normal(name) in level.identities]:
            return all(exact)
        alike = {name.casefold() for name in level.names | level.likenesses}
        if any(name.casefold() in alike for name, enabled in settings if not enabled):
            return False
        if any(name in level.names for name, _ in settings):
            return True
    return None


def _levels(ctx: Context) -> Iterator[_Level]:
    place, machine, stored = ctx.place, machine_id(ctx.folders), _stored_names(ctx)
    keys = (place.worktree, *place.keys[:1], *place.remotes)
    folders = [folder for key in keys if (folder := folder_of(key, machine))]
    spelled = {_spelling(ctx, key) for key in keys}
    last_parts = {Path(name).name for name in spelled}
    yield _Level(folders, {*spelled, *stored[1:]}, {place.name, *stored[:1]}, last_parts)
    home = Path(os.path.realpath(Path.home()))
    for folder in dict.fromkeys(parent for own in folders for parent in own.parents):
        likenesses = set() if home.is_relative_to(folder) else {folder.name}
        yield _Level([folder], {str(folder)}, set(), likenesses)


def _stored_names(ctx: Context) -> tuple[str, ...]:
    """The project's name and id. With the store out of reach, the question is put again later."""
    if ctx.settings.has_project_overrides and not ctx.server:
        with suppress(StoreError):
            return ctx.project_names(ctx.project())
    return ()


def _hosted(ctx: Context) -> list[str]:
    return [key for key in ctx.place.remotes if key.startswith("remote:")]


def _spelling(ctx: Context, key: str) -> str:
    """A place's key as `config.toml` names it: a path, or a remote such as `host/team/shop`."""
    return str(folder_of(key, machine_id(ctx.folders)) or key.partition(":")[2])


def _normal(name: str) -> str:
    if name.startswith("~") or Path(name).is_absolute():
        return os.path.realpath(os.path.expanduser(name))  # noqa: PTH111
    return normalise_remote(name) or (name.lower().removesuffix(".git") if "/" in name else name)


def _project_settings(ctx: Context) -> dict[str, bool]:
    return {
        name: ctx.settings.section("capture", CaptureSettings, (name,)).enabled
        for name in ctx.settings.projects_with("capture")
    }


def _marks(folder: Path) -> tuple[Path, Path]:
    return folder / ".git" / MARK, folder / MARK


def _leave_mark(ctx: Context, *, present: bool) -> None:
    if (folder := folder_of(ctx.place.keys[0], machine_id(ctx.folders))) is None:
        return
    hidden, plain = _marks(folder)
    try:
        for mark in filter(os.path.lexists, (hidden, plain)):
            mark.unlink()
        if present:
            (hidden if hidden.parent.is_dir() else plain).write_text(_MARK_TEXT)
    except OSError as error:
        risk = "this folder is captured again if it is moved" if present else "capture stays off"
        ctx.warn(f"Cannot change {error.filename} ({error.strerror}), so {risk}.")


def _pass_over_all_that_is_off(ctx: Context) -> None:
    """Before capture is turned on: words may have been said since a conversation's last hook."""
    for path in (*backlog.waiting(ctx), *backlog.passed(ctx)):
        if (job := backlog.read(path)) and backlog.size(job) > job.read:
            with suppress(UsageError):
                if not is_capturing(replace(ctx, workspace=Path(job.folder))):
                    backlog.pass_over(ctx, job)
