"""`m.keys`, and the calls that check and set up a stack."""

import builtins

import memstrata
from memstrata.api import services
from memstrata.api.group import Group, arguments


class Keys(Group):
    """Who may call the server."""

    def create(
        self,
        owner: str | None = None,
        *,
        read_only: bool = False,
        for_model: bool = False,
        service: bool = False,
        note: str | None = None,
    ) -> "memstrata.NewKey":
        """Make a key to this stack for `owner`, by default the caller. Its secret is not kept.

        A `service` key may act for any end user.
        """
        return self._do(services.keys.create, **arguments(locals()))

    def list(self) -> "builtins.list[memstrata.Key]":
        """This stack's keys, revoked ones included, oldest first."""
        return self._do(services.keys.list_keys)

    def revoke(self, key_id: str) -> "memstrata.Key":
        """Stop a key from working, given any unique prefix of its id, or the secret itself."""
        return self._do(services.keys.revoke, key_id)


class Admin(Group):
    """Checking a stack, and switching capture."""

    def doctor(self) -> "list[memstrata.Check]":
        """Check the store, provenance, the search index, the embedder, capture and sync."""
        return self._do(services.status.doctor)

    def capture_set(self, enabled: bool) -> str:
        """Turn capture on or off for this project, or outside any for all. It says for which."""
        return self._do(services.switch.set_capturing, enabled)
