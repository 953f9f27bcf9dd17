"""Why a search found a memory, for a person: the ranker's many signals as a few plain reasons."""

from typing import NamedTuple

from memstrata.recall.ranking import PRECEDENCE, VARIETY, Hit

_REASONS = {
    "words": ("It has the query's words", ("keywords", "coverage", "exact")),
    "meaning": ("It is close in meaning", ("meaning",)),
    "context": ("The messages around it match", ("exchange", "nearby", "conversation", "subject")),
    "reply": ("It answers a matching question", ("reply", "reply_meaning")),
    "person": ("The query names who said it, or whom it is about", ("speaker",)),
    "voice": ("A person said it, or it is a record", ("own_words",)),
    "variety": ("It is among the best of its conversation", (VARIETY,)),
    "time": ("It fits the time asked about", ("date", "tells_when")),
    "correction": ("It is a later word on another hit", (PRECEDENCE,)),
    "detail": (
        "It states something specific",
        ("substance", "specifics", "statement", "brevity", "conclusion", "news"),
    ),
    "package": ("It is from another package than the one at hand", ("other_package",)),
    "standing": ("Its strength, trust and recency", ("strength", "trust", "recency")),
}
_OF_SIGNAL = {signal: name for name, (_, signals) in _REASONS.items() for signal in signals}
# A memory outside a conversation is its own context.
_ALONE = {"subject": "meaning", "reply_meaning": "meaning"} | dict.fromkeys(
    ("exchange", "nearby", "conversation", "reply"), "words"
)


class Reason(NamedTuple):
    name: str
    meaning: str
    share: float
    signals: dict[str, float]


def reasons_for(hit: Hit) -> list[Reason]:
    """Largest first; the shares add up to the score. A signal in no group is a reason by itself."""
    names = _OF_SIGNAL if hit.memory.position is not None else _OF_SIGNAL | _ALONE
    groups: dict[str, dict[str, float]] = {}
    for signal, share in hit.shares.items():
        groups.setdefault(names.get(signal, signal), {})[signal] = share
    reasons = [
        Reason(name, _REASONS[name][0] if name in _REASONS else name, sum(shares.values()), shares)
        for name, shares in groups.items()
    ]
    return sorted(reasons, key=lambda reason: -reason.share)
