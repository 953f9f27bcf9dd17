"""The calls that say what became of a write, which MCP and HTTP are built on."""

import pytest

from memstrata import Bookmark, ConflictError, NotFoundError, UsageError


def test_a_write_says_whether_it_created_reinforced_or_revised(m):
    texts = ["Port 8080", "Port 8080", "Port 9090"]
    outcomes = [m.write(text, key="port").outcome for text in texts]
    assert outcomes == ["created", "reinforced", "revised"]
    with pytest.raises(ConflictError):
        m.write("Port 7070", key="port", taken_key="conflict")


def test_a_write_takes_the_details_of_any_kind(m):
    written = m.write("Add an index", "episode", details={"outcome": "It blocked writes"})
    assert written.memory.details["outcome"] == "It blocked writes"
    with pytest.raises(UsageError, match="details"):
        m.write("Add an index", "episode", details="It blocked writes")


def test_a_models_change_to_the_users_record_is_only_suggested(m, open_stack):
    record, model = m.remember("Port 8080", key="port"), open_stack(author="model")
    proposed = [
        model.write("Port 1", key="port"),
        model.records.revise(record.id, "Port 2"),
        model.records.change("archive", record.id),
    ]
    assert {written.outcome for written in proposed} == {"suggested"}
    assert m.show(record.id).revision == 1
    assert m.suggestions.related(proposed[1].suggestion.id)[0].id == record.id


def test_several_suggestions_are_settled_together_or_not_at_all(m, open_stack):
    model = open_stack(author="model")
    records = [m.remember(text) for text in ("Port 8080", "Host alpha")]
    ids = [model.records.revise(one.id, f"{one.content}1").suggestion.id for one in records]
    for settle in (m.suggestions.accept_all, m.suggestions.dismiss_all):
        with pytest.raises(NotFoundError):
            settle([*ids, "ffffffffffff"])
    assert [one.content for one in m.suggestions.accept_all(ids)] == ["Port 80801", "Host alpha1"]


def test_a_bookmark_pages_without_repeats_while_others_write(m, clock):
    for number in range(4):
        clock.advance(days=1)
        m.add(f"Message {number}", conversation=f"c{number}")
    memories, conversations = m.list("raw", limit=2), m.conversations.list(limit=2)
    clock.advance(days=1)
    m.add("Message 4", conversation="c4")
    rest = m.list("raw", after=Bookmark.at(memories[-1]))
    assert [one.content for one in rest] == ["Message 1", "Message 0"]
    rest = m.conversations.list(after=conversations[-1].bookmark)
    assert [one.name for one in rest] == ["c1", "c0"]
