"""What only the operator's side can see of an end user. `test_faces.py` has the rest."""

import io
import json

import pytest

from memstrata import ConflictError, UsageError
from memstrata.capture.appending import append
from memstrata.core.end_users import as_user
from memstrata.core.proposing import propose
from memstrata.domain.memory import Draft

ID = "ana.ferreira@example.com"


def lived_in(m):
    """A user with something in every table."""
    ana = m.user(ID)
    said = {"role": "user", "content": "I always take quinine at night.", "id": "1"}
    [source] = ana.add([said], conversation="clinic", metadata={"drug": "quinine"})
    ana.edit(ana.remember("Takes quinine", key="drug").id, "Takes more quinine", tags=["quinine"])
    ana.checkpoint("Ordering quinine")
    hers = as_user(m._ctx, ID)
    with hers.store.write():
        propose(hers, Draft(content="Likes quinine", derived_from=(source,)), None)
        hers.audit("memory.archived", source, reason="No more quinine")
    return ana


def everything(m):
    stream = io.StringIO()
    m.export(stream, all_owners=True)
    return stream.getvalue()


@pytest.mark.parametrize("meaning", [False, pytest.param(True, marks=pytest.mark.embedder)])
def test_nothing_of_an_erased_user_stays_not_even_their_id(m, home, meaning):
    ana = lived_in(m)
    m.user("ben").add("I keep bees")
    exported = json.dumps(ana.export())
    assert all(text in exported for text in ("Likes quinine", "No more quinine", "Ordering"))

    ana.erase()
    m.records.purge()

    stored = everything(m).encode() + b"".join(
        file.read_bytes() for file in home.rglob("*") if file.is_file()
    )
    assert [word for word in (b"quinin", b"ferreira", b"clinic") if word in stored] == []
    assert b"I keep bees" in stored
    assert [check.detail for check in m.doctor() if check.status == "failed"] == []


def test_a_users_export_moves_them_to_another_stack(m, open_elsewhere):
    policy = m.shared.remember("Refunds take five days.")
    ana = lived_in(m)
    ana.remember("Waits for a refund", derived_from=[policy.id])

    other = open_elsewhere()
    other.import_file(io.BytesIO(json.dumps(ana.export()).encode()))

    assert other.users() == [ID]
    assert {one.id for one in other.user(ID).list()} == {one.id for one in ana.list(scope="global")}
    assert other.user(ID).search("quinine", where={"drug": "quinine"})
    assert other.list(scope="everywhere") == []


def test_the_erasure_of_a_users_memories_travels_by_merge(m, open_elsewhere):
    ana, other = lived_in(m), open_elsewhere()
    other.import_file(io.BytesIO(everything(m).encode()))
    ana.erase()
    other.import_file(io.BytesIO(everything(m).encode()), merge=True)
    assert other.user(ID).list() == []
    assert "quinine" not in json.dumps(json.loads(everything(other))["memories"])


def test_a_view_ignores_the_working_folder(m, open_stack, git, tmp_path):
    m.user("ana").remember("I keep goats")
    elsewhere = open_stack(workspace=git(tmp_path / "repository", "init"))
    elsewhere.remember("The goats are a metaphor")
    assert [one.content for one in elsewhere.user("ana").list()] == ["I keep goats"]
    assert len(m.projects.list()) == 1


@pytest.mark.embedder
def test_plain_questions_about_oneself_get_their_answer(m, clock):
    answers = {
        "Where do I live?": ("I live in Berlin.", "Lisbon"),
        "What's my name?": ("Call me Ana.", "Ana"),
        "What do I do for a living?": ("I'm a nurse.", "nurse"),
        "Do I have any pets?": ("We have a beagle.", "beagle"),
        "Where am I from?": ("I grew up in Porto.", "Porto"),
        "Suggest something for dinner.": ("I'm vegetarian.", "vegetarian"),
    }
    ana = m.user("ana")
    for said in [*(said for said, _ in answers.values()), "I moved to Lisbon."]:
        clock.advance(days=1)
        ana.add([("user", said), ("assistant", "Noted.")], conversation=str(clock.now))

    assert [
        ask for ask, (_, answer) in answers.items() if answer not in str(ana.context(ask))
    ] == []
    assert not ana.context("What is the boiling point of ethanol?")


@pytest.mark.embedder
@pytest.mark.parametrize("is_user", [True, False])
def test_a_question_that_is_stored_already_does_not_hide_its_answer(m, is_user):
    view = m.user("ana") if is_user else m
    view.add("I moved to Lisbon.", conversation="t1")
    view.add("Where do I live?", conversation="t2")
    assert "Lisbon" in str(view.context("Where do I live?"))


@pytest.mark.embedder
def test_a_users_earlier_questions_come_after_what_they_stated(m):
    ana = m.user("ana")
    ana.add("I quit the hospital and started teaching.", conversation="t1")
    for n, question in enumerate(["What is my job?", "What is my job title?", "Is my job safe?"]):
        ana.add(
            [question, ("assistant", "Ask the personnel office in room 12.")], conversation=f"q{n}"
        )
    block = str(ana.context("What is my current job?"))
    assert block.index("teaching") < block.index("What is my job?")


@pytest.mark.embedder
def test_what_is_learned_from_a_user_is_theirs_alone(m):
    m.shared.remember("Refunds take five days.")
    m.user("ana").add("Always answer me in Portuguese, from now on.")
    [rule] = m.user("ana").list(["preference", "decision", "fact"], scope="global")
    assert "Portuguese" in rule.content
    assert "memory_add" not in m.user("ana").load_text()
    assert "Portuguese" not in m.user("ben").load_text() + m.shared.load_text()


def test_records_take_every_option_and_change_in_bulk(m):
    first = m.records.add("Use tabs", "decision", "indent", tags=["style"], importance=0.9)
    second = m.records.add("Use LF")
    assert (first.tags, first.importance) == (("style",), 0.9)

    done, stale = m.records.change_each("archive", [first.id, (second.id, 7)])
    assert (done.memory.state, done.error) == ("archived", None)
    assert isinstance(stale.error, ConflictError)
    assert [one.id for one in m.records.list()] == [second.id]


@pytest.mark.sqlite_only
def test_a_users_calls_take_no_more_steps_among_many_users(open_stack):
    def steps_among(others):
        m = open_stack(f"with{others}")
        said = [{"id": n, "text": f"I parked on level {n}"} for n in range(1, 9)]
        with m._ctx.store.write():
            for person in [*range(others), "ana"]:
                append(as_user(m._ctx, str(person)), said, "t1")
        ana, steps = m.user("ana"), []
        ana.add("I sold the van", conversation="t1")
        with m._ctx.store.snapshot():
            m._ctx.store.db.connection.set_progress_handler(lambda: steps.append(1), 10)
        counts = []
        for call in (
            lambda: ana.context("Where did I park today?"),
            lambda: ana.search("level", conversation="t1"),
            lambda: ana.add([*said, "I sold the bus"], conversation="t1"),
            ana.list,
            ana.load_text,
        ):
            steps.clear()
            call()
            counts.append(len(steps))
        return counts

    for alone, among_many in zip(steps_among(0), steps_among(100), strict=True):
        assert 0 < among_many < 1.5 * alone


FRENCH = "Always answer me in French."


@pytest.mark.embedder
@pytest.mark.parametrize(("erased", "kept"), ["12", "21"])
def test_a_rule_outlasts_one_of_the_conversations_that_stated_it(
    m, clock, open_elsewhere, erased, kept
):
    ana, said = m.user("ana"), {erased: "Always answer me in French, merci.", kept: FRENCH}
    for name in sorted(said):
        clock.advance(days=1)
        ana.add(said[name], conversation=name)
    assert len(ana.list("preference")) == 1
    other = open_elsewhere()
    other.import_file(io.BytesIO(everything(m).encode()))

    ana.erase(conversation=erased)
    m.maintain()
    other.import_file(io.BytesIO(everything(m).encode()), merge=True)

    for view in (ana, other.user("ana")):
        assert [(one.content, one.conversation) for one in view.list("preference")] == [
            (FRENCH, kept)
        ]
        assert "merci" not in json.dumps(view.export())
    ana.erase(conversation=kept)
    assert "French" not in json.dumps(ana.export())


@pytest.mark.embedder
@pytest.mark.parametrize("erased", "12")
def test_a_suggested_rule_outlasts_one_of_its_conversations(open_stack, configure, erased):
    configure('[learning]\nkeep = "suggest"')
    ana = open_stack().user("ana")
    for name in "12":
        ana.add(FRENCH, conversation=name)
    ana.erase(conversation=erased)
    assert json.dumps(ana.export()["suggestions"]).count(FRENCH) == 1


@pytest.mark.embedder
def test_erasing_a_conversation_brings_back_no_rule_that_was_deleted(m):
    ana = m.user("ana")
    for name in "12":
        ana.add(FRENCH, conversation=name)
    ana.delete(ana.list("preference")[0].id)
    ana.erase(conversation="1")
    assert ana.list("preference") == []


def test_a_copy_that_cannot_tell_the_erased_words_keeps_their_id_out(m, open_elsewhere, caplog):
    said = {"role": "user", "content": "I live in Oslo", "id": "m1"}
    m.user("ana").add([said], conversation="t1")
    m.user("ana").erase()
    other = open_elsewhere()
    other.import_file(io.BytesIO(everything(m).encode()))
    assert other.user("ana").add([said], conversation="t1") == []
    assert "new id" in caplog.text


def test_a_list_of_conversations_is_paged_by_a_bookmark_only(m):
    with pytest.raises(UsageError, match="Bookmark"):
        m.conversations.list(after="abcdef")
