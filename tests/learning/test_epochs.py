import pytest

from memstrata.domain.errors import ConflictError, InferenceRequiredError, NotFoundError


def test_an_epoch_opens_with_a_memory_and_is_closed_after_thirty_days(m, clock):
    assert m.epoch_list() == []
    first = m.note("Began the rewrite.")
    clock.advance(days=29)
    assert m.maintain().epochs_closed == 0
    clock.advance(days=1)
    assert m.maintain().epochs_closed == 1
    clock.advance(days=90)
    assert m.maintain().epochs_closed == 0
    second = m.note("Back from a break.")
    closed, current = m.epoch_list()
    assert (closed.started_at, current.started_at) == (first.occurred_at, second.occurred_at)
    assert (current.number, current.ended_at) == (2, None)
    assert [one.id for one in m.epoch_memories(1) + m.epoch_memories()] == [first.id, second.id]


def test_summaries_and_the_narrative_can_be_written_with_no_model(m):
    m.note("Began the rewrite.")
    with pytest.raises(NotFoundError, match="epoch close"):
        m.summary_write("Too early.")
    m.epoch_close()
    with pytest.raises(ConflictError, match="no epoch is open"):
        m.epoch_close()
    with pytest.raises(InferenceRequiredError):
        m.summary_write()
    m.summary_write("A first draft.")
    assert m.summary_write("The rewrite began.").revision == 2
    m.narrative_write("We are rewriting the shop.")
    m.narrative_write("I build shops.", scope="global")
    loaded = m.load_text()
    assert all(text in loaded for text in ("rewrite began", "rewriting the shop", "I build shops"))


def test_the_model_summarises_each_epoch_once_and_keeps_the_narrative_up(
    m, ctx, clock, model_server
):
    model_server.bind(ctx)
    for month in ("March", "April"):
        note = m.note(f"Work in {month}.")
        m.raw("A private capture.")
        clock.advance(days=30)
        model_server.script({"text": f"{month} was busy."}, {"text": f"Up to {month}."})
        report = m.maintain()
        assert (report.summaries, report.narratives) == (1, 1)
        assert m.summary_show().derived_from == (note.id,)
        clock.advance(days=1)
    narrative = m.narrative_show()
    assert (narrative.content, narrative.author, narrative.revision) == ("Up to April.", "model", 2)
    assert set(narrative.derived_from) == {one.id for one in m.summary_list()}
    m.maintain()
    assert len(model_server.requests) == 4


def test_the_model_only_suggests_changes_to_the_users_narrative(m, ctx, model_server):
    m.note("Began the rewrite.")
    m.epoch_close("The rewrite began.")
    m.narrative_write("My own words.")
    model_server.bind(ctx)
    model_server.script({"text": "The model's words."})
    assert [m.maintain().suggested, m.maintain().suggested] == [1, 0]
    assert m.narrative_show().content == "My own words."
    assert m.suggestions.list()[0].draft.content == "The model's words."


def test_the_commands_write_and_read(cli):
    assert cli.json("epoch", "list") == []
    cli("narrative", "show", code=1)
    cli("note", "Began the rewrite.")
    assert "Began the rewrite." in cli("epoch", "show").stdout
    cli("epoch", "close", "--summary", " ", code=2)
    assert cli.json("epoch", "close", "--summary", "It began.")["number"] == 1
    cli("summary", "write", "-", input="It began well.")
    assert cli("summary", "show", 1).stdout == "It began well.\n"
    assert len(cli.json("summary", "list")) == 1
    cli("summary", "show", 2, code=1)
    cli("narrative", "write", "So", "far", "so", "good.")
    assert cli.json("narrative", "show")["content"] == "So far so good."
    assert "closed  summary" in cli("epoch", "list").stdout
    assert cli.json("epoch", "list", "--global") == []
