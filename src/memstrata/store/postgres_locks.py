"""Who waits for whom in PostgreSQL, by advisory locks that end with their transaction.

Locks are taken in the order given here. The last is the gate: a write passes it beside others, and
a write to the whole stack shuts it. An import does not use the gate, so whoever waits for an import
holds up nobody else.
"""

import math
import zlib

from memstrata.store.database import COMMON, IMPORT, Claim, Turn
from memstrata.store.sqlite import APPLICATION_ID

_OWNER = "owner"
_HELD: dict[Turn, tuple[str, ...]] = {
    "rows": (),
    "own": (_OWNER,),
    "common": (_OWNER, COMMON),
    "import": (IMPORT, _OWNER),
    "stack": (IMPORT,),
}


class Locks:
    """The statements that take one stack's locks."""

    def __init__(self, stack: str) -> None:
        self._stack = zlib.crc32(stack.encode()) // 2
        self.gate = f"{APPLICATION_ID}, {self._stack}"
        """Its key. A writer of format 1 takes it too."""

    def named(self, name: str) -> str:
        key = self._stack << 32 | zlib.crc32(name.encode())
        return f"SELECT pg_advisory_xact_lock({key})"

    def of(self, claim: Claim) -> list[str]:
        names = (f"{name} {claim.owner}" if name == _OWNER else name for name in _HELD[claim.turn])
        statements = list(map(self.named, names))
        if claim.turn != "import":
            mode = "" if claim.turn == "stack" else "_shared"
            statements.append(f"SELECT pg_advisory_xact_lock{mode}({self.gate})")
        return statements


def holds_owner(claim: Claim) -> bool:
    return _OWNER in _HELD[claim.turn]


def timeout(wait: float) -> str:
    """A `lock_timeout`, which is in milliseconds, and 0 for no limit."""
    return str(0 if math.isinf(wait) else max(1, round(1000 * wait)))
