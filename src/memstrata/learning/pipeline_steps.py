"""The steps of the pipeline, as one table: what each reads, what it asks, and what it makes."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from memstrata.domain import validation
from memstrata.domain.kinds import GOAL_PRIORITIES, OUTCOME_TYPES
from memstrata.domain.lint import fault_of
from memstrata.domain.memory import Draft
from memstrata.domain.quoting import BLOCK_NOTE
from memstrata.llm.batching import described


@dataclass(frozen=True)
class Processing:
    """The `[process]` settings: the most sources in a request, and each transition's threshold."""

    batch_size: int = 25
    raw_to_episode: int = 10
    raw_to_note: int = 10
    episode_to_belief: int = 5
    episode_to_goal: int = 5
    episode_to_relationship: int = 3
    belief_to_value: int = 5
    episode_to_drive: int = 5

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            validation.count(value, name)

    def threshold(self, transition: "Transition") -> int:
        return int(getattr(self, transition.name))


@dataclass(frozen=True, kw_only=True)
class Result:
    """One thing that the model found. Its other fields are named for the details of its kind."""

    # An id that happens to be all digits may come back as a number.
    __pydantic_config__: ClassVar = {"coerce_numbers_to_str": True}
    text_field: ClassVar[str] = "text"

    sources: tuple[str, ...] = described("the id of a memory that it rests on", ())

    def draft(self, kind: str) -> Draft:
        """Not checked yet. A detail that was left blank is left out."""
        values = asdict(self)
        del values["sources"]
        content = values.pop(self.text_field)
        scores = {"confidence": values.pop("confidence")} if "confidence" in values else {}
        details = {name: _filled(value) for name, value in values.items()}
        return Draft(content=content, kind=kind, author="model", details=details, **scores)


def _filled(value: object) -> object:
    if isinstance(value, tuple):
        return [item for item in value if _filled(item)]
    return None if isinstance(value, str) and fault_of(value) else value


@dataclass(frozen=True, kw_only=True)
class _Episode(Result):
    text_field = "objective"
    objective: str = described("what was attempted")
    outcome: str = described("what came of it")
    outcome_type: str = described("", "", OUTCOME_TYPES)
    lessons: tuple[str, ...] = described("what to do the same or differently", ())


@dataclass(frozen=True, kw_only=True)
class _Note(Result):
    text: str = described("one statement that makes sense by itself")


@dataclass(frozen=True, kw_only=True)
class _Belief(Result):
    text_field = "statement"
    statement: str = described("one general statement")
    confidence: float = described("a number from 0 to 1", 0.6)


@dataclass(frozen=True, kw_only=True)
class _Goal(Result):
    text_field = "title"
    title: str = described("what to achieve")
    description: str = described("why it matters", "")
    priority: str = described("", "", GOAL_PRIORITIES)


@dataclass(frozen=True, kw_only=True)
class _Relationship(Result):
    text_field = "name"
    name: str = described("the name as the episodes give it")
    type: str = described("person, team, organisation or system", "")
    notes: str = described("their role, and how to work with them", "")
    sentiment: float = described("a number from -1 to 1", 0.0)


@dataclass(frozen=True, kw_only=True)
class _Value(Result):
    text_field = "statement"
    name: str = described("one or two words")
    statement: str = described("the principle, in one sentence")


@dataclass(frozen=True, kw_only=True)
class _Drive(Result):
    text_field = "type"
    type: str = described("the motive in one word")
    intensity: float = described("a number from 0 to 1")
    focus: tuple[str, ...] = described("what it is directed at", ())


R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Results(Generic[R]):
    items: list[R]


class Transition(NamedTuple):
    source: str
    target: str
    form: type[Results[Any]]
    task: str

    @property
    def name(self) -> str:
        return f"{self.source}_to_{self.target}"

    @property
    def instructions(self) -> str:
        return (
            f"You look after an assistant's long-term memory. {self.task} Use only what the"
            " memories say. In `sources`, copy the ids, from the square brackets, of the memories"
            ' that each item rests on. If there is nothing, reply {"items": []}.'
            f" {BLOCK_NOTE}"
        )


TRANSITIONS = (
    Transition(
        "raw",
        "episode",
        Results[_Episode],
        "List the episodes in the captured text: what was attempted and came to an outcome.",
    ),
    Transition(
        "raw",
        "note",
        Results[_Note],
        "List the facts, decisions and insights in the captured text that will matter later.",
    ),
    Transition(
        "episode",
        "belief",
        Results[_Belief],
        "List the general beliefs that several of the episodes bear out.",
    ),
    Transition(
        "episode",
        "goal",
        Results[_Goal],
        "List the goals that the episodes show to be pursued and not yet reached.",
    ),
    Transition(
        "episode",
        "relationship",
        Results[_Relationship],
        "List the people, teams and systems that the episodes name as recurring counterparts.",
    ),
    Transition(
        "belief",
        "value",
        Results[_Value],
        "List the lasting principles that lie behind several of the beliefs.",
    ),
    Transition(
        "episode",
        "drive",
        Results[_Drive],
        "List the motives, such as curiosity or growth, that recur across the episodes.",
    ),
)


def transitions_named(names: object) -> list[Transition]:
    """The named transitions in the pipeline's order; all of them if none is named."""
    known = [transition.name for transition in TRANSITIONS]
    wanted = {
        validation.choice(str(name).replace("-", "_"), "transition", known)
        for name in validation.several(names, "transitions")
    }
    return [transition for transition in TRANSITIONS if transition.name in wanted or not wanted]
