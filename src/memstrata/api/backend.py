"""Where the everyday calls are carried out."""

from typing import Any

from memstrata.api.group import Group
from memstrata.core import end_users


class Backend(Group):
    """A stack as one caller sees it, in this process or on a server."""

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        from memstrata.api.calls import CALLS

        return self._do(CALLS[name](), **arguments)

    def for_user(self, user_id: str) -> "Backend":
        return Backend(end_users.as_user(self._ctx, user_id))

    def for_shared(self) -> "Backend":
        return Backend(end_users.as_sharing(self._ctx))

    def close(self) -> None:
        self._ctx.close()
