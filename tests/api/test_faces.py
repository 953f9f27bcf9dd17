"""The everyday calls give the same results and errors through every face."""

import json
from uuid import uuid4

import pytest

from memstrata import (
    Checkpoint,
    ConflictError,
    ForbiddenError,
    Hit,
    LimitError,
    Memory,
    NotFoundError,
    Recalled,
    UsageError,
)


def user(text, **more):
    return {"role": "user", "content": text, **more}


def assistant(text, **more):
    return {"role": "assistant", "content": text, **more}


def said(view, conversation="t1"):
    messages = view.list("raw", conversation=conversation)
    return [message.content for message in sorted(messages, key=lambda one: one.position)]


@pytest.fixture
def ana(face):
    return face.user("ana")


@pytest.fixture
def ben(face):
    return face.user("ben")


@pytest.fixture(params=["stack", "user"])
def view(request, face):
    return face if request.param == "stack" else face.user("ana")


def test_a_record_is_written_found_changed_and_deleted(view):
    kept = view.remember("The boiler is a Vaillant.", "fact", "boiler", tags=["home"])
    assert isinstance(kept, Memory)
    assert view.show(kept.short_id) == kept

    [hit] = view.search("boiler", tags="home")
    assert isinstance(hit, Hit)
    assert hit.memory.id == kept.id
    assert "Vaillant" in view.load_text(500)

    changed = view.edit(kept.id, "The boiler is a Bosch.", tags=["flat"], revision=1)
    assert (changed.revision, changed.tags) == (2, ("flat",))
    assert view.edit(kept.id, tags=[]).content == "The boiler is a Bosch."
    assert [old.revision for old in view.history(kept.id)] == [1, 2, 3]
    with pytest.raises(ConflictError, match="revision 3"):
        view.edit(kept.id, "Late", revision=1)

    assert view.delete(kept.id) == 1
    with pytest.raises(NotFoundError):
        view.show(kept.id)


def test_messages_come_back_as_context_and_with_their_neighbours(view):
    ids = view.add([user("The parcel goes to the Leeds depot."), assistant("Noted.")])
    recalled = view.context("parcel depot", budget=200)
    assert isinstance(recalled, Recalled)
    assert "Leeds" in str(recalled)
    assert ids[0] in recalled.sources
    assert [message.id for message in view.around(ids[1])] == ids
    assert not view.context("zebra")


def test_a_checkpoint_is_saved_and_loaded(view):
    assert view.checkpoint_load() is None
    saved = view.checkpoint("Booking a flight", ["pick a seat"])
    assert isinstance(saved, Checkpoint)
    assert view.checkpoint_load() == saved


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda view: view.search(" "), UsageError, "empty"),
        (lambda view: view.search("x" * 70_000), LimitError, "64 KiB"),
        (lambda view: view.context("tea", budget=1), UsageError, "at least"),
        (lambda view: view.show("abcdef"), NotFoundError, "abcdef"),
        (lambda view: view.edit("abcdef"), UsageError, "what to change"),
        (lambda view: view.add(None), UsageError, "list of messages"),
        (lambda view: view.add([user("Fine"), {"role": "user"}]), UsageError, "message 2"),
        (lambda view: view.add([user("Fine", role="ipython")]), UsageError, "ipython"),
        (lambda view: view.add("Fine", conversation=" "), UsageError, "blank"),
        (lambda view: view.add("Fine", metadata={"a": "x" * 20_000}), LimitError, "16 KiB"),
        (lambda view: view.add(["Fine"] * 10_001), LimitError, "in parts"),
        (lambda view: view.search("tea", where={"n": {"gt": 1}}), UsageError, "equality"),
        (lambda view: view.list(after="abcdef"), UsageError, "Bookmark.at"),
        (lambda view: view.list(processed="no"), UsageError, "True or False"),
        (lambda view: view.edit("abcdef", details="done"), UsageError, "must be a dict"),
        (
            lambda view: view.add("Fine", metadata={"a": uuid4()}),
            UsageError,
            "metadata cannot hold",
        ),
    ],
)
def test_bad_input_is_refused_and_nothing_is_stored(ana, call, error, message):
    with pytest.raises(error, match=message):
        call(ana)
    assert ana.list() == []


def test_words_said_again_are_appended(ana):
    for _ in "12":
        ana.add("yes", conversation="t1")
    first, second = (ana.add([user("no"), assistant("ok")], conversation="t1") for _ in "12")
    assert len({*first, *second}) == 4
    assert said(ana) == ["yes", "yes", "no", "ok", "no", "ok"]


def test_a_message_with_a_known_id_is_stored_once(ana):
    first = ana.add([user("I like tea", id="1")], conversation="t1")
    again = ana.add([user("I like tea", id="1"), user("I like tea", id="2")], conversation="t1")
    assert again[0] == first[0]
    assert ana.add([user("I like mint tea", id="1")], conversation="t1") == first
    assert said(ana) == ["I like mint tea", "I like tea"]


def test_a_history_that_is_sent_whole_each_turn_is_stored_once(ana):
    history = [user("yes"), assistant("ok"), user("yes"), assistant("fine"), user("bye")]
    ids = [ana.add(history[:length], conversation="t1") for length in (1, 2, 4, 5)]
    assert ids[-1][:4] == ids[-2]
    assert said(ana) == ["yes", "ok", "yes", "fine", "bye"]


def test_a_window_of_the_history_is_lined_up_by_the_ids_in_it(ana):
    history = [user("a"), assistant("b", id="1"), user("c"), assistant("d", id="2"), user("e")]
    for window in (history[:4], history[2:4], history[2:]):
        ana.add(window, conversation="t1")
    assert said(ana) == ["a", "b", "c", "d", "e"]


def test_a_deleted_message_does_not_return_with_the_history(ana):
    history = [user("My PIN hint is the dog"), assistant("ok"), user("bye")]
    ana.delete(ana.add(history[:2], conversation="t1")[0])
    ana.add(history, conversation="t1")
    assert said(ana) == ["ok", "bye"]


def test_metadata_is_kept_and_filters_searches_and_lists(ana):
    [old] = ana.add("My address is Elm Road", conversation="t1", metadata={"ticket": 7})
    tagged = user("My address is Oak Lane", metadata={"via": ["mail", "app"], "open": True})
    [new] = ana.add([tagged], conversation="t2", metadata={"ticket": 8})
    assert ana.show(new).metadata == {"ticket": 8, "via": ["mail", "app"], "open": True}

    def found(**conditions):
        hits = {hit.memory.id for hit in ana.search("address", **conditions)}
        assert hits == {memory.id for memory in ana.list("raw", **conditions)}
        return hits

    assert found(where={"ticket": 7}) == found(where={"ticket": 7.0}) == {old}
    assert found(where={"ticket": [7, 8]}) == {old, new}
    assert found(where={"via": "app", "open": True}) == found(conversation="t2") == {new}
    assert found(where={"ticket": "7"}) == found(where={"open": 1}) == set()
    assert found(where={"ticket": 7}, conversation="t2") == set()


def test_secrets_in_metadata_are_redacted_and_cannot_be_searched_for(ana):
    given = {"login": {"password": "hunter2!x"}, "ticket": " T-7 ", "note": ""}
    kept = ana.show(ana.add("Hello", metadata=given)[0]).metadata
    assert "hunter2" not in json.dumps(kept)
    assert kept | {"login": given["login"]} == given
    with pytest.raises(UsageError, match="secret"):
        ana.list(where={"password": "hunter2!x"})


@pytest.mark.parametrize("blank", ["", "  ", None, True, ["ana"]])
def test_an_id_that_names_nobody_is_refused(face, blank):
    with pytest.raises(UsageError, match="user's id"):
        face.user(blank)


def test_ids_that_look_alike_are_different_users(face):
    ids = ["ana", "Ana", "ana ", "ana%20", "a/b", "auth0|5f7c8ec7c33c6c00", "ана", "a_a", "7"]
    for user_id in ids:
        face.user(user_id).remember(f"I am <{user_id}>")
    assert face.users() == sorted(ids)
    for user_id in ids:
        assert [one.content for one in face.user(user_id).list()] == [f"I am <{user_id}>"]
    assert face.user(7).id == "7"


def test_a_user_reads_nothing_of_another_or_of_the_operator(face, ana, ben):
    [message] = ana.add([user("My locker is number 41", id="1")], conversation="t1")
    record = ana.remember("The locker is by the door", key="locker")
    ana.checkpoint("Finding the locker")
    notes = [face.remember("The locker codes are in the safe", scope=s) for s in (None, "global")]

    assert ben.search("locker", scope="everywhere") == ben.list(scope="everywhere") == []
    assert not ben.context("locker")
    assert "locker" not in ben.load_text()
    assert ben.checkpoint_load() is None
    for hidden in (message, record.id, *(note.id for note in notes)):
        for call in (ben.show, ben.around, ben.history, ben.delete):
            with pytest.raises(NotFoundError):
                call(hidden)
    assert ben.add([user("Mine is 7", id="1")], conversation="t1") != [message]
    assert ben.remember("The locker is upstairs", key="locker").revision == 1
    assert {one.id for one in face.list(scope="everywhere")} == {note.id for note in notes}


def test_every_user_reads_what_is_shared_and_none_can_change_it(face, ana, ben):
    policy = face.shared.remember("Refunds take five days.", key="refunds")
    assert "five days" in str(ana.context("refunds"))

    for change in (lambda: ana.edit(policy.id, "Never"), lambda: ana.delete(policy.id)):
        with pytest.raises(ForbiddenError):
            change()
    with pytest.raises(ForbiddenError, match="private"):
        ana.remember("Refunds are instant", scope="project")
    ana.remember("Refunds take five days.", key="refunds", tags=["mine"])
    ana.remember("My refund is late", derived_from=[policy.id])

    assert [(one.content, one.revision) for one in ben.list()] == [(policy.content, 1)]
    ana.erase()
    assert [one.id for one in ben.list()] == [policy.id]


def test_an_export_holds_all_of_one_user_and_nothing_else(face, ana, ben):
    face.shared.remember("Refunds take five days.")
    ben.add("I keep bees")
    ana.add("I keep goats", metadata={"ticket": "T-77"})
    ana.edit(ana.remember("I have two goats").id, "I have three goats")
    ana.checkpoint("Ordering hay")

    exported = json.dumps(ana.export())
    for own in ("I keep goats", "T-77", "two goats", "three goats", "Ordering hay", "revised"):
        assert own in exported
    assert "bees" not in exported
    assert "Refunds" not in exported


def test_erasing_a_user_leaves_the_others(face, ana, ben):
    ben.add("I keep bees")
    ana.add([user("I keep goats", id="1")], conversation="t1")
    ana.checkpoint("Ordering hay")

    assert ana.erase() >= 1
    assert ana.list() == []
    assert ana.checkpoint_load() is None
    assert face.users() == ["ben"]
    assert ben.search("bees")
    assert ana.add([user("I keep goats", id="1")], conversation="t1") == []
    assert ana.add([user("I keep goats")], conversation="t1")


def test_erasing_a_conversation_takes_what_was_drawn_from_it(ana, ben):
    for person in (ana, ben):
        [source] = person.add("The clinic found an ulcer", conversation="t1")
        person.remember("Has an ulcer", derived_from=[source])
    ana.checkpoint("About the ulcer", conversation="t1")
    ana.add("Which bus goes to town?", conversation="t2")

    assert ana.erase(conversation="t1") >= 2
    assert "ulcer" not in json.dumps(ana.export())
    assert said(ana, "t2") == ["Which bus goes to town?"]
    assert said(ben) == ["The clinic found an ulcer"]
    with pytest.raises(UsageError, match="blank"):
        ana.erase(conversation="")


def test_the_same_text_with_other_metadata_is_another_memory(view):
    first, second, again, bare = (
        view.remember("Printer jammed", metadata=metadata)
        for metadata in ({"ticket": 1}, {"ticket": 2}, {"ticket": 1}, None)
    )
    assert first.id == again.id != second.id
    assert bare.id in (first.id, second.id)
    for ticket in (1, 2):
        assert len(view.list(where={"ticket": ticket})) == 1


def test_other_metadata_under_a_key_is_a_revision_and_says_so(view, caplog):
    caplog.set_level("INFO", "memstrata")
    for ticket in (1, 2):
        kept = view.remember("Printer jammed", key="printer", metadata={"ticket": ticket})
    assert [old.metadata["ticket"] for old in view.history(kept.id)] == [1, 2]
    assert "Revised" in caplog.text


def test_messages_cannot_be_shared_and_the_error_says_what_can(face):
    with pytest.raises(UsageError, match=r"shared\.remember"):
        face.shared.add("We close on Sundays.")
    assert face.shared.list() == []


def warnings_in(caplog):
    return [record.message for record in caplog.records if record.levelname == "WARNING"]


def test_other_words_under_a_known_id_are_a_revision_and_say_so(ana, caplog):
    [first] = ana.add([user("My sister lives in Rome", id="1")], conversation="t1")
    for _ in "12":
        ana.add([user("My dog is Rex", id="1")], conversation="t1")
    [warning] = warnings_in(caplog)
    assert "history" in warning
    assert ana.history(first)[0].content == "My sister lives in Rome"


def test_an_erased_user_may_use_their_old_ids_for_new_words(ana, caplog):
    old, new = user("I live in Oslo", id="1"), user("I keep bees", id="1")
    ana.add([old], conversation="t1")
    ana.erase()
    ids = [ana.add([message], conversation="t1") for message in (old, new, old, new)]
    assert ids[0] == ids[2] == []
    assert ids[1] == ids[3]
    assert said(ana) == ["I keep bees"]
    assert warnings_in(caplog) == []


def test_a_deleted_message_stays_out_when_it_is_reworded_and_that_is_said(ana, caplog):
    old = user("I live at 5 Elm Road", id="1")
    ana.delete(ana.add([old], conversation="t1"))
    assert ana.add([old], conversation="t1") == warnings_in(caplog) == []
    assert ana.add([user("I live at 5 Elm Road, Leeds", id="1")], conversation="t1") == []
    [warning] = warnings_in(caplog)
    assert "new id" in warning


def test_a_uuid_names_a_conversation(ana):
    name = uuid4()
    ana.add("I keep bees", conversation=name)
    assert said(ana, name) == said(ana, str(name)) == ["I keep bees"]
    assert ana.search("bees", conversation=name)
    assert ana.erase(conversation=name)
