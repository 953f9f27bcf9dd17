"""What every group of calls on an open stack has in common."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from memstrata.core.context import Context
from memstrata.text.redaction import telling_unless_heard

P = ParamSpec("P")
R = TypeVar("R")


class Group:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def _do(
        self, service: Callable[Concatenate[Context, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Call a feature's function, and tell the caller of anything that it redacted."""
        with telling_unless_heard(lambda notice: self._ctx.listener(notice, True)):
            return service(self._ctx, *args, **kwargs)


def arguments(names: dict[str, Any]) -> dict[str, Any]:
    """A method's `locals()` as keyword arguments, so that a long list is not written out twice."""
    return {name: value for name, value in names.items() if name != "self"}
