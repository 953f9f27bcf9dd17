"""An app's end users: each is an owner who writes only in private, and reads what is shared."""

from dataclasses import replace
from urllib.parse import quote, unquote
from uuid import UUID

from memstrata.core.context import Context
from memstrata.domain import limits, validation
from memstrata.domain.errors import UsageError
from memstrata.domain.memory import digest
from memstrata.domain.project import named_place
from memstrata.domain.view import END_USER

SHARED = named_place("end-users")
"""The one project whose records every end user reads."""

_LONGEST_ID = limits.LABEL_BYTES // 4


def checked_id(given: object) -> str:
    """The id as text. It is never trimmed or folded, or two users could become one."""
    if isinstance(given, int | UUID) and not isinstance(given, bool):
        given = str(given)
    user_id = validation.storable(given, "the user's id", limits.LABEL_BYTES)
    if not user_id.strip():
        raise UsageError("the user's id is blank; give the id that your app knows them by")
    if len(user_id.encode()) > _LONGEST_ID:
        raise UsageError(f"the user's id is over the limit of {_LONGEST_ID} bytes")
    return user_id


def as_user(ctx: Context, user_id: str) -> Context:
    """The same stack, as one end user sees it."""
    user_id = checked_id(user_id)
    owner = END_USER + quote(user_id, safe="@|+")
    return replace(ctx, owner=validation.owner(owner), workspace=SHARED, end_user=user_id)


def as_sharing(ctx: Context) -> Context:
    """The operator, writing for every end user."""
    return replace(ctx, workspace=SHARED)


def id_of(owner: str) -> str:
    return unquote(owner.removeprefix(END_USER))


def pseudonym(owner: str) -> str:
    """Who owns the markers of an erased user, so that their id is stored nowhere."""
    return f"erased:{digest(owner)}"
