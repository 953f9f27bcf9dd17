"""The `[learning]` settings."""

from dataclasses import dataclass
from datetime import timedelta

from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.errors import UsageError

QUOTES_LAST = timedelta(days=180)
"""As long as an unused record stays in `load`."""
_WAYS = ("auto", "suggest", "off")


@dataclass(frozen=True, eq=False, repr=False)
class LearningSettings:
    keep: str = "auto"
    model_calls_per_day: int = 40

    def __post_init__(self) -> None:
        if self.keep not in _WAYS:
            raise UsageError(f"keep must be one of: {', '.join(_WAYS)}")
        validation.count(self.model_calls_per_day, "model_calls_per_day", low=0)


def learning_settings(ctx: Context, project: str | None) -> LearningSettings:
    return ctx.settings.section("learning", LearningSettings, ctx.project_names(project))
