"""Building a prompt for reflecting on recent episodes. No model is involved."""

from collections import Counter
from typing import Any, Literal, NamedTuple

from memstrata.core.context import Context
from memstrata.core.reading import list_memories
from memstrata.domain import validation
from memstrata.domain.lint import gist
from memstrata.domain.memory import Memory
from memstrata.domain.quoting import BLOCK_NOTE, LOW_TRUST, quoted, shorten
from memstrata.domain.times import local_day
from memstrata.learning.suggestions import list_suggestions
from memstrata.records.beliefs import list_beliefs
from memstrata.settings import DEFAULT_STACK

Actions = Literal["commands", "tools"]

_MOST_BELIEFS = 30
_MOST_LESSONS = 10
_LONGEST_TEXT = 300
_MARKS = {"success": "✓", "failure": "✗", "partial": "~", None: "○"}
_QUESTIONS = [
    "1. Do any patterns emerge?",
    "2. Are there lessons that appear multiple times?",
    "3. Do any episodes contradict existing beliefs?",
]
_TOOL_ACTIONS = [
    '- For each pattern, call memory_add with kind "belief" and the ids of its episodes in'
    " derived_from.",
    "- To back a belief that is listed, call memory_add with its exact words and the new episodes.",
    "- To correct a belief, edit it by its id. A change to the user's own waits for their review.",
]


class Scaffold(NamedTuple):
    prompt: str
    episodes: list[Memory]
    beliefs: list[Memory]

    def to_dict(self) -> dict[str, Any]:
        return {
            "prompt": self.prompt,
            "episodes": [episode.to_dict() for episode in self.episodes],
            "beliefs": [belief.to_dict() for belief in self.beliefs],
        }


def promote(ctx: Context, limit: int = 20, *, actions: Actions = "commands") -> str:
    """A prompt that asks its reader to draw beliefs from the latest `limit` episodes.

    It closes with shell commands, or with `actions="tools"` with the MCP tools to call.
    """
    return scaffold(ctx, limit, actions=actions).prompt


def scaffold(ctx: Context, limit: int = 20, *, actions: Actions = "commands") -> Scaffold:
    """`promote`, with the memories that the prompt shows."""
    by_tools = validation.choice(actions, "actions", ("commands", "tools")) == "tools"
    episodes = list_memories(ctx, "episode", limit=validation.count(limit, "the limit"))
    held = list_beliefs(ctx)
    beliefs = held[:_MOST_BELIEFS]
    unlisted = [f"({len(held) - len(beliefs)} less confident ones are left out)"]
    sections = {
        "Recent Episodes": [
            line for number, memory in enumerate(episodes, 1) for line in _episode(number, memory)
        ],
        "Repeated Lessons": _repeated_lessons(episodes),
        "Current Beliefs (for context)": [*map(_belief, beliefs), *unlisted * (held != beliefs)],
        "Reflection Questions": _QUESTIONS if episodes else [],
        "Actions": _actions(ctx, bool(episodes), by_tools),
    }
    count = f"{len(episodes)} recent episode{'' if len(episodes) == 1 else 's'}"
    parts = ["## Memory Consolidation - Reflection Prompt", f"You have {count} to reflect on."]
    parts += [BLOCK_NOTE] if episodes or beliefs else []
    parts += ["\n".join([f"### {title}:", *lines]) for title, lines in sections.items() if lines]
    return Scaffold("\n\n".join(parts), episodes, beliefs)


def _said(text: str) -> str:
    return quoted(shorten(text, _LONGEST_TEXT))


def _label(memory: Memory) -> str:
    return f"[{memory.short_id}]" + ("" if memory.trusted else f" {LOW_TRUST}")


def _episode(number: int, episode: Memory) -> list[str]:
    details = episode.details
    mark = _MARKS[details.get("outcome_type")]
    date = local_day(episode.occurred_at)
    lines = [f"{number}. [{date}] {mark} {_said(episode.content)} {_label(episode)}"]
    if details.get("outcome", "").lower() not in ("", details.get("outcome_type")):
        lines.append(f"   Outcome: {_said(details['outcome'])}")
    if lessons := details.get("lessons"):
        lines.append(f"   Lessons: [{', '.join(map(_said, lessons[:_MOST_LESSONS]))}]")
    return lines


def _belief(belief: Memory) -> str:
    return f"- {_said(belief.content)} ({belief.confidence:.0%} confidence) {_label(belief)}"


def _repeated_lessons(episodes: list[Memory]) -> list[str]:
    told = [
        {gist(lesson): lesson for lesson in episode.details.get("lessons", ())}
        for episode in episodes
    ]
    wording = {key: lesson for lessons in told for key, lesson in lessons.items()}
    counts = Counter(key for lessons in told for key in lessons)
    common = counts.most_common(_MOST_LESSONS)
    return [f"- {_said(wording[key])} ({times} episodes)" for key, times in common if times > 1]


def _actions(ctx: Context, has_episodes: bool, by_tools: bool) -> list[str]:
    waiting = len(list_suggestions(ctx))
    if by_tools:
        first = ['- Record what was tried and how it went: memory_add with kind "episode".']
        review = [f"- Suggestions waiting for review: {waiting}."]
        return (_TOOL_ACTIONS if has_episodes else first) + (review if waiting else [])
    commands = ['episode "objective" "outcome" --lesson "lesson"']
    if has_episodes:
        commands = [
            'belief add "statement" --confidence 0.8 --derived-from <episode_id>',
            "belief reinforce <belief_id>",
            'belief supersede <belief_id> "statement"',
        ]
    commands += [f"suggestions list  # {waiting} waiting"] if waiting else []
    stack = "" if ctx.stack == DEFAULT_STACK else f" -s {ctx.stack}"
    author = " --as model" if ctx.author == "model" else ""
    return [f"memstrata{stack}{author} {command}" for command in commands]
