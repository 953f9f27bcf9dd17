"""From a bearer key to its caller, in whichever of the served stacks the key belongs to."""

import threading
from collections.abc import Callable
from dataclasses import replace

from starlette.exceptions import HTTPException

from memstrata.core import keys
from memstrata.core.context import Context
from memstrata.domain.project import NO_PROJECT
from memstrata.server.callers import Caller
from memstrata.server.rates import Rates


class Keyring:
    """Serves the stack of `ctx` or, given `adopt`, every stack for which a key is shown.

    `adopt` is handed each further stack once, and sees to its upkeep and its closing.
    """

    def __init__(
        self,
        ctx: Context,
        adopt: Callable[[Context], None] | None = None,
        rates: Rates | None = None,
    ) -> None:
        self._rates = rates or Rates()
        self._home = ctx
        self._adopt = adopt
        self._stacks = {ctx.stack: ctx}
        self._opening = threading.Lock()

    def caller(self, secret: str) -> Caller:
        stack = keys.stack_of(secret)
        ctx = self._stacks.get(stack) or self._open(stack, secret) if stack else None
        key = keys.find(ctx, secret) if ctx else None
        if ctx is None or key is None:
            raise HTTPException(401, "the key is not known here; see `memstrata key create`")
        if key.revoked_at:
            raise HTTPException(401, "the key was revoked; ask for a new one")
        self._rates.spend(key)
        theirs = replace(
            ctx, owner=key.owner, workspace=NO_PROJECT, counts_access=not key.read_only
        )
        acting = theirs.acting_as("model") if key.author == "model" else theirs
        return Caller(acting, key.read_only, service=key.service)

    def check(self) -> None:
        """Raise `StoreError` unless keys can be looked up, which every request needs."""
        keys.find(self._home, "")

    def _open(self, stack: str, secret: str) -> Context | None:
        if self._adopt is None:
            raise HTTPException(401, f"the key is for stack {stack}, which is not served here")
        with self._opening:
            if stack not in self._stacks and (ctx := keys.open_with(self._home, stack, secret)):
                self._adopt(ctx)
                self._stacks[stack] = ctx
            return self._stacks.get(stack)
