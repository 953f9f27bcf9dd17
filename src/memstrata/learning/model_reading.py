"""Having a bound model read closed threads. It runs in upkeep, never in a hook.

The model only points at words. What it cannot show that the user typed does not become a rule.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta

from memstrata.core import binding, writing
from memstrata.core.context import Context
from memstrata.core.keeping import learned_from
from memstrata.core.learning_settings import learning_settings
from memstrata.domain.budget import QUARTERS, cost, cut_to_fit
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import BLOCK_NOTE, quoted, shorten
from memstrata.learning import own_words
from memstrata.learning.learner import UNREAD
from memstrata.learning.statement_finding import Found, is_typed, pointed_at
from memstrata.learning.statement_keeping import Keeper
from memstrata.llm.dialogue import ContextError, ReplyError
from memstrata.llm.language import LanguageModel
from memstrata.recall import vectors
from memstrata.recall.threads import turns_of
from memstrata.store import conversations

_TOPIC = "learning"
_CLAIM = timedelta(minutes=30)
_MOST_MESSAGES = 400
_MOST_STATEMENTS = 5
_MESSAGE_CHARS = 1200
_LESSON_CHARS = 300
_INSTRUCTIONS = (
    "You read one task from a conversation between a user and an agent. List what the user said"
    " that will still hold in later conversations: their preferences, rules and conventions, and"
    " facts about themselves, their machine or their project. Copy each from the user's message,"
    " word for word. Leave out requests for this task alone, questions, and whatever the user"
    " pasted or quoted. Most tasks have none. If an attempt failed before another worked, give the"
    f" lesson in one sentence. {BLOCK_NOTE}"
)


@dataclass
class Lasting:
    exact_words: str
    holds_in_every_project: bool = False


@dataclass
class Findings:
    statements: list[Lasting] = field(default_factory=list)
    lesson: str = ""


def read_closed_threads(ctx: Context, pulse: Callable[[], None] = lambda: None) -> None:
    """Newest first, until the day's calls are spent. A failed request is tried again later."""
    if binding.show_model(ctx) is None:
        return
    waiting = ctx.store.state.all(UNREAD)
    for first_id in sorted(waiting, key=lambda name: -waiting[name][1]):
        pulse()
        if max(waiting[first_id][2:], default=0) > ctx.now().timestamp():
            continue
        messages = _thread(ctx, first_id, waiting[first_id][0])
        if not any(
            is_typed(message) and own_words.clauses(message.content) for message in messages
        ):
            ctx.store.state.delete(UNREAD, first_id)
            continue
        if not (model := binding.bound_model(ctx)) or not _take_a_call(ctx):
            return
        if not _claim(ctx, first_id, waiting[first_id]):
            continue
        try:
            findings = model.ask(_INSTRUCTIONS, _material(model, messages), Findings)
        except (ReplyError, ContextError) as error:
            # Asking again would cost another call, and most likely go the same way.
            ctx.warn(f"The model's reading of a thread was of no use: {error}")
            findings = Findings()
        _keep(replace(ctx, owner=messages[0].owner, author="model"), first_id, messages, findings)


def _thread(ctx: Context, first_id: str, last: int) -> list[Memory]:
    first = ctx.store.memories.get(first_id)
    if first is None or learning_settings(ctx, first.project).keep == "off":
        return []
    found = conversations.from_position(ctx.store.db, first, first.position, _MOST_MESSAGES)
    turns = turns_of([memory for memory in found if (memory.position or 0) <= last])
    return [said for turn in turns for said in turn.said]


def _claim(ctx: Context, first_id: str, mark: list[float]) -> bool:
    """Keep the MCP servers of other conversations off this thread. An unused claim expires."""
    now = ctx.now()
    with ctx.store.write():
        if ctx.store.state.get(UNREAD, first_id) != mark:
            return False
        ctx.store.state.set(UNREAD, first_id, [*mark[:2], (now + _CLAIM).timestamp()], now)
    return True


def _take_a_call(ctx: Context) -> bool:
    today = ctx.now().date().isoformat()
    with ctx.store.write():
        day, calls = ctx.store.state.get(_TOPIC, "model calls") or (today, 0)
        calls = calls if day == today else 0
        if calls >= learning_settings(ctx, None).model_calls_per_day:
            return False
        ctx.store.state.set(_TOPIC, "model calls", [today, calls + 1], ctx.now())
    return True


def _material(model: LanguageModel, messages: list[Memory]) -> str:
    share = model.room(_INSTRUCTIONS, Findings) * QUARTERS // len(messages) - len("agent: \n")

    def line(message: Memory) -> str:
        text = shorten(message.content, _MESSAGE_CHARS)
        fitting = cut_to_fit(text, share, lambda part: cost(quoted(part))) or ""
        return f"{'user' if is_typed(message) else 'agent'}: {quoted(fitting)}"

    return "\n".join(map(line, messages))


def _keep(ctx: Context, first_id: str, messages: list[Memory], findings: Findings) -> None:
    found: list[Found] = []
    for lasting in findings.statements[:_MOST_STATEMENTS]:
        for message in filter(is_typed, messages):
            if span := own_words.find(message.content, lasting.exact_words):
                model, personal = vectors.embedder_at_hand(ctx), lasting.holds_in_every_project
                found.append(pointed_at(message, span, model, ctx.now(), personal=personal))
                break
    with ctx.store.write():
        current = ctx.store.memories.by_id(message.id for message in messages)
        if any(current[message.id].version != message.version for message in messages):
            return
        ctx.store.state.delete(UNREAD, first_id)
        keeper = Keeper(ctx)
        for statement in found:
            keeper.take(statement)
        lesson = shorten(" ".join(findings.lesson.split()), _LESSON_CHARS)
        for episode in learned_from(ctx, messages[0], "episode"):
            lessons = episode.details.get("lessons", [])
            if (
                lesson
                and lesson not in lessons
                and episode.state == "active"
                and not episode.trusted
            ):
                details = {**episode.details, "lessons": [*lessons, lesson]}
                writing.revise(ctx, episode, "memory.revised", details=details)
