"""Damaged input is either read or refused by name, and a refusal leaves nothing behind.

For a longer run: `FUZZ_ROUNDS=2000 FUZZ_SEED=2 pytest tests/formats/test_fuzz.py`.
"""

import json
import os
import random
import traceback
from contextlib import suppress

import pytest

from memstrata.agents.hooks import protocol as hooks_protocol
from memstrata.agents.hooks.handling import handle
from memstrata.capture.capture import capture_transcript
from memstrata.core.binding import bound_model
from memstrata.domain.errors import MemstrataError, StoreError
from memstrata.learning.doctor import doctor
from memstrata.llm.dialogue import Message
from tests.capture.readers.samples import FOR_IMPORT, FOR_INGEST, HERE, TRANSCRIPTS
from tests.exports import erase, exported, imported, kernle_export
from tests.support.model_server import Say, _Anthropic, _OpenAI
from tests.support.mutation import mutated

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
SEED = os.environ.get("FUZZ_SEED", "1")


class Undo(Exception):
    pass


@pytest.fixture
def fuzz(request, m, ctx, open_elsewhere, workspace, tmp_path):
    """Give `read` the sample and then damaged copies. Reports one input for each kind of fault."""
    elsewhere = open_elsewhere()
    elsewhere.checkpoint_clear()

    def judge(read, data):
        before = exported(m)
        try:
            read(data.replace(HERE.encode(), json.dumps(str(workspace))[1:-1].encode()))
        except StoreError:
            raise
        except MemstrataError:
            assert exported(m) == before, "a refusal left something half written"
            return False
        if (after := exported(m)) != before:
            assert [check for check in doctor(ctx) if check.status == "failed"] == []
            # Whatever got in must be able to get out again, and be read.
            imported(elsewhere, after, dry_run=True)
            m.load_text()
            m.search("bed tea pnpm", track_access=False)
            m.anxiety()
        return True

    def undone(read, data):
        with suppress(Undo), ctx.store.write():
            taken = judge(read, data)
            raise Undo
        return taken

    def fuzz_one(sample, read, *, undo=True, weight=1):
        attempt = undone if undo else judge
        assert attempt(read, sample), "the sample itself must be valid"
        rng, faults = random.Random(f"{SEED} {request.node.name}"), {}
        for number in range(round(ROUNDS * weight)):
            data = mutated(sample, rng)
            try:
                attempt(read, data)
            except Exception as error:  # noqa: BLE001 (all are reported below)
                frames = traceback.extract_tb(error.__traceback__)
                frame = [one for one in frames if "site-packages" not in one.filename][-1]
                (saved := tmp_path / f"input{number}").write_bytes(data)
                where = f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
                faults.setdefault(where, f"{where}: {ascii(error)[:300]} from {saved}")
        if faults:
            pytest.fail("\n".join(faults.values()), pytrace=False)

    return fuzz_one


@pytest.fixture
def saved(workspace):
    def save(name, data):
        (workspace / name).write_bytes(data)
        return workspace / name

    save("beds.md", b"Bed four reads low")
    return save


@pytest.mark.parametrize("name", FOR_INGEST)
def test_ingest(fuzz, m, saved, name):
    fuzz(FOR_INGEST[name], lambda data: m.ingest(saved(name, data)))


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_capture(fuzz, ctx, saved, name):
    fuzz(TRANSCRIPTS[name], lambda data: capture_transcript(ctx, saved(name, data)))


@pytest.mark.parametrize("name", FOR_IMPORT)
def test_import(fuzz, m, saved, name):
    fuzz(FOR_IMPORT[name], lambda data: m.import_file(saved(name, data)))


@pytest.mark.parametrize("merge", [False, True])
def test_our_export(fuzz, m, open_elsewhere, saved, merge):
    source = open_elsewhere()
    imported(source, {name: kernle_export()[name] for name in ("raw_entries", "notes")})
    record = source.remember("Water at dawn", key="watering", tags=["beds"])
    if merge:
        imported(m, exported(source))
    source.records.edit(record.id, "Water at dusk", revision=1)
    source.remember("Water at noon", key="watering", author="model")
    source.ingest([{"text": "Hello", "conversation": "c", "speaker": "Ana"}])
    source.long_term.create("Sensors drift in winter", derived_from=[record.id])
    source.checkpoint("Order valves", ["Get a quote"])
    source.epoch_close()
    erase(source, source.raw("Gone"))
    sample = exported(source).encode()
    fuzz(sample, lambda data: m.import_file(saved("a.json", data), merge=merge), weight=3)


def test_record_markdown(fuzz, m):
    m.remember("Water at dawn", key="watering")
    m.remember("# Not a heading\n```\ncode\n```", "lesson", author="model")
    sample = m.records.export().replace("dawn", "dusk") + "\n## decision: hose\nBuy brass.\n"
    fuzz(sample.encode(), lambda data: m.records.import_markdown(data.decode(errors="replace")))


@pytest.mark.parametrize("client", hooks_protocol.EVENTS)
def test_hook_events(fuzz, m, saved, client):
    def read(data):
        event = hooks_protocol.read_event(client, data)
        hooks_protocol.reply(client, event, handle(event, print) if event.moment else "")

    m.remember("Install packages with pnpm")
    saved("talk.jsonl", TRANSCRIPTS["codex.jsonl"])
    fields = {"session_id": "s1", "turn_id": "t1", "source": "startup", "cwd": HERE}
    fields |= {"prompt": "Do we use pnpm?", "prompt_response": "Yes", "text": "Yes"}
    fields |= {"transcript_path": "talk.jsonl", "last_assistant_message": "Yes"}
    for name in hooks_protocol.EVENTS[client]:
        # A hook opens the stack for itself, so what it writes cannot be undone.
        fuzz(json.dumps(fields | {"hook_event_name": name}).encode(), read, undo=False, weight=0.2)


@pytest.mark.parametrize(
    ("transition", "item"),
    [
        ("raw_to_episode", {"objective": "Fix bed four", "outcome": "Stable", "lessons": ["Wait"]}),
        ("episode_to_belief", {"statement": "Probes drift when cold", "confidence": 0.7}),
        ("episode_to_relationship", {"name": "Ana", "notes": "Runs the beds", "sentiment": 0.5}),
    ],
    ids=["episode", "belief", "relationship"],
)
def test_what_a_model_says(fuzz, m, transition, item):
    def read(data):
        m.model_set(lambda prompt: data.decode(errors="replace"))
        m.process(auto_promote=True, force=True, transitions=transition)

    sources = [m.raw("Ana says that bed four reads low").id]
    sources += [m.episode(f"Calibrate probe {n} with Ana", "It drifted").id for n in range(3)]
    fuzz(json.dumps({"items": [item | {"sources": sources}]}).encode(), read)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_what_a_models_server_sends(fuzz, ctx, model_server, provider):
    def read(data):
        model_server.script(Say(body=data.decode(errors="replace")))
        reply = model.chat([Message("user", "Hello")])
        assert all(isinstance(text, str) for text in (reply.text, *sum(reply.tool_calls, ())))

    model_server.bind(ctx, provider)
    model = bound_model(ctx)
    protocol = {"openai": _OpenAI, "anthropic": _Anthropic}[provider]
    answer = protocol.whole(Say("Hello", calls=[("memory_search", {"query": "tea"})]))
    fuzz(json.dumps(answer).encode(), read)
