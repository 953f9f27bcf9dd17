"""A stack with its end users, wherever it is."""

from typing import Any, Self

from memstrata.api.backend import Backend
from memstrata.api.choices import UserId
from memstrata.api.everyday import Everyday
from memstrata.core.end_users import checked_id


class User(Everyday):
    """One end user's view. What it writes is private to them; it reads that and what is shared."""

    def __init__(self, backend: Backend, user_id: str) -> None:
        super().__init__(backend)
        self.id = user_id

    def export(self) -> dict[str, Any]:
        """All that is stored about the user, as JSON data that `import_file` can read back."""
        return self._backend.call("export_user", {})

    def erase(self, *, conversation: str | None = None) -> int:
        """Erase all that is stored about the user, for good, and count the memories.

        Given a `conversation`, it erases only that one and what was learned from it. The bytes stay
        on disk until `records.purge`.
        """
        return self._backend.call("erase_user", {"conversation": conversation})


class Client(Everyday):
    """The everyday calls on a stack, and the views of its end users. It is safe across threads."""

    def user(self, user_id: UserId) -> User:
        """One end user's view. It costs nothing to make, and ignores the working folder."""
        checked = checked_id(user_id)
        return User(self._backend.for_user(checked), checked)

    @property
    def shared(self) -> Everyday:
        """Where to `remember` what every end user may read, such as a refund policy."""
        return Everyday(self._backend.for_shared())

    def users(self) -> list[str]:
        """The ids of the end users about whom anything is stored, sorted."""
        return self._backend.call("users", {})

    def status(self) -> dict[str, Any]:
        """Counts for this project and global, with the state of the checkpoint and the vectors."""
        return self._backend.call("status", {})

    def close(self) -> None:
        """Release the connections. Every write is already durable."""
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
