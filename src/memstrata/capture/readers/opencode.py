"""OpenCode's sessions: its database, or what `opencode export` prints."""

from collections.abc import Iterable, Iterator

from memstrata.capture.readers.entry import Entry, Record, turn
from memstrata.capture.readers.inputs import Input
from memstrata.capture.readers.tool_calls import ToolCalls
from memstrata.core.formats.noise import answered, words_in
from memstrata.text.json_values import mapping, sequence, string, texts_of

_REFUSED = (
    "The user rejected permission to use this specific tool call with the following feedback:"
)


def is_record(record: Record) -> bool:
    return bool(mapping(record.get("info")).keys() & {"sessionID", "projectID"})


def read(records: Iterable[Record], _: Input) -> Iterator[Entry]:
    """Each session is followed by its messages."""
    session: Record = {}
    calls = ToolCalls()
    for record in records:
        info, parts = mapping(record.get("info")), [*map(mapping, sequence(record.get("parts")))]
        if "role" not in info:
            session, calls = info, ToolCalls()
        # A session with a parent is a subagent's, and a summary is a compaction's.
        if "role" not in info or session.get("parentID") or info.get("summary") is True:
            continue
        name = string(session.get("id") or info.get("sessionID"))
        time, folder = mapping(info.get("time")).get("created"), string(session.get("directory"))
        for role, text, ref in _turns(info, parts):
            if text:
                yield calls.attach(
                    turn(text, role, conversation=name, ref=ref, time=time, folder=folder or None)
                )
        for part in parts:
            if (state := mapping(part.get("state"))).get("status") == "completed":
                failed = bool(mapping(state.get("metadata")).get("exit"))
                calls.add(
                    part.get("tool"), state.get("input"), string(state.get("output")), failed=failed
                )


def _turns(info: Record, parts: Iterable[Record]) -> Iterator[tuple[str, str, object]]:
    # The body of an attached file is a synthetic part.
    own = [part for part in parts if not part.get("synthetic") and not part.get("ignored")]
    if info["role"] in ("user", "assistant"):
        yield info["role"], words_in(own), info.get("id")
    for part in own:
        state = mapping(part.get("state"))
        if (error := string(state.get("error")).removeprefix("Error: ")).startswith(_REFUSED):
            yield "user", error.removeprefix(_REFUSED).strip(), part.get("id")
        elif part.get("tool") == "question":
            questions = sequence(mapping(state.get("input")).get("questions"))
            answers = sequence(mapping(state.get("metadata")).get("answers"))
            pairs = (
                (mapping(question).get("question"), ", ".join(texts_of(picked)))
                for question, picked in zip(questions, answers, strict=False)
            )
            yield "user", answered(pairs), part.get("id")
