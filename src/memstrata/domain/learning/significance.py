"""Telling captured text that may hold something to learn from small talk.

It errs towards significance: a wasted line costs a few tokens, and a dropped one is never learned.
"""

import re
from typing import NamedTuple

from memstrata.domain.redaction import MARKER
from memstrata.text.english import STOP_WORDS

_SMALL_TALK = """
hi hello hey heya yo howdy greetings morning afternoon evening night bye goodbye later tomorrow
soon today day weekend everyone everybody all folks team guys again see talk welcome back care
thanks thank thx ty cheers appreciate appreciated much lot many please pls sorry apologies oops
yes yeah yep yup no nope nah not ok okay k kk sure fine alright right indeed exactly agreed agree
absolutely certainly definitely course maybe correct true understood noted got get know makes sense
good great nice cool awesome perfect excellent wonderful lovely amazing brilliant sweet well glad
happy sounds looks seems lgtm wow oh ah uh um lol ha haha hehe problem worries np pleasure
go going ahead on continue proceed carry keep next now wait hold sec second moment minute one
let lets im ive ill youre youve youll its thats hows whats up hope help helps helpful anything else
something nothing need try still really pretty quite job work works worked ready things weather
test testing ping pong heartbeat ack alive check brb ttyl
"""
_FILLER = frozenset(f"{STOP_WORDS} {_SMALL_TALK}".split())
_DRAWN_OUT = re.compile(r"(?:h+m+|m+h?m+|(?:h+[ae]+){2,}h?|o+k+|lo+l)")
_LONGEST_SMALL_TALK = 300


class Significance(NamedTuple):
    significant: bool
    reason: str

    def __bool__(self) -> bool:
        return self.significant


def detect_significance(text: str) -> Significance:
    """Whether `text` is worth a model's attention. Only English small talk is recognised."""
    if len(text) > _LONGEST_SMALL_TALK:
        return Significance(True, "it is too long for small talk")
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", text.replace(MARKER, "")).casefold())
    if not words:
        return Significance(False, "it has no words")
    if all(word in _FILLER or _DRAWN_OUT.fullmatch(word) for word in words):
        return Significance(False, "it is small talk")
    return Significance(True, "it is about something")
