"""What to put into one conversation, and when: for hooks, and for any agent loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from memstrata.core import team_rules
from memstrata.core.access import record_access
from memstrata.core.context import Context
from memstrata.core.formats.noise import spoken
from memstrata.domain import validation
from memstrata.domain.budget import MIN_BUDGET
from memstrata.domain.errors import StoreError
from memstrata.domain.layouts import Selection, TextLayout
from memstrata.domain.memory import LEARNED, Memory, digest, new_id
from memstrata.recall import given as log
from memstrata.recall.note import Group, Note, Quote
from memstrata.text.small_talk import has_subject

if TYPE_CHECKING:
    from memstrata.domain.passage import Entry

_TOPIC = "injection"
_MOSTLY = 0.6

_WITHDRAWN = "Withdrawn since it was given, and no longer to be relied on:"
_EDITED = "Edited since it was given; it now reads:"


@dataclass(frozen=True, eq=False, repr=False)
class InjectionSettings:
    """The `[memory.injection]` settings. Budgets are in tokens."""

    start_budget: int = 2400
    additions: bool = True
    addition_budget: int = 640

    def __post_init__(self) -> None:
        validation.count(self.start_budget, "start_budget", low=MIN_BUDGET)
        validation.count(self.addition_budget, "addition_budget", low=0)


class _Given(NamedTuple):
    short_id: str
    wording: str
    """A fingerprint, by which an edit is told from a confirmation and a repeat from news."""
    passages: Sequence[int] = ()
    """Where those parts of a long memory start that were given; none means its beginning."""


@dataclass(eq=False, repr=False)
class _Seen:
    """What a conversation holds. It is kept in the stack, so each call may be a new process."""

    given: dict[str, _Given] = field(default_factory=dict)
    compacted_at: float = 0.0
    awaits_start: bool = False
    told: list[str] = field(default_factory=list)
    """Fingerprints of the quotes and checkpoints of its start, and of the messages behind rules."""

    def add(self, memory: Memory, passage: int | None = None) -> None:
        """`passage` is where the part that was given starts, if it was only a part."""
        before = self.given.get(memory.id)
        passages = [] if passage is None else [*(before.passages if before else ()), passage]
        self.given[memory.id] = _Given(memory.short_id, _wording(memory), passages)

    def add_start(self, chosen: Selection, told: list[str]) -> None:
        for item in chosen.shown:
            self.add(item.memory)
        self.told = sorted({*self.told, *told})
        self.awaits_start = False

    def holds(self, quote: Quote) -> bool:
        wording = _wording(quote.memory)
        return _told(quote.text) in self.told or any(
            (name == quote.memory.id or given.wording == wording)
            and (quote.is_whole or quote.start in (given.passages or [0]))
            for name, given in self.given.items()
        )


class _Composed(NamedTuple):
    text: str
    matches: list[Quote]
    pointers: list[log.Pointer]


class Rehearsal(NamedTuple):
    """A first prompt's block, with what it was made from."""

    text: str
    quotes: list[Quote]
    groups: list[Group]
    held: Callable[[Quote], bool]
    """Whether the start block holds a quote."""
    budget: int


class Injector:
    """Gives one conversation its memories: a block at the start, then only news.

    Each method that returns text returns a marked block, or "" if there is nothing to say.
    `cap` is the most tokens that the receiver takes at once, whatever the settings say.
    """

    def __init__(self, ctx: Context, conversation: str, *, cap: int | None = None) -> None:
        self._ctx = ctx
        self._conversation = validation.label(conversation, "the conversation")
        self._key = log.key_of(ctx, self._conversation)
        self._cap = None if cap is None else validation.count(cap, "the cap", low=MIN_BUDGET)

    def start(self, budget: int | None = None) -> str:
        """The block that `load` prints: for the start, and after `compacted()`."""
        chosen = self._choose(budget)
        self._record_start(chosen)
        return _start_block(chosen)

    def resume(self, budget: int | None = None) -> str:
        """For a conversation that still holds its block: only what has changed since."""
        chosen, seen = self._choose(budget), self._seen()
        if not (seen.given or seen.told):
            return self.start(budget)
        notices, _, pointers = self._compose(seen, [], max(MIN_BUDGET, chosen.budget // 4))
        chosen = self._choose(max(MIN_BUDGET, chosen.budget * 3 // 4)) if notices else chosen

        def is_news(memory: Memory) -> bool:
            return not self._is_own(seen, memory.conversation, memory.occurred_at.timestamp()) and (
                not seen.holds(Quote(memory))
            )

        news = chosen._replace(
            checkpoints=[
                (mark, text)
                for mark, text in chosen.checkpoints
                if mark.conversation != self._conversation and _told(mark.text) not in seen.told
            ],
            shown=[item for item in chosen.shown if is_news(item.memory)],
            said=[
                item
                for item in chosen.said
                if is_news(item.memory) and _told(item.text) not in seen.told
            ],
            excluded=0,
        )
        self._record_start(news, seen, pointers)
        return "\n".join(filter(None, (notices, _start_block(news))))

    def _choose(self, budget: int | None) -> Selection:
        # Imported here, since the hook that runs on every prompt has no use for it.
        from memstrata.recall.load import choose

        ctx = self._ctx
        budget = self._capped(injection_settings(ctx).start_budget if budget is None else budget)
        return choose(
            ctx, TextLayout(), budget, track_access=False, conversation=self._conversation
        )

    def _record_start(
        self, chosen: Selection, seen: _Seen | None = None, notices: Sequence[log.Pointer] = ()
    ) -> None:
        ctx, pointers = self._ctx, [*notices, *log.pointers_to(chosen)]
        told = _told_in(ctx, chosen)
        if not (seen or chosen.shown or told or self.awaits_start):
            return
        try:
            with ctx.store.write():
                seen = seen or self._seen()
                seen.add_start(chosen, told)
                self._keep(seen)
                log.record(ctx, self._key, "start", pointers)
                ctx.store.state.expire(_TOPIC, ctx.now() - log.KEPT)
        except StoreError as error:
            # To start with nothing is worse than to hear a memory twice.
            self._record_aside("start", pointers, error)

    def for_prompt(self, prompt: str) -> str:
        """Word of given memories that have changed, then new ones that bear on `prompt`."""
        ctx, settings = self._ctx, injection_settings(self._ctx)
        if not settings.additions:
            return ""
        budget, seen = self._capped(settings.addition_budget), self._seen()
        groups = self._groups_for(prompt, seen)
        note, _, pointers = self._compose(seen, groups, budget)
        # A rule that was given at the start is used when a prompt calls for it.
        best = [quote.memory for group in groups[:1] for quote in group.quotes]
        called_for = [memory for memory in best if memory.source == LEARNED or memory.processed]
        if note or called_for:
            try:
                with ctx.store.write(incidental=True):
                    # Again under the lock, so that of two calls at once only one gives anything.
                    seen = self._seen()
                    note, matches, pointers = self._compose(seen, groups, budget)
                    self._keep(seen)
                    log.record(ctx, self._key, "prompt", pointers)
                    matched = {quote.memory.id: quote.memory for quote in matches}
                    record_access(ctx, [*matched.values(), *called_for])
            except StoreError as error:
                self._record_aside("prompt", pointers, error)
        return note

    def compacted(self) -> None:
        """Say that the conversation was summarised or cleared, so all may be given again."""
        if self._ctx.store.db.exists():
            self._keep(_Seen(compacted_at=self._ctx.now().timestamp(), awaits_start=True))

    @property
    def awaits_start(self) -> bool:
        """Whether `compacted()` was called, and `start()` has not been since."""
        return self._seen().awaits_start

    def _record_aside(
        self, occasion: log.Occasion, pointers: list[log.Pointer], error: StoreError
    ) -> None:
        log.record_aside(self._ctx, self._key, occasion, pointers)
        self._ctx.warn(f"This conversation may be given the same again: {error}")

    def _groups_for(self, prompt: str, seen: _Seen) -> list[Group]:
        said = spoken(prompt)
        if not has_subject(said):
            # A search would read the rules anew, and so find those that were edited.
            team_rules.current_view(self._ctx)
            return []
        # Imported here, since `thanks` needs no search.
        from memstrata.recall import gate
        from memstrata.recall.quotes import quotes_for

        def is_own(entry: "Entry") -> bool:
            return self._is_own(seen, entry.conversation, entry.occurred_at)

        return quotes_for(self._ctx, said, gate.PROMPT, is_own)

    def _is_own(self, seen: _Seen, conversation: str | None, said_at: float) -> bool:
        """A conversation holds its own messages, until it is compacted."""
        return conversation == self._conversation and said_at >= seen.compacted_at

    def _compose(self, seen: _Seen, groups: list[Group], budget: int) -> _Composed:
        """The block and the matches in it; `seen` is brought up to date.

        A notice that does not fit waits for the next prompt.
        """
        note, view = Note(budget), team_rules.view(self._ctx)
        current, pointers = self._ctx.store.memories.by_id(seen.given), []
        for memory_id, given in list(seen.given.items()):
            memory = current.get(memory_id)
            stands = memory and memory.state == "active" and view.sees(memory)
            if not stands and note.add(_WITHDRAWN, [f"- [{given.short_id}]"]):
                del seen.given[memory_id]
                pointers.append(log.Pointer("withdrawn", memory_id))
        for memory in current.values():
            edited = memory.id in seen.given and seen.given[memory.id].wording != _wording(memory)
            stands = memory.state == "active" and view.sees(memory)
            if edited and stands and note.quote(_EDITED, [Quote(memory)]):
                seen.add(memory)
        quotes = note.fill(groups, seen.holds)
        for quote in quotes:
            seen.add(quote.memory, None if quote.is_whole else quote.start)
        for heading, memory, text in note.quoted:
            pointers.append(log.pointer("edited" if heading == _EDITED else "quoted", memory, text))
        return _Composed(str(note), quotes, pointers)

    def _capped(self, budget: int) -> int:
        return min(budget, self._cap) if self._cap else budget

    def _seen(self) -> _Seen:
        given, *rest = self._ctx.store.state.get(_TOPIC, self._key) or [{}]
        return _Seen({memory_id: _Given(*fields) for memory_id, fields in given.items()}, *rest)

    def _keep(self, seen: _Seen) -> None:
        value = [seen.given, seen.compacted_at, seen.awaits_start, seen.told]
        self._ctx.store.state.set(_TOPIC, self._key, value, self._ctx.now())


def injector(ctx: Context, conversation: str, *, cap: int | None = None) -> Injector:
    """The `Injector` of a conversation. A later one for the same name goes on where it stopped."""
    return Injector(ctx, conversation, cap=cap)


def forget_wordings(ctx: Context, erased: set[str]) -> None:
    """Inside the erasing write: a guess at the text could be checked against its fingerprint."""
    for key, (given, *rest) in ctx.store.state.all(_TOPIC).items():
        if held := erased & given.keys():
            given |= {memory_id: _Given(given[memory_id][0], "") for memory_id in held}
            ctx.store.state.set(_TOPIC, key, [given, *rest], ctx.now())


def rehearse(ctx: Context, prompt: str, cap: int | None = None) -> Rehearsal:
    """`start` and then `for_prompt` in a conversation that never was, with nothing written."""
    trial, at_start = Injector(ctx, new_id(), cap=cap), _Seen()
    chosen = trial._choose(None)
    at_start.add_start(chosen, _told_in(ctx, chosen))
    seen = replace(at_start, given=dict(at_start.given))
    budget = trial._capped(injection_settings(ctx).addition_budget)
    groups = trial._groups_for(prompt, seen)
    text, quotes, _ = trial._compose(seen, groups, budget)
    return Rehearsal(text, quotes, groups, at_start.holds, budget)


def injection_settings(ctx: Context) -> InjectionSettings:
    project = ctx.project() if ctx.settings.has_project_overrides else None
    return ctx.settings.section("memory.injection", InjectionSettings, ctx.project_names(project))


def _wording(memory: Memory) -> str:
    return digest(f"{memory.text} {memory.details.get('status', '')}")[:12]


def _is_rule(memory: Memory) -> bool:
    return memory.source == LEARNED and memory.author == "user" and bool(memory.derived_from)


def _told_in(ctx: Context, chosen: Selection) -> list[str]:
    told = [_told(item.text) for item in chosen.said]
    told += [_told(mark.text) for mark, _ in chosen.checkpoints]
    rules = {memory.derived_from[0]: memory for memory, _ in chosen.shown if _is_rule(memory)}
    for message in ctx.store.memories.by_id(rules).values():
        if len(rules[message.id].content) >= _MOSTLY * len(message.content):
            told.append(_told(message.content))
    return told


def _told(text: str) -> str:
    return digest(text)[:12]


def _start_block(chosen: Selection) -> str:
    return TextLayout().render(chosen) if chosen.shown or chosen.said or chosen.checkpoints else ""
