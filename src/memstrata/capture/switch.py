"""Whether a project's conversations are captured, and turning that on or off."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from memstrata.capture import backlog
from memstrata.core.context import Context
from memstrata.domain.errors import StoreError, UsageError


@dataclass(frozen=True, slots=True)
class CaptureSettings:
    """The `[capture]` settings."""

    enabled: bool = True


def is_capturing(ctx: Context) -> bool:
    """Whether the settings let this project's conversations be captured."""
    return ctx.settings.section("capture", CaptureSettings, _names(ctx)).enabled


def has_opted_out(ctx: Context) -> bool:
    """Whether capture is off for this project in particular, and not only for all."""
    return ctx.settings.project_overrides("capture", _names(ctx)) and not is_capturing(ctx)


def set_capturing(ctx: Context, enabled: bool) -> str:
    """Turn capture on or off for this project, or outside any for all; say for which."""
    from memstrata.core.configuring import configure

    ctx.require_user("turn capture on or off")
    if enabled:
        _pass_over_all_that_is_off(ctx)
    if not ctx.place.keys:
        configure(ctx, ("capture",), {"enabled": enabled})
        return "every project"
    # By name, which holds in every stack and outlives the project's record.
    configure(ctx, ("projects", ctx.place.name, "capture"), {"enabled": enabled})
    return f"every project named {ctx.place.name}"


def _names(ctx: Context) -> tuple[str, ...]:
    names: tuple[str, ...] = (ctx.place.name,)
    if ctx.settings.has_project_overrides:
        # With the store out of reach the folder's name decides, and is asked again later.
        with suppress(StoreError):
            names += ctx.project_names(ctx.project())
    return names


def _pass_over_all_that_is_off(ctx: Context) -> None:
    """Before capture is turned on: words may have been said since a conversation's last hook."""
    for path in (*backlog.waiting(ctx), *backlog.passed(ctx)):
        if (job := backlog.read(path)) and backlog.size(job) > job.read:
            with suppress(UsageError):
                if not is_capturing(replace(ctx, workspace=Path(job.folder))):
                    backlog.pass_over(ctx, job)
