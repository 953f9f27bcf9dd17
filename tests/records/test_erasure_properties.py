"""Seeded histories of writes, erasures, merges and purges, by two owners on two machines."""

import json
import os
import random
import re
import shutil
from itertools import product

import pytest

from memstrata.core import checkpoints
from memstrata.domain.memory import digest
from memstrata.embedding.embedder_files import DEFAULT_MODEL, local_files
from memstrata.recall import vectors
from tests.exports import exported, imported
from tests.support.disk import data_folders, found_in_files
from tests.support.onnx_model import lookup_model
from tests.support.postgres import execute

pytestmark = pytest.mark.embedder

OWNERS = ("ana", "bob")
TOPICS = ("deploy", "billing", "garden", "passport", "kernel")
SECRET = re.compile(r"zq\d+qz\d+k")


class World:
    """Each text holds a word of its own, by which it is followed through both machines."""

    def __init__(self, open_stack, clock, folder, monkeypatch):
        self.clock, self.folder, self.monkeypatch = clock, folder, monkeypatch
        self.homes = [folder / "desk", folder / "laptop"]
        self.vectors = {}
        self.stacks = {
            (machine, owner): open_stack(home.name, owner=owner, home=home)
            for (machine, home), owner in product(enumerate(self.homes), OWNERS)
        }
        self.texts, self.memory_of, self.sources = {}, {}, []
        self.erased, self.gone = set(), set()
        self.seed_ids("start")
        self.stacks[0, "ana"].remember("The project begins", scope="project")
        self.merge(1)
        self.stacks[1, "ana"].remember("It is cloned", scope="project")

    def seed_ids(self, seed):
        self.monkeypatch.setattr(os, "urandom", random.Random(seed).randbytes)

    def play(self, seed, steps, *, without_private_of=None):
        """A step's choices and ids depend on its number alone, so that steps can be left out."""
        for number in range(steps):
            self.clock.advance(minutes=1)
            self.seed_ids(f"ids {seed} {number}")
            self.chance = chance = random.Random(f"{seed} {number}")
            self.machine, self.owner = chance.randrange(2), chance.choice(OWNERS)
            self.m, self.private = self.stacks[self.machine, self.owner], chance.random() < 0.6
            self.word, self.number = f"zq{number}qz{number}k", str(number)
            self.text = f"I always prefer the {chance.choice(TOPICS)} {self.word} with no delay"
            self.texts[self.word] = self.text
            steps = [self.remember, self.remember, self.edit, self.forget, self.forget_text]
            if self.private:
                steps += [self.say, self.say, self.say_no, self.write_note, self.checkpoint]
                steps += [self.suggest, self.converse]
            else:
                steps += [lambda: self.merge(self.machine)] * 2 + [self.m.records.purge]
            if not (self.private and self.owner == without_private_of):
                chance.choice(steps)()

    def held(self):
        found = self.m.list(limit=None)
        private = [one for one in found if one.project is None or one.conversation]
        return private if self.private else [one for one in found if one not in private]

    def remember(self):
        key = self.chance.choice([None, "port", "host"])
        memory = self.m.remember(self.text, key=key, scope="global" if self.private else "project")
        self.memory_of[self.word] = memory.id

    def edit(self):
        if records := [one for one in self.held() if one.kind == "fact"]:
            memory = self.chance.choice(records)
            self.m.records.edit(memory.id, self.text, revision=memory.revision)
            self.memory_of[self.word] = memory.id

    def say(self):
        said = {"conversation": "chat", "role": "user", "text": self.text}
        said |= {
            "time": self.clock().isoformat(),
            "id": self.chance.choice([None, self.number]),
        }
        self.offer([said])
        checkpoints.save(self.m._ctx, self.text, conversation="chat", author="model")

    def say_no(self):
        self.m.ingest([{"conversation": f"c{self.number}", "role": "user", "text": "no"}])

    def write_note(self):
        file = self.folder.parent / "notes" / f"{self.owner}{self.number}.md"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"- {self.text}\n- A line that stays")
        os.utime(file, (self.clock().timestamp(),) * 2)
        self.offer(file, scope="global")

    def offer(self, source, **options):
        for machine in self.chance.choice([[self.machine], [0, 1]]):
            self.stacks[machine, self.owner].ingest(source, **options)
            self.sources.append((self.stacks[machine, self.owner], source, options))
        self.memory_of[self.word] = self.word

    def converse(self):
        injector = self.m.injector(f"talk{self.number}")
        injector.start()

    def checkpoint(self):
        self.m.checkpoint(self.text) if self.chance.random() < 0.8 else self.m.checkpoint_clear()

    def suggest(self):
        if records := [one for one in self.held() if one.kind == "fact" and one.key]:
            memory = self.chance.choice(records)
            self.m.remember(self.text, key=memory.key, scope="global", author="model")
            self.m.verify_memory(memory.id, f"{self.word} says so")

    def forget(self):
        if held := [one for one in self.held() if one.content != "A line that stays"]:
            memory = self.chance.choice(held)
            listed = self.m.records.related(memory.id)
            going = [memory, *listed.learned]
            self.erase(going, listed.going_too, lambda: self.m.records.forget(memory.id))

    def forget_text(self):
        others = exported(self.m) if self.private else " ".join(one.text for one in self.held())
        shared = exported(self.stacks[self.machine, self.other]) if self.private else ""
        if words := sorted(set(SECRET.findall(others)) - set(SECRET.findall(shared))):
            word = self.chance.choice(words)
            found = self.m.records.containing(word)
            self.erase(found.memories, None, lambda: self.m.records.forget_containing(word))
            self.erased.add(word)

    @property
    def other(self):
        return OWNERS[self.owner == "ana"]

    def erase(self, memories, going_too, act):
        """Nothing changes but what was listed, and nothing that is private to the other owner."""
        for memory in memories:
            words = SECRET.findall(" ".join(old.text for old in self.m.history(memory.id)))
            self.erased.update(words)
            self.gone.update([memory.id, *words])
        self.note_vectors(memories)
        if url := self.m._ctx.database_url:
            execute(url, "ANALYZE")  # As the server does by itself. It keeps samples of the text.
        before = self.everything(self.machine)
        act()
        after = self.everything(self.machine)
        changed = {
            section: [record for record in before[section] if record not in after[section]]
            for section in ("memories", "checkpoints", "suggestions", "audit")
        }
        assert {one["id"] for one in changed.pop("memories")} == {one.id for one in memories}
        assert {one["owner"] for records in changed.values() for one in records} <= {self.owner}
        if going_too:
            assert list(map(len, changed.values())) == list(going_too.values())

    def note_vectors(self, memories):
        ctx = self.m._ctx
        vectors.catch_up(ctx, 1000, "everywhere")
        own = [one for one in memories if SECRET.search(one.content)]
        self.vectors |= vectors.stored_vectors(ctx, own, vectors.embedder(ctx).tag)

    def everything(self, machine):
        return json.loads(exported(self.stacks[machine, "ana"], all_owners=True))

    def merge(self, machine, prefer="theirs"):
        theirs = self.everything(1 - machine)
        return imported(self.stacks[machine, "ana"], theirs, merge=True, prefer=prefer)

    def settle(self):
        self.seed_ids("end")
        self.merge(0)
        for machine in (1, 0, 1):
            assert self.merge(machine, None).conflicts == []

    def substance(self, machine):
        """A stack without its own order and ids."""
        stack = self.everything(machine)
        kept = [one for one in stack["memories"] if one["state"] != "erased"]
        fields = ("content", "state", "key", "owner", "version")
        return (
            sorted(repr([one[name] for name in fields]) for one in kept),
            stack["checkpoints"],
            sorted((one["id"], one["status"]) for one in stack["suggestions"]),
            sorted(one["details"].get("reason", "") for one in stack["audit"]),
        )

    def seen_by(self, owner):
        seen = []
        for m in (self.stacks[machine, owner] for machine in (0, 1)):
            seen += [exported(m), m.list(limit=None), m.anxiety(), m.projects.list()]
            seen += [
                [one.counts for one in m.stack_list()],
            ]
            seen += [m.load_text(track_access=False), m.records.containing("prefer")]
            for topic in TOPICS:
                hits = m.search(f"{topic} delay", track_access=False)
                seen += [(hit.memory.id, hit.score, hit.evidence) for hit in hits]
                seen.append(str(m.context(f"Which {topic} did I prefer today?")))
            seen.append(m.status() | {"location": None})
            seen.append(m.records.purge())
        # One merge draws the random names of both owners' new versions.
        return re.sub(r"""(version|parent)\W+[0-9a-f]{32}""", "", repr(seen))


@pytest.fixture
def new_world(open_stack, clock, tmp_path, workspace, git, monkeypatch):
    """With a small embedding model, since the default one would take most of the time."""
    vectors.embedder(open_stack()._ctx)
    shutil.copy(local_files(DEFAULT_MODEL).tokenizer, tmp_path)
    (tmp_path / "model.onnx").write_bytes(lookup_model(dimensions=128))
    monkeypatch.setenv("MEMSTRATA_EMBEDDER", str(tmp_path))
    git(git(workspace, "init"), "remote", "add", "origin", "git@example.com:shop.git")
    start = clock.now

    def new(name):
        clock.now = start
        for stack in (m := open_stack()).stack_list():
            m.stack_delete(stack.name)
        return World(open_stack, clock, tmp_path / name, monkeypatch)

    return new


@pytest.mark.parametrize("seed", [0, 1, 2, 13, 15])
def test_erasure_hits_its_target_everywhere_and_nothing_else(new_world, request, seed):
    world = new_world("world")
    world.play(seed, 70)
    world.settle()
    # An erasure also wins over an edit that the other machine made meanwhile.
    world.erased |= {word for word, name in world.memory_of.items() if name in world.gone}
    lasting = world.memory_of.keys() - world.erased
    for m, source, options in world.sources:
        assert m.ingest(source, **options).added == 0
    assert world.substance(0) == world.substance(1)
    for machine in (0, 1):
        world.stacks[machine, "ana"].records.purge()
        assert lasting <= set(SECRET.findall(json.dumps(world.everything(machine))))
    # An index spells only the end of a word that starts like the one before it.
    traces = [word[word.index("qz") :].encode() for word in world.erased]
    texts = [world.texts[word] for word in world.erased]
    traces += [digest(text)[:12].encode() for text in texts]
    traces += [vector for own in world.vectors.values() for vector in own]
    assert len(world.erased) > 3
    assert world.vectors
    assert any(one["source"] == "learned" for one in world.everything(0)["memories"])
    for folder in data_folders(request, world.homes):
        assert found_in_files(folder, traces) == []
        assert found_in_files(folder, [word.encode() for word in lasting])


@pytest.mark.parametrize("seed", range(3))
def test_what_one_owner_sees_does_not_depend_on_what_is_private_to_the_other(new_world, seed):
    seen = []
    for name, left_out in (("with", None), ("without", "ana")):
        world = new_world(name)
        world.play(seed, 60, without_private_of=left_out)
        seen.append(world.seen_by("bob").split(", "))
    assert seen[0] == seen[1]
