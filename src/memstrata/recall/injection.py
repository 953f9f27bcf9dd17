"""What to put into one conversation, and when: for hooks, and for any agent loop."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from memstrata.core.access import record_access
from memstrata.core.context import Context
from memstrata.domain import validation
from memstrata.domain.budget import MAX_ITEM_CHARS, MIN_BUDGET, QUARTERS, cost, cut_to_fit
from memstrata.domain.errors import StoreError
from memstrata.domain.layouts import Shown, TextLayout
from memstrata.domain.memory import Memory, digest
from memstrata.domain.quoting import block, prompt_line, shorten
from memstrata.recall.prompt_recall import recall

_TOPIC = "injection"
_KEPT = timedelta(days=90)
_LEAST_USEFUL_CHARS = 60

_WITHDRAWN = "Withdrawn since it was given, and no longer to be relied on:"
_EDITED = "Edited since it was given; it now reads:"
_RELATED = "Related to this prompt:"


@dataclass(frozen=True, slots=True)
class InjectionSettings:
    """The `[memory.injection]` settings. Budgets are in tokens."""

    start_budget: int = 2400
    additions: bool = True
    addition_budget: int = 500

    def __post_init__(self) -> None:
        validation.count(self.start_budget, "start_budget", low=MIN_BUDGET)
        validation.count(self.addition_budget, "addition_budget", low=0)


class _Given(NamedTuple):
    short_id: str
    wording: str
    """A fingerprint, by which an edit is told from a confirmation and a repeat from news."""


@dataclass(eq=False, repr=False)
class _Seen:
    """What a conversation holds. It is kept in the stack, so each call may be a new process."""

    given: dict[str, _Given] = field(default_factory=dict)
    compacted_at: float = 0.0
    awaits_start: bool = False

    def add(self, memory: Memory) -> None:
        self.given[memory.id] = _Given(memory.short_id, _wording(memory))

    def holds(self, memory: Memory) -> bool:
        wording = _wording(memory)
        return memory.id in self.given or any(wording == one.wording for one in self.given.values())


class Injector:
    """Gives one conversation its memories: a block at the start, then only news.

    Each method that returns text returns a marked block, or "" if there is nothing to say.
    `cap` is the most tokens that the receiver takes at once, whatever the settings say.
    """

    def __init__(self, ctx: Context, conversation: str, *, cap: int | None = None) -> None:
        self._ctx = ctx
        self._conversation = validation.label(conversation, "the conversation")
        self._key = digest(f"{ctx.owner}\0{self._conversation}")
        self._cap = None if cap is None else validation.count(cap, "the cap", low=MIN_BUDGET)

    def start(self, budget: int | None = None) -> str:
        """The checkpoint and the budgeted block: for the start, and after `compacted()`."""
        # Imported here, since the hook that runs on every prompt has no use for it.
        from memstrata.recall.load import choose

        ctx, layout = self._ctx, TextLayout()
        budget = self._capped(
            injection_settings(self._ctx).start_budget if budget is None else budget
        )
        chosen = choose(ctx, layout, budget, track_access=False, conversation=self._conversation)
        if chosen.shown or self.awaits_start:
            try:
                with ctx.store.write():
                    seen = self._seen()
                    for item in chosen.shown:
                        seen.add(item.memory)
                    seen.awaits_start = False
                    self._keep(seen)
                    ctx.store.state.expire(_TOPIC, ctx.now() - _KEPT)
            except StoreError as error:
                # To start with nothing is worse than to hear a memory twice.
                ctx.warn(f"What this conversation was given is not recorded: {error}")
        return layout.render(chosen) if chosen.shown or chosen.checkpoints else ""

    def for_prompt(self, prompt: str) -> str:
        """Word of given memories that have changed, then new ones that bear on `prompt`."""
        ctx, settings = self._ctx, injection_settings(self._ctx)
        if not settings.additions:
            return ""
        budget, seen = self._capped(settings.addition_budget), self._seen()
        found = recall(ctx, prompt, partial(self._is_outside, seen))
        if not self._compose(seen, found, budget)[0]:
            return ""
        with ctx.store.write():
            # Again under the lock, so that of two calls at once only one gives anything.
            seen = self._seen()
            lines, matched = self._compose(seen, found, budget)
            self._keep(seen)
            record_access(ctx, matched)
        return block(lines) if lines else ""

    def compacted(self) -> None:
        """Say that the conversation was summarised or cleared, so all may be given again."""
        if self._ctx.store.db.exists():
            self._keep(_Seen(compacted_at=self._ctx.now().timestamp(), awaits_start=True))

    @property
    def awaits_start(self) -> bool:
        """Whether `compacted()` was called, and `start()` has not been since."""
        return self._seen().awaits_start

    def _compose(
        self, seen: _Seen, found: list[Shown], budget: int
    ) -> tuple[list[str], list[Memory]]:
        """The lines that fit and the matches among them; `seen` is brought up to date.

        A notice that does not fit waits for the next prompt.
        """
        note, view = _Note(budget), self._ctx.view()
        current = self._ctx.store.memories.by_id(seen.given)
        for memory_id, given in list(seen.given.items()):
            memory = current.get(memory_id)
            stands = memory and memory.state == "active" and view.sees(memory)
            if not stands and note.add(_WITHDRAWN, f"- [{given.short_id}]"):
                del seen.given[memory_id]
        for memory in current.values():
            edited = memory.id in seen.given and seen.given[memory.id].wording != _wording(memory)
            stands = memory.state == "active" and view.sees(memory)
            if edited and stands and note.quote(_EDITED, Shown(memory, memory.text)):
                seen.add(memory)
        matched: list[Memory] = []
        for item in found:
            if not seen.holds(item.memory) and note.quote(_RELATED, item):
                seen.add(item.memory)
                matched.append(item.memory)
        return note.lines, matched

    def _is_outside(self, seen: _Seen, memory: Memory) -> bool:
        """A conversation holds its own messages, until it is compacted."""
        own = memory.conversation == self._conversation
        return not own or memory.occurred_at.timestamp() < seen.compacted_at

    def _capped(self, budget: int) -> int:
        return min(budget, self._cap) if self._cap else budget

    def _seen(self) -> _Seen:
        given, *rest = self._ctx.store.state.get(_TOPIC, self._key) or [{}]
        return _Seen({memory_id: _Given(*one) for memory_id, one in given.items()}, *rest)

    def _keep(self, seen: _Seen) -> None:
        value = [seen.given, seen.compacted_at, seen.awaits_start]
        self._ctx.store.state.set(_TOPIC, self._key, value, self._ctx.now())


def injector(ctx: Context, conversation: str, *, cap: int | None = None) -> Injector:
    """The `Injector` of a conversation. A later one for the same name goes on where it stopped."""
    return Injector(ctx, conversation, cap=cap)


def injection_settings(ctx: Context) -> InjectionSettings:
    project = ctx.project() if ctx.settings.has_project_overrides else None
    return ctx.settings.section("memory.injection", InjectionSettings, ctx.project_names(project))


class _Note:
    """Lines under their headings, which with the block around them keep within a budget."""

    def __init__(self, budget: int) -> None:
        self.lines: list[str] = []
        self._room = budget * QUARTERS - cost(block([])) - 1

    def add(self, heading: str, line: str) -> bool:
        if (price := self._price(heading, line)) > self._room:
            return False
        self._room -= price
        self.lines += [line] if heading in self.lines else [heading, line]
        return True

    def quote(self, heading: str, item: Shown) -> bool:
        def price(text: str) -> int:
            return self._price(heading, prompt_line(item.memory, text))

        text = cut_to_fit(
            shorten(item.text, MAX_ITEM_CHARS), self._room, price, _LEAST_USEFUL_CHARS
        )
        return text is not None and self.add(heading, prompt_line(item.memory, text))

    def _price(self, heading: str, line: str) -> int:
        return cost(f"{line}\n" if heading in self.lines else f"{heading}\n{line}\n")


def _wording(memory: Memory) -> str:
    return digest(f"{memory.text} {memory.details.get('status', '')}")[:12]
