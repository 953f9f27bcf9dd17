"""A server's URL and the key to it."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from memstrata.domain.errors import UsageError
from memstrata.domain.memory import digest

KEY = re.compile(r"msk_(?P<stack>[A-Za-z0-9][A-Za-z0-9._-]{0,47})_[0-9a-f]{48}")


class Address(NamedTuple):
    url: str
    key: str

    def __repr__(self) -> str:
        return f"Address({self.url!r})"

    @property
    def stack(self) -> str:
        return self.key.removeprefix("msk_").rpartition("_")[0]

    @property
    def name(self) -> str:
        """Tells this stack from all others, and stays when its key is replaced."""
        return f"{self.stack}@{digest(self.url)[:12]}"

    @property
    def is_exposed(self) -> bool:
        """Whether the key and the text cross a network in the clear."""
        url = urlsplit(self.url)
        try:
            is_local = ipaddress.ip_address(url.hostname or "").is_loopback
        except ValueError:
            is_local = url.hostname == "localhost"
        return url.scheme == "http" and not is_local


def checked_url(given: object) -> str:
    """No message repeats it, since it may hold a password, or be the key by mistake."""
    text = given.strip() if isinstance(given, str) else ""
    try:
        url = urlsplit(text)
        is_sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not re.fullmatch(r"[!-~]+", text) or re.search(r"[@?#]", text):
        raise UsageError(
            "the server's URL must be like https://memory.example.com, with no password or query"
        )
    path = re.sub(r"/(v1|mcp)$", "", url.path.rstrip("/"))
    return f"{url.scheme}://{url.netloc.lower()}{path}"


def checked_key(given: object) -> str:
    if not isinstance(given, str) or not KEY.fullmatch(given.strip()):
        raise UsageError("that is not a key; `memstrata key create` prints one, starting with msk_")
    return given.strip()
