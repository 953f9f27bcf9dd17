"""For messages with no id: telling a real repeat from the same message sent in twice."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from memstrata.capture.intake import BATCH_CHARACTERS, BATCH_ENTRIES, Intake
from memstrata.capture.readers.entry import Entry
from memstrata.core import markers
from memstrata.domain.memory import Draft, Memory, digest
from memstrata.domain.names import stored_name
from memstrata.domain.view import Filter
from memstrata.text.redaction import redact
from memstrata.text.small_talk import has_subject

_TOPIC = "replays"
"""For a conversation that is being given again in parts: its length, and the last part's span."""
_LONGEST_SAID_AGAIN = 2
"""Messages. An exchange may well recur word for word, and a longer run hardly."""


def not_captured(intake: Intake, entries: Iterable[Entry]) -> Iterator[Entry]:
    """Without the turns that a hook has stored already, under an id of its own making."""
    for conversation, turns in groupby(entries, key=lambda entry: entry.conversation):
        live = [
            memory
            for memory in _messages(intake, stored_name(conversation or ""))
            if memory.source == "capture"
        ]
        refs = {memory.ref for memory in live}
        waiting = Counter((memory.speaker, digest(memory.content)) for memory in live)
        # A hook may have been given all the answers of a turn as one.
        answers = "\0".join(memory.content for memory in live if memory.speaker == "assistant")
        for entry in turns:
            text = redact(entry.text).strip() if live else ""
            key = entry.speaker, digest(text)
            is_known = waiting[key] > 0 or (entry.speaker == "assistant" and text in answers)
            waiting[key] -= 1
            if text and is_known and entry.ref not in refs:
                intake.counts["unchanged"] += 1
            else:
                yield entry


def continued(intake: Intake, entries: Iterable[Entry]) -> Iterator[Entry]:
    """Messages known by their words, numbered on from the part of their conversation before them.

    So the second `yes` is a second message, also when it comes in a later call.
    """
    earlier: dict[str | None, Counter[str]] = {}
    for batch, is_last in _ahead(entries):
        starts: dict[str | None, list[Entry]] = {}
        for entry in batch:
            if entry.by_words and entry.conversation not in earlier:
                starts.setdefault(entry.conversation, []).append(entry)
        earlier |= {name: _said_before(intake, start, is_last) for name, start in starts.items()}
        for entry in batch:
            words, count = _split(entry.ref) if entry.by_words else ("", 0)
            before = words and earlier[entry.conversation][words]
            yield replace(entry, ref=f"{words}-{count + before}") if before else entry


def _ahead(entries: Iterable[Entry]) -> Iterator[tuple[list[Entry], bool]]:
    """Batches, each with whether it is the last."""
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += len(entry.text)
        if len(batch) >= BATCH_ENTRIES or size >= BATCH_CHARACTERS:
            yield batch, False
            batch, size = [], 0
    yield batch, True


def _said_before(intake: Intake, start: list[Entry], is_all: bool) -> Counter[str]:
    """How often each message's words were said before these."""
    name = stored_name(start[0].conversation or "")
    view = intake.ctx.view("everywhere")
    probes = [Draft(content=entry.text, conversation=name, ref=entry.ref) for entry in start]
    known, erased = intake.stored(probes, view), markers.kept_out(intake.ctx, probes, view)
    # An erased message leaves a gap, across which the others could not be lined up.
    is_replay = erased and all(probe.origin in erased or probe.origin in known for probe in probes)
    if is_replay or (is_all and not known):
        return Counter()
    # The further parts of a long message have a `#` in their ref.
    stored = [
        _split(memory.ref)
        for memory in _messages(intake, name)
        if memory.ref and "#" not in memory.ref
    ]
    at = _place(intake, name, [words for words, _ in stored], start)
    return Counter(dict(stored[:at]))


def _place(intake: Intake, name: str, stored: list[str], start: list[Entry]) -> int:
    """Where in the stored conversation the given messages start. At its end, they are all new."""
    from difflib import SequenceMatcher

    given = [_split(entry.ref)[0] for entry in start]
    run = SequenceMatcher(None, given, stored, autojunk=False).find_longest_match()
    if run.size == len(given) <= _LONGEST_SAID_AGAIN:
        return _place_of_known(intake, name, stored, given, start[0].text)
    if run.size != 1:
        return max(0, run.b - run.a) if run.size else len(stored)
    # The whole conversation again, with edits between its first message and another.
    if given[0] == stored[0] and not {*stored}.isdisjoint(given[1:]):
        return 0
    return len(stored) - (given[0] == stored[-1])


def _place_of_known(
    intake: Intake, name: str, stored: list[str], given: list[str], first_text: str
) -> int:
    """They are new unless they go on with a replay, repeat the last call, or begin a replay."""
    ctx, key = intake.ctx, digest(f"{intake.ctx.owner}\0{name!a}")
    length, began, reached = ctx.store.state.get(_TOPIC, key) or (0, 0, 0)
    replaying = range(reached, began - 1, -1) if length == len(stored) else ()
    places = (*replaying, len(stored) - len(given), 0)
    at = next((at for at in places if stored[at : at + len(given)] == given), None)
    if at is None:
        return len(stored)
    # A lone `yes` is likelier said again than the start of a replay, though it may be that too.
    is_new = at == 0 < len(stored) - 1 and len(given) == 1 and not has_subject(first_text)
    with ctx.store.write():
        ctx.store.state.set(
            _TOPIC, key, (len(stored) + is_new, at + is_new, at + len(given)), ctx.now()
        )
    return len(stored) if is_new else at


def _split(ref: str) -> tuple[str, int]:
    words, _, count = ref.partition("-")
    return words, int(count) if count.isdecimal() else 1


def _messages(intake: Intake, conversation: str) -> Iterator[Memory]:
    wanted = Filter(view=intake.ctx.view("everywhere"), states=(), conversation=conversation)
    return intake.ctx.store.memories.each(wanted)
