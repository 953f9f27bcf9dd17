"""The few memories that a prompt calls for, found without a model."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from memstrata.core.context import Context
from memstrata.domain.budget import MAX_ITEM_CHARS
from memstrata.domain.kinds import LOADED_KINDS
from memstrata.domain.layouts import Shown
from memstrata.domain.memory import Memory
from memstrata.domain.prompts import plain_questions, prompt_gate
from memstrata.domain.prompts.prompt_gate import Found, Prompt
from memstrata.domain.prompts.subjects import names_in
from memstrata.domain.search.traits import asks, revises
from memstrata.formats.sources.noise import spoken
from memstrata.recall.standing import standing

if TYPE_CHECKING:
    from memstrata.domain.search.ranking import Hit

_CANDIDATES = 12
_MOST_RECORDS, _MOST_MESSAGES = 4, 2
_NEAR_THE_BEST = 3.0
"""Log odds. Beside a clear match, a doubtful one is only in the way."""
_STATEMENT_CHARS = 300


def recall(ctx: Context, prompt: str, wanted: Callable[[Memory], bool]) -> list[Shown]:
    """The `wanted` memories that bear on `prompt`, records first, each from the part that does."""
    said, finder = spoken(prompt), _Finder(ctx, wanted)
    shown = finder.by_subject(prompt_gate.read_prompt(said)) or finder.by_question(said)
    if shown and (reversal := finder.reversal_of(shown[0].memory)):
        shown.insert(0, Shown(reversal, reversal.text))
    return [item for item in shown if wanted(item.memory)]


class _Finder:
    def __init__(self, ctx: Context, wanted: Callable[[Memory], bool]) -> None:
        self._ctx, self._wanted = ctx, wanted

    def by_subject(self, asked: Prompt) -> list[Shown]:
        if not asked.words or not asked.sentences:
            return []
        records, messages = self._records_and_messages(asked.words)
        chosen: list[tuple[float, list[Shown]]] = []
        for hits, most in ((records, _MOST_RECORDS), (messages, _MOST_MESSAGES)):
            passed = list(self._passing(asked, hits)) if hits else []
            chosen += sorted(passed, key=lambda pair: pair[0], reverse=True)[:most]
        least = max((odds for odds, _ in chosen), default=0) - _NEAR_THE_BEST
        shown = [item for odds, items in chosen if odds >= least for item in items]
        return standing(self._ctx, shown, [hit.memory for hit in records])

    def by_question(self, prompt: str) -> list[Shown]:
        if not (asked := plain_questions.terms_asked(prompt)):
            return []
        records, messages = self._records_and_messages(prompt)
        answers = [
            Shown(memory, memory.text)
            for hits in (records, messages)
            for memory in plain_questions.answers_among(asked, [hit.memory for hit in hits])
        ]
        return standing(self._ctx, answers, [hit.memory for hit in records])

    def reversal_of(self, memory: Memory) -> Memory | None:
        """A later word that takes back a brief statement by name, and not by the prompt's words."""
        names = names_in(memory.text) if len(memory.text) <= _STATEMENT_CHARS else []
        hits = self._hits(" ".join(names), since=memory.occurred_at) if names else []
        later = [
            hit.memory
            for hit in hits
            if hit.memory.id != memory.id
            and any(hit.evidence.frequencies[term] <= _CANDIDATES for term in hit.evidence.matched)
            and hit.memory.trusted >= memory.trusted
            and len(hit.memory.text) <= _STATEMENT_CHARS
            and revises(hit.memory.text)
            and not asks(hit.memory.text)
        ]
        return max(later, key=lambda one: one.occurred_at, default=None)

    def _records_and_messages(self, words: str) -> tuple[list["Hit"], list["Hit"]]:
        """Searched apart, so that a crowd of messages cannot hide a record."""
        return self._hits(words, kinds=LOADED_KINDS), self._hits(words, kinds="raw")

    def _hits(self, words: str, **filters: Any) -> list["Hit"]:
        # Imported here, since `thanks` needs no search.
        from memstrata.recall.search import search

        hits = search(
            self._ctx, words, limit=_CANDIDATES, track_access=False, semantic=False, **filters
        )
        return [hit for hit in hits if self._wanted(hit.memory)]

    def _passing(self, asked: Prompt, hits: Sequence["Hit"]) -> Iterator[tuple[float, list[Shown]]]:
        """The odds of each hit that passes the gate, and what to show for it."""
        memories = {hit.memory.id: hit.memory for hit in hits}
        found = [
            Found(hit.memory.text, hit.evidence.matched, hit.memory.conversation is not None)
            for hit in hits
        ]
        evidence = hits[0].evidence
        matches = prompt_gate.judge(asked, found, evidence.frequencies, evidence.size)
        for hit, match in zip(hits, matches, strict=True):
            if match is None:
                continue
            text = hit.memory.text
            far = match.start and len(text) > MAX_ITEM_CHARS
            shown = [Shown(hit.memory, f"...{text[match.start :]}" if far else text)]
            # What the user asked is little use without the answer.
            if (answer := self._answer(hit.memory)) and (asks(text) or answer.id in memories):
                shown.append(Shown(answer, answer.text))
            # A correction may share too few words with the prompt to pass by itself.
            if correction := memories.get(hit.evidence.corrected_by or ""):
                shown.insert(0, Shown(correction, correction.text))
            yield match.odds, shown

    def _answer(self, message: Memory) -> Memory | None:
        if message.conversation is None:
            return None
        store, view = self._ctx.store, self._ctx.view()
        answers = store.index.answers(store.memories.seqs([message.id]).values())
        found = store.memories.by_seq(answers.values()).values()
        return next((one for one in found if one.state == "active" and view.sees(one)), None)
