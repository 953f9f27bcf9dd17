"""The functions that run where the stack is: in this process, or else on its server.

Both ends run this package, so a call has the same checks, result and errors either way. Its name
and those of its arguments are what the two agree on: to change one breaks older clients.
"""

from collections.abc import Callable, Collection, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar, cast

if TYPE_CHECKING:
    from memstrata.core.context import Context

F = TypeVar("F", bound=Callable[..., Any])
Need = Literal["read", "write", "service"]
"""The kind of key that a call takes."""


class Call(NamedTuple):
    name: str
    function: Callable[..., Any]
    needs: Need | Callable[[Mapping[str, Any]], Need]
    verbatim: Collection[str]


SERVED: dict[str, Call] = {}


def served(
    name: str,
    needs: Need | Callable[[Mapping[str, Any]], Need],
    verbatim: Collection[str] = (),
) -> Callable[[F], F]:
    """Offer a function to the holders of keys, who may pass it anything: it must trust no argument.

    All text is redacted before it is sent, except in the arguments that are named `verbatim`.
    """

    def offer(function: F) -> F:
        call = SERVED[name] = Call(name, function, needs, verbatim)

        @wraps(function)
        def run(ctx: "Context", /, *args: Any, **kwargs: Any) -> Any:
            if ctx.server is None:
                return function(ctx, *args, **kwargs)
            return ctx.server.call(ctx, call, args, kwargs)

        return cast(F, run)

    return offer
