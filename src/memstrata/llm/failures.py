"""Turning the errors of the OpenAI and Anthropic SDKs into ones that say what to do."""

import re
from contextlib import closing
from itertools import chain
from types import ModuleType

import httpx2

from memstrata.domain.errors import ModelError
from memstrata.domain.quoting import one_line
from memstrata.llm.dialogue import Answer, ContextError, Reply, ReplyError, Usage
from memstrata.llm.endpoint import Endpoint
from memstrata.text.redaction import MARKER, redact

_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|prompt is too long", re.IGNORECASE)
# The SDKs check nothing that comes with a 200, so a proxy's login page or a field of another type
# fails wherever it is first used.
_MALFORMED = (AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


def guarded(endpoint: Endpoint, sdk: ModuleType, answer: Answer) -> Answer:
    """`answer`, failing with nothing but a `ModelError`."""
    try:
        with closing(answer):
            for part in answer:
                _check_types(part)
                yield part
    except (sdk.APITimeoutError, httpx2.TimeoutException):
        raise ModelError(
            f"{endpoint.url} timed out after {endpoint.timeout:g} s; try again, or allow longer"
            " with `memstrata model set --timeout`"
        ) from None
    except (sdk.APIConnectionError, httpx2.RequestError):
        raise ModelError(f"cannot reach {endpoint.url}; check that the server is running") from None
    except sdk.APIError as error:
        raise _refusal(endpoint, error) from None
    except _MALFORMED as error:
        raise ModelError(
            f"the answer from {endpoint.url} does not follow the {endpoint.protocol} protocol;"
            " check the address"
        ) from error


def complaint(error: Exception) -> str:
    """All that the server said, for matching. It may hold the key, so it is never shown."""
    return f"{error} {getattr(error, 'body', '')}"


def is_too_long(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    return status == 413 or (status == 400 and bool(_TOO_LONG.search(complaint(error))))


def _check_types(part: str | Reply) -> None:
    reply = part if isinstance(part, Reply) else Reply(part)
    texts = [reply.text, *chain.from_iterable(reply.tool_calls)]
    counted = isinstance((reply.usage or Usage()).total, int)
    if not (counted and all(isinstance(text, str) for text in texts)):
        raise TypeError("a field of the answer has the wrong type")


def _refusal(endpoint: Endpoint, error: Exception) -> ModelError:
    said = getattr(error, "body", None) or str(error)
    for name in ("error", "message", "detail"):
        said = said.get(name, said) if isinstance(said, dict) else said
    shown = one_line(redact(str(said).replace(endpoint.key() or MARKER, MARKER)), 300)
    status = getattr(error, "status_code", None) or 200
    answered = f"{endpoint.url} answered {'with an error' if status == 200 else status}"
    answered += f" ({shown})" if shown else ""
    if is_too_long(error):
        return ContextError(f"{answered}; give its size with `memstrata model set --context`")
    if status == 400 and "content_filter" in complaint(error):
        return ReplyError(f"the model refused to answer: {answered}")
    return ModelError(f"{answered}; {_advice(endpoint, status, complaint(error))}")


def _advice(endpoint: Endpoint, status: int, detail: str) -> str:
    if status in (401, 403):
        if endpoint.key_variable:
            return f"check the key in {endpoint.key_variable}"
        return "name the variable that holds its key with `memstrata model set --key-env`"
    if status == 402 or "insufficient_quota" in detail:
        return "check the account's billing"
    if 300 <= status < 400:
        return "no redirect is followed, so give the new address with `model set --base-url`"
    if status == 429:
        return "it is rate-limited, so try again later"
    if status == 200 or status >= 500:
        return "try again later"
    return "check the name and address in `memstrata model show`"
