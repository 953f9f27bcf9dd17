"""API keys. A stack keeps only the hash of each secret, so a copy of it opens nothing."""

import hashlib
import secrets
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from memstrata.core.context import Context
from memstrata.core.opening import open_context
from memstrata.core.remote.address import KEY
from memstrata.domain import validation
from memstrata.domain.errors import NotFoundError, UsageError
from memstrata.domain.memory import Actor
from memstrata.domain.quoting import one_line
from memstrata.domain.times import iso

_TOPIC = "keys"
_ID_LENGTH = 12


@dataclass(frozen=True, slots=True, kw_only=True)
class Key:
    id: str
    stack: str
    owner: str
    read_only: bool
    author: Actor
    """With `model`, whoever holds the key cannot write as the user."""
    note: str | None
    created_at: str | None
    revoked_at: str | None = None
    service: bool = False
    """Whether it may act for any end user."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class NewKey(NamedTuple):
    key: Key
    secret: str

    def to_dict(self) -> dict[str, Any]:
        return self.key.to_dict() | {"key": self.secret}


def create(
    ctx: Context,
    owner: str | None = None,
    *,
    read_only: bool = False,
    for_model: bool = False,
    service: bool = False,
    note: str | None = None,
) -> NewKey:
    """Make a key to this stack for `owner`, by default the caller. Its secret is not kept."""
    ctx.require_user("create an API key")
    secret = f"msk_{ctx.stack}_{secrets.token_hex(24)}"
    hashed = _hash(secret)
    key = Key(
        id=hashed[:_ID_LENGTH],
        stack=ctx.stack,
        owner=ctx.owner if owner is None else validation.owner(owner),
        read_only=read_only,
        service=service,
        author="model" if for_model else "user",
        note=None if note is None else validation.label(note, "the note"),
        created_at=iso(ctx.now()),
    )
    with ctx.store.write():
        _save(ctx, hashed, key, "key.created")
    return NewKey(key, secret)


def list_keys(ctx: Context) -> list[Key]:
    """This stack's keys, revoked ones included, oldest first."""
    return sorted(_stored(ctx).values(), key=lambda key: key.created_at or "")


def revoke(ctx: Context, key_id: str) -> Key:
    """Stop a key from working, given any unique prefix of its id, or the secret itself."""
    ctx.require_user("revoke an API key")
    given = key_id.strip()
    if not given:
        raise UsageError("the id is empty")
    # A secret is never repeated in a message, even one that is mistyped.
    prefix = _hash(given)[:_ID_LENGTH] if given.startswith("msk_") else given.lower()
    found = {hashed: key for hashed, key in _stored(ctx).items() if key.id.startswith(prefix)}
    if not found:
        raise NotFoundError(
            f"stack {ctx.stack} has no key {one_line(prefix)}; see `memstrata key list`"
        )
    if len(found) > 1:
        raise UsageError(f"the id {prefix} is ambiguous; give more of it")
    hashed, key = found.popitem()
    if key.revoked_at is None:
        key = replace(key, revoked_at=iso(ctx.now()))
        with ctx.store.write():
            _save(ctx, hashed, key, "key.revoked")
    return key


def stack_of(secret: str) -> str | None:
    """The stack that a secret claims to open, or None if it is not shaped like a key."""
    match = KEY.fullmatch(secret)
    return match["stack"] if match else None


def find(ctx: Context, secret: str) -> Key | None:
    """The key with this secret, read afresh so that revoking takes effect on every server."""
    stored = ctx.store.state.get(_TOPIC, _hash(secret))
    return Key(**stored) if stored else None


def open_with(ctx: Context, stack: str, secret: str) -> Context | None:
    """Another stack of this installation, if the secret is one of its keys."""
    home = ctx.folders.data if ctx.folders.data == ctx.folders.config else None
    other = open_context(
        stack,
        None,
        home,
        ctx.clock,
        database_url=ctx.database_url,
        listener=ctx.listener,
        wait=ctx.store.db.wait,
    )
    try:
        known = other.store.db.exists() and find(other, secret) is not None
    finally:
        other.store.db.close()
    return other if known else None


def _hash(secret: str) -> str:
    # 192 random bits cannot be guessed, so a slow password hash would only slow each request.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _stored(ctx: Context) -> dict[str, Key]:
    return {hashed: Key(**stored) for hashed, stored in ctx.store.state.all(_TOPIC).items()}


def _save(ctx: Context, hashed: str, key: Key, operation: str) -> None:
    ctx.store.state.set(_TOPIC, hashed, key.to_dict(), ctx.now())
    ctx.audit(operation, key_id=key.id)
