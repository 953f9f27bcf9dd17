"""Three machines with clocks that disagree, each with its own copy of a badly replicated folder."""

import os
import random
import re
from contextlib import suppress

import pytest

from memstrata import ConflictError
from memstrata.transfer.sync import sending
from tests.exports import erase, exported
from tests.folders import files_in, holds

NAMES = ("desk", "laptop", "server")


class Replicator:
    """Carries a machine's own files to the others: late, in any order, in part and in copies."""

    def __init__(self, folders, chance):
        self.folders, self.chance = folders, chance
        self.own = {}

    def carry(self, source, target, *, reliably):
        here, there = self.folders[source], self.folders[target]
        mine = here / "default" / self.own[source]
        place = there / mine.relative_to(here)
        place.mkdir(parents=True, exist_ok=True)
        files = {path.name: data for path, data in files_in(mine).items()}
        for path in place.iterdir():
            if path.name not in files and (reliably or self.chance.random() < 0.5):
                path.unlink()
        for name, data in files.items():
            match 0 if reliably else self.chance.randrange(6):
                case 0 | 1 | 2:
                    (place / name).write_bytes(data)
                case 3:
                    (place / name).write_bytes(data[: self.chance.randrange(len(data))])
                case 4:
                    (place / name.replace(".jsonl", " (conflicted copy).jsonl")).write_bytes(data)

    def spread(self, source):
        for target in set(NAMES) - {source}:
            self.carry(source, target, reliably=True)


def state_of(stack):
    """All that a user can tell apart, without the ids and numbers that are a machine's own."""
    memories = stack.list(scope="everywhere", state=("active", "archived"), limit=None)
    checkpoint = stack.checkpoint_load()
    return (
        sorted((m.content, m.key or "", m.state, m.tags, m.protected, m.trusted) for m in memories),
        sorted(
            (one.action, one.draft.content) for one in stack.suggestions.list(scope="everywhere")
        ),
        checkpoint and checkpoint.task,
        len(stack.projects.list()),
    )


def act(stack, blog, chance, step, erased):
    """Do one thing, and return the memory if that gave one a new text."""
    held = sorted(stack.list(scope="everywhere"), key=lambda memory: memory.content)
    memory, waiting = chance.choice(held or [None]), stack.suggestions.list(scope="everywhere")
    said = chance.randrange(4)
    match chance.randrange(16):
        case 0 if memory:
            erased.add(memory.id)
            erase(stack, memory)
        case 1 if memory and not memory.protected:
            stack.forget_execute(memory.id)
        case 2 if memory and memory.kind == "fact":
            stack.remember(memory.content, key=memory.key, tags=[f"t{step}"])
        case 3 | 4:
            message = {"conversation": "c", "id": f"m{said}", "time": "2026-01-01T10:00:00Z"}
            text = f"From now on, always use tool{said} for job{said}."
            stack.ingest([message | {"role": "user", "text": text}])
        case 5:
            stack.checkpoint(f"Task {step}") if said else stack.checkpoint_clear()
        case 6 | 7 if waiting:
            answer = stack.suggestions.accept if said else stack.suggestions.dismiss
            answer(min(waiting, key=lambda one: one.draft.content).id)
        case 8 if memory and memory.kind == "fact":
            return stack.records.edit(memory.id, f"Text {step}.", revision=memory.revision)
        case 9:
            stack.search("Text")
        case 10 if not said and len(stack.projects.list()) == 2:
            stack.projects.merge(*chance.sample(["shop", "blog"], 2))
        case _:
            writer = stack if said else blog
            return writer.remember(f"Text {step}.", key=chance.choice(["port", "host", None]))
    return None


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_SEEDS", "6"))))
def test_three_machines_converge_and_lose_nothing(machine, clock, tmp_path, monkeypatch, seed):
    chance, ids = random.Random(seed), random.Random(seed)
    monkeypatch.setattr(os, "urandom", ids.randbytes)
    monkeypatch.setattr(sending, "FILE_ITEMS", chance.choice([4, 400]))
    monkeypatch.setattr(sending, "_MOST_SMALL_FILES", 4)
    hours = dict(zip(NAMES, (0, -72, 5), strict=True))
    stacks = {name: machine(name, hours_ahead=hours[name]) for name in NAMES}
    replicator = Replicator({name: tmp_path / name / "folder" for name in NAMES}, chance)
    for name, stack in stacks.items():
        stack.remember(f"Start of {name}.")
        stack.sync(replicator.folders[name])
        [replicator.own[name]] = os.listdir(replicator.folders[name] / "default")  # noqa: PTH208
    blogs = {name: machine(name, "blog", hours[name]) for name in NAMES}
    written, erased = {}, set()
    for step in range(60):
        clock.advance(minutes=1)
        name, other = chance.sample(NAMES, 2)
        with suppress(ConflictError):
            if memory := act(stacks[name], blogs[name], chance, step, erased):
                written[memory.content] = memory.id
        if chance.random() < 0.5:
            replicator.carry(other, name, reliably=False)
            stacks[name].sync()
    for _ in range(6):
        before = files_in(replicator.folders["desk"])
        for name, stack in stacks.items():
            stack.sync()
            replicator.spread(name)
        if files_in(replicator.folders["desk"]) == before:
            break
    else:
        raise AssertionError("the machines never stop writing")
    newcomer = machine("newcomer", learning="off")
    assert not any(stack.sync().problems for stack in stacks.values())
    assert not newcomer.sync(replicator.folders["desk"]).problems
    first, *others = map(state_of, stacks.values())
    assert others == [first, first]
    assert state_of(newcomer)[:2] == first[:2]
    kept = set(re.findall(r"Text \d+\.", exported(stacks["desk"])))
    standing = stacks["desk"].list(scope="everywhere", state=("active", "archived"), limit=None)
    assert erased.isdisjoint(memory.id for memory in standing)
    for text in written.keys() - kept:
        assert written[text] in erased
        assert not any(holds(folder, text) for folder in replicator.folders.values())
