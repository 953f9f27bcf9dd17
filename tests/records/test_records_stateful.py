"""Any sequence of commands leaves the store in agreement with a dictionary."""

import re
from dataclasses import dataclass, field
from functools import partial

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memstrata.domain.errors import ConflictError, NotFoundError
from memstrata.records import erasure, record_files, records

WORDS = ["plum", "fig", "quince", "medlar", "damson", "sloe"]
TEXTS = st.sampled_from([*WORDS[:3], "## fact\nmedlar", "```\ndamson", "<!-- sloe"])
KEYS = st.sampled_from([None, None, "a", "b"])
PICK = st.integers(0, 50)


@dataclass
class Plain:
    text: str
    key: str | None
    state: str = "active"
    revision: int = 1
    earlier: list[str] = field(default_factory=list)

    def become(self, text, state):
        if (text, state) != (self.text, self.state):
            self.earlier.append(self.text)
            self.text, self.state, self.revision = text, state, self.revision + 1


class Records(RuleBasedStateMachine):
    def __init__(self, m):
        super().__init__()
        self.m, self.ctx = m, m._ctx
        self.model = {}
        self.imported = set()
        self.exported = None
        self.unpurged = 0

    def teardown(self):
        self.m.close()

    def having(self, *states):
        return {name: one for name, one in self.model.items() if one.state in states}

    def taken(self, key):
        return key is not None and key in [one.key for one in self.having("active").values()]

    def was_erased(self, text):
        erased = self.having("erased")
        return any(text in erased[name].earlier for name in self.imported & erased.keys())

    def pick(self, number):
        return list(self.model.items())[number % len(self.model)]

    @initialize(text=TEXTS, key=KEYS)
    def start(self, text, key):
        self.add(text, key)

    @rule(text=TEXTS, key=KEYS)
    def add(self, text, key):
        same = [n for n, one in self.having("active").items() if (one.text, one.key) == (text, key)]
        if same:
            assert records.add(self.ctx, text, key=key).id in same
        elif self.taken(key):
            with pytest.raises(ConflictError):
                records.add(self.ctx, text, key=key)
        else:
            self.model[records.add(self.ctx, text, key=key).id] = Plain(text, key)

    @rule(
        number=PICK,
        action=st.sampled_from(["edit", "archive", "restore"]),
        text=TEXTS,
        behind=st.sampled_from([0, 0, 0, 1]),
    )
    def change(self, number, action, text, behind):
        name, one = self.pick(number)
        arguments = (self.ctx, name, text) if action == "edit" else (self.ctx, name)
        change = partial(getattr(records, action), *arguments, revision=one.revision - behind)
        blocked = action == "restore" and one.state == "archived" and self.taken(one.key)
        if one.state == "erased" or behind or blocked:
            with pytest.raises(NotFoundError if one.state == "erased" else ConflictError):
                change()
            return
        change()
        state = {"archive": "archived", "restore": "active"}.get(action, one.state)
        one.become(text if action == "edit" else one.text, state)

    @precondition(lambda self: self.having("active", "archived"))
    @rule(number=PICK)
    def forget(self, number):
        living = list(self.having("active", "archived"))
        name = living[number % len(living)]
        erasure.forget(self.ctx, name)
        self.model[name].become("", "erased")
        self.unpurged += 1

    @rule()
    def purge(self):
        assert erasure.purge(self.ctx) == self.unpurged
        self.unpurged = 0

    @rule()
    def reindex(self):
        self.m.reindex()

    @rule()
    def export(self):
        entries = {name: (one.text, one.revision) for name, one in self.having("active").items()}
        self.exported = record_files.export_markdown(self.ctx), entries

    @precondition(lambda self: self.exported)
    @rule(old=st.sampled_from(WORDS), new=st.sampled_from(WORDS), added=st.sampled_from(WORDS))
    def import_edited(self, old, new, added):
        markdown, entries = self.exported
        markdown = re.sub(rf"\b{old}\b", new, markdown) + f"\n## fact\n{added}\n"
        edits = {
            name: (text.replace(old, new), revision)
            for name, (text, revision) in entries.items()
            if self.model[name].state != "erased"
            and text.replace(old, new) != self.model[name].text
        }
        if any(revision != self.model[name].revision for name, (_, revision) in edits.items()):
            with pytest.raises(ConflictError):
                record_files.import_markdown(self.ctx, markdown)
            return
        done = record_files.import_markdown(self.ctx, markdown)
        for name, (text, _) in edits.items():
            self.model[name].become(text, "active")
        known = [(one.text, one.key) for one in self.having("active", "archived").values()]
        if (added, None) not in known and not self.was_erased(added):
            self.model[done.added[0]] = Plain(added, None)
            self.imported.add(done.added[0])

    @invariant()
    def agrees(self):
        stored = {
            one.id: Plain(
                one.content,
                one.key,
                one.state,
                one.revision,
                [old.content for old in self.m.history(one.id)[:-1]],
            )
            for one in records.list_records(self.ctx, archived=True)
        }
        assert stored == self.having("active", "archived")
        for word in WORDS:
            holders = {name for name, one in self.having("active").items() if word in one.text}
            assert {one.id for one in records.search(self.ctx, word)} == holders
            # Ranked search shows identical texts as one hit.
            hits = {hit.memory.content for hit in self.m.search(word, track_access=False)}
            assert hits == {self.model[name].text for name in holders}


def test_records_agree_with_a_plain_model(open_elsewhere):
    run_state_machine_as_test(
        lambda: Records(open_elsewhere()),
        settings=settings(max_examples=30, stateful_step_count=30),
    )
