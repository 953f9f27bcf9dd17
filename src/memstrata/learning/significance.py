"""Telling small talk from captured text that may be worth learning from.

It errs towards significance: a wasted line costs a few tokens, and a dropped one is never learned.
"""

import re
from typing import NamedTuple

from memstrata.text.redaction import MARKER
from memstrata.text.small_talk import has_subject

_IDLE = "heartbeat ack alive ping pong test testing check noted going weather today brb ttyl"
"""Words of probes and chatter, which a prompt may still need memories for."""
_DRAWN_OUT = re.compile(r"(?i)\b(?:h+m+|m+h?m+|(?:h+[ae]+){2,}h?|o+k+|lo+l)\b")


class Significance(NamedTuple):
    significant: bool
    reason: str

    def __bool__(self) -> bool:
        return self.significant


def detect_significance(text: str) -> Significance:
    """Whether `text` is worth a model's attention."""
    said = _DRAWN_OUT.sub("", text.replace(MARKER, ""))
    if not any(map(str.isalnum, text.replace(MARKER, ""))):
        return Significance(False, "it has no words")
    if not has_subject(said, idle=_IDLE):
        return Significance(False, "it is small talk")
    return Significance(True, "it is about something")
