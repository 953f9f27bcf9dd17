"""Asking the bound model how statements bear on each other. With no model, the answer is None."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Literal

from memstrata.core.context import Context
from memstrata.domain.budget import QUARTERS, cost, cut_to_fit, tokens
from memstrata.domain.errors import ModelError
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import BLOCK_NOTE, one_line, quoted
from memstrata.llm.batching import described, packed

if TYPE_CHECKING:
    from memstrata.llm.language import LanguageModel

Stance = Literal["supports", "challenges"]

_PER_REQUEST = 20
_FEW_BELIEFS = 10
"""Up to this many, every pair is judged."""
_NEIGHBOURS = 3
_LONGEST_STATEMENT = 250
_PAIR_VERDICTS = ("contradict", "compatible")
_BELIEF_VERDICTS = ("supports", "challenges", "unrelated")
_PAIRS = (
    "Each numbered line holds two statements. Say for each whether they contradict each other,"
    " which means that they cannot both be true. Statements about different things, or that only"
    f" add detail, are compatible. {BLOCK_NOTE}"
)
_EPISODE = (
    "An episode is followed by numbered beliefs. Say for each belief whether what happened supports"
    f" it, challenges it, or is unrelated to it. {BLOCK_NOTE}"
)


@dataclass(frozen=True)
class _PairVerdict:
    number: int = described("the line's number")
    verdict: str = described("", choices=_PAIR_VERDICTS)
    reason: str = described("why, in a few words", "")


@dataclass(frozen=True)
class _BeliefVerdict(_PairVerdict):
    verdict: str = described("", choices=_BELIEF_VERDICTS)


@dataclass(frozen=True)
class _PairVerdicts:
    items: list[_PairVerdict]


@dataclass(frozen=True)
class _BeliefVerdicts:
    items: list[_BeliefVerdict]


_Form = type[_PairVerdicts] | type[_BeliefVerdicts]


def contradicting(ctx: Context, beliefs: Sequence[Memory]) -> list[tuple[int, int, str]] | None:
    """The positions of beliefs that the model finds at odds, and its reason.

    It is shown every pair of a few beliefs. Of many, it is shown those whose words disagree and
    each one's nearest neighbours, so that the cost grows in step with their number. A pair
    that it passes over is judged by its words.
    """
    if (model := _model(ctx)) is None:
        return None
    from memstrata.records.contradiction_rules import contradicting_pairs

    suspects = contradicting_pairs([belief.content for belief in beliefs])
    reasons: dict[tuple[int, int], str] = {(one, other): why for one, other, why in suspects}
    pairs = sorted({*reasons, *_candidates(ctx, beliefs)})
    room = model.room(_PAIRS, _PairVerdicts)
    lines = [" and ".join(_said(beliefs[at].content, room // 3) for at in pair) for pair in pairs]
    for position, verdict, reason in _verdicts(ctx, model, _PAIRS, "", lines, _PairVerdicts):
        reasons[pairs[position]] = reason if verdict == "contradict" else ""
    return [(*pair, reasons[pair]) for pair in pairs if reasons.get(pair)]


def bearings(
    ctx: Context, episode: Memory, beliefs: Sequence[Memory]
) -> list[tuple[Memory, Stance, str]] | None:
    """The beliefs that the model finds supported or challenged by an episode, and its reason."""
    if (model := _model(ctx)) is None:
        return None
    room = model.room(_EPISODE, _BeliefVerdicts)
    opening = f"Episode: {_said(episode.text, room // 2, room)}\n\nBeliefs:\n"
    lines = [_said(belief.content, room // 3) for belief in beliefs]
    verdicts = _verdicts(ctx, model, _EPISODE, opening, lines, _BeliefVerdicts)
    return [
        (beliefs[position], "supports" if verdict == "supports" else "challenges", reason)
        for position, verdict, reason in verdicts
        if verdict != "unrelated"
    ]


def _model(ctx: Context) -> "LanguageModel | None":
    from memstrata.core.binding import bound_model

    return bound_model(ctx)


def _said(text: str, room: int, longest: int = _LONGEST_STATEMENT) -> str:
    fitting = cut_to_fit(text, min(room, longest) * QUARTERS, lambda start: cost(quoted(start)))
    return quoted(fitting or "")


def _candidates(ctx: Context, beliefs: Sequence[Memory]) -> Iterator[tuple[int, int]]:
    from memstrata.recall.search import search

    if len(beliefs) <= _FEW_BELIEFS:
        yield from combinations(range(len(beliefs)), 2)
        return
    positions = {belief.id: position for position, belief in enumerate(beliefs)}
    for position, belief in enumerate(beliefs):
        hits = search(
            ctx,
            belief.content[: QUARTERS * _LONGEST_STATEMENT],
            limit=4 * _NEIGHBOURS,
            kinds="belief",
            scope="everywhere",
            min_strength=0.0,
            track_access=False,
        )
        near = [positions.get(hit.memory.id, position) for hit in hits]
        for other in [other for other in near if other != position][:_NEIGHBOURS]:
            yield min(position, other), max(position, other)


def _verdicts(
    ctx: Context,
    model: "LanguageModel",
    instructions: str,
    opening: str,
    lines: Sequence[str],
    form: _Form,
) -> list[tuple[int, str, str]]:
    """The position, verdict and reason for each line that the model judged."""
    judged: list[tuple[int, str, str]] = []
    room = model.room(instructions, form) - tokens(opening)
    try:
        for batch in packed(range(len(lines)), lambda at: f"00. {lines[at]}", room, _PER_REQUEST):
            listed = "\n".join(f"{number}. {lines[at]}" for number, at in enumerate(batch, 1))
            answer: _PairVerdicts | _BeliefVerdicts = model.ask(
                instructions, opening + listed, form
            )
            judged += _checked(answer, batch)
    except ModelError as error:
        raise ModelError(
            f"{model.name} could not judge: {error}. To judge by the words alone, run"
            " `memstrata model clear`"
        ) from error
    if missing := len(lines) - len(judged):
        ctx.listener(f"{model.name} gave no verdict in {missing} of {len(lines)} cases.", True)
    return judged


def _checked(
    answer: _PairVerdicts | _BeliefVerdicts, batch: Sequence[int]
) -> Iterator[tuple[int, str, str]]:
    allowed = _PAIR_VERDICTS if isinstance(answer, _PairVerdicts) else _BELIEF_VERDICTS
    for number, item in sorted({item.number: item for item in answer.items}.items()):
        verdict = item.verdict.strip().lower()
        if not 1 <= number <= len(batch) or verdict not in allowed:
            raise ModelError("it gave a verdict that was not asked for")
        yield batch[number - 1], verdict, one_line(item.reason, 200) or "the model gave no reason"
