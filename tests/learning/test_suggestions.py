import sys
from datetime import UTC, datetime

import pexpect
import pytest

from memstrata import ConflictError, NotFoundError, UsageError
from memstrata.core.proposing import propose
from memstrata.domain.memory import Draft
from memstrata.learning.suggestions import expire_overdue


@pytest.fixture
def suggest(m, ctx):
    def make(text="Use uv", **fields):
        source = m.raw(f"Said: {text}")
        draft = Draft(content=text, author="model", derived_from=(source.id,), **fields)
        with ctx.store.write():
            return propose(ctx, draft, source.project)

    return make


@pytest.fixture
def agent(open_stack):
    return open_stack(author="model")


@pytest.fixture
def edit(m, agent):
    """A model's suggestion to change the user's memory."""
    m.remember("port 8080", key="port")
    agent.remember("port 9090", key="port", importance=0.9)
    return m.suggestions.list()[0]


@pytest.fixture
def now(clock):
    """Puts the test's clock where the command line's is."""
    clock.now = datetime.now(UTC)


def resolutions(ctx):
    return [
        one.details["resolution"] for one in ctx.store.audit.each(operation="suggestion.resolved")
    ]


def test_what_the_user_accepts_is_confirmed_and_keeps_its_sources(m, ctx, suggest):
    suggestion = suggest()
    memory = m.suggestions.accept(suggestion.short_id)
    assert (memory.content, memory.author, memory.verification) == ("Use uv", "model", "confirmed")
    assert memory.derived_from == suggestion.draft.derived_from
    assert m.suggestions.show(suggestion.id).memory_id == memory.id
    assert (m.suggestions.list(), resolutions(ctx)) == ([], ["accepted"])
    with pytest.raises(ConflictError, match="already accepted"):
        m.suggestions.accept(suggestion.id)


def test_it_can_be_edited_on_the_way_in(m, suggest):
    memory = m.suggestions.accept(
        suggest().id, "Use uv, not pip", kind="Preference", tags=["tools"], scope="global"
    )
    assert (memory.content, memory.kind, memory.tags) == (
        "Use uv, not pip",
        "preference",
        ("tools",),
    )
    assert (memory.author, memory.scope) == ("user", "global")


def test_another_kind_keeps_the_details_as_text(m, suggest):
    episode = suggest("Migrate", kind="episode", details={"outcome": "It locked the table"})
    assert "It locked the table" in m.suggestions.accept(episode.id, kind="lesson").content


@pytest.mark.parametrize(
    "edits", [{"content": " "}, {"content": "TODO"}, {"kind": "raw"}, {"confidence": 2}]
)
def test_a_bad_edit_leaves_it_pending(m, suggest, edits):
    suggestion = suggest()
    with pytest.raises(UsageError):
        m.suggestions.accept(suggestion.id, **edits)
    assert m.suggestions.list() == [suggestion]


def test_it_lands_in_its_own_project_wherever_it_is_accepted(open_stack, tmp_path, suggest):
    suggestion = suggest()
    (tmp_path / "other").mkdir()
    elsewhere = open_stack(workspace=tmp_path / "other")
    assert elsewhere.suggestions.list() == []
    assert elsewhere.suggestions.accept(suggestion.id).project == suggestion.project


def test_text_that_was_written_meanwhile_is_not_stored_twice(m, suggest):
    suggestion = suggest()
    written = m.remember("Use uv")
    assert m.suggestions.accept(suggestion.id).id == written.id


def test_an_accepted_edit_is_the_next_revision(m, edit):
    memory = m.suggestions.accept(edit.id)
    assert [one.content for one in m.history(edit.target_id)] == ["port 8080", "port 9090"]
    assert (memory.trusted, memory.importance) == (True, 0.9)


def test_an_accepted_archive_archives(m, agent):
    memory = m.remember("Deploy on Fridays")
    agent.forget_execute(memory.id)
    assert m.suggestions.accept(m.suggestions.list()[0].id).state == "archived"


def test_an_edit_of_an_older_revision_is_a_conflict(m, edit):
    m.remember("port 7070", key="port")
    with pytest.raises(ConflictError, match="revision 2, not 1"):
        m.suggestions.accept(edit.id)
    assert m.show(edit.target_id).content == "port 7070"


def test_a_model_cannot_resolve_a_change_to_the_users_memory(m, agent, edit, suggest):
    for attempt in (
        lambda: agent.suggestions.accept(edit.id),
        lambda: agent.suggestions.dismiss(edit.id),
        lambda: agent.suggestions.expire(days=0),
        lambda: agent.suggestions.accept(suggest("port 1").id, key="port"),
    ):
        with pytest.raises(UsageError, match="a model cannot"):
            attempt()
    assert m.show(edit.target_id).revision == 1


def test_what_a_model_accepts_stays_unconfirmed(agent, suggest):
    assert not agent.suggestions.accept(suggest().id, "Use uv everywhere").trusted
    assert agent.suggestions.dismiss(suggest("Use pip").id).status == "dismissed"


def test_suggestions_are_their_owners_alone(open_stack, suggest):
    suggestion, colleague = suggest(), open_stack(owner="colleague")
    assert colleague.suggestions.list() == colleague.suggestions.expire(days=0) == []
    with pytest.raises(NotFoundError):
        colleague.suggestions.accept(suggestion.id)


def test_a_dismissed_suggestion_does_not_return(m, ctx, agent, clock, edit, suggest):
    m.suggestions.dismiss(edit.id)
    m.suggestions.dismiss(suggest("Use uv").id)
    clock.advance(days=400)
    suggest("use UV.")
    agent.remember("port 9090", key="port", importance=0.9)
    assert (m.suggestions.list(), resolutions(ctx)) == ([], ["dismissed"] * 2)


def test_episodes_with_one_objective_are_not_one_suggestion(m, suggest):
    for outcome in ("It failed", "It worked"):
        suggest("Deploy", kind="episode", details={"outcome": outcome})
    assert len(m.suggestions.list()) == 2


def test_a_week_expires_it_whether_or_not_anything_has_run(m, ctx, clock, suggest):
    suggestion = suggest()
    clock.advance(days=6, hours=23)
    assert (m.suggestions.expire(), m.suggestions.list()) == ([], [suggestion])
    clock.advance(hours=1)
    assert (m.suggestions.list(), len(m.suggestions.list("expired"))) == ([], 1)
    with pytest.raises(ConflictError, match="expired"):
        m.suggestions.accept(suggestion.id)
    assert [one.id for one in expire_overdue(ctx)] == [suggestion.id]
    assert (m.suggestions.expire(), resolutions(ctx)) == ([], ["expired"])


@pytest.mark.usefixtures("now")
def test_the_commands_review_several_at_once_or_none(cli, suggest):
    first, second, third = (suggest(f"Use tool {n}").short_id for n in range(3))
    assert first in cli("suggestions", "list").stdout
    cli("suggestions", "accept", first, "zzzz", code=1)
    assert len(cli.json("suggestions", "accept", first, second)) == 2
    assert cli.json("suggestions", "dismiss", third)["status"] == "dismissed"
    statuses = [one["status"] for one in cli.json("suggestions", "list", "--status", "all")]
    assert statuses == ["accepted", "accepted", "dismissed"]
    suggest("Use another")
    assert len(cli.json("suggestions", "expire", "--days", 0)) == 1


def test_show_gives_everything_that_an_edit_would_change(now, cli, edit):
    shown = cli("suggestions", "show", edit.short_id).stdout
    for part in ("port 8080", "port 9090", "importance from 0.5 to 0.9"):
        assert part in shown


@pytest.mark.usefixtures("now")
def test_the_words_can_be_changed_in_an_editor(m, cli, command, suggest, tmp_path, monkeypatch):
    args = ["suggestions", "accept", suggest().id, "--edit"]
    assert "--content" in cli(*args, code=2).stderr
    editor = tmp_path / "editor.py"
    editor.write_text("import sys; open(sys.argv[1], 'a').write('for every script')")
    monkeypatch.setenv("VISUAL", f"{sys.executable} {editor}")
    child = pexpect.spawn(command[0], [*command[1:], *args], timeout=120)
    child.expect(pexpect.EOF)
    child.close()
    assert m.list("fact")[0].content.split() == ["Use", "uv", "for", "every", "script"]


def test_a_new_memory_whose_key_was_taken_since_shows_what_it_would_replace(m, suggest):
    suggestion = suggest("port 90", key="port", tags=("net",))
    assert m.suggestions.effect(suggestion.id).target is None
    held = m.remember("port 80", key="port")
    assert m.suggestions.effect(suggestion.id) == (held, [("tags", [], ["net"])], False)
    with pytest.raises(ConflictError):
        m.suggestions.accept(suggestion.id, revision=0)
    assert m.show(held.id).content == "port 80"


def test_reopening_puts_the_memory_back_and_the_suggestion_can_be_accepted_again(m, agent):
    mine = m.remember("port 80", key="port")
    agent.remember("port 90", key="port", tags=["net"])
    [suggestion] = m.suggestions.list()
    m.suggestions.accept(suggestion.id)
    m.suggestions.reopen(suggestion.id)
    back = m.show(mine.id)
    assert (back.content, back.tags, back.author) == ("port 80", (), "user")
    m.suggestions.dismiss(suggestion.id)
    m.suggestions.reopen(suggestion.id)
    assert m.suggestions.accept(suggestion.id).content == "port 90"
    m.remember("port 70", key="port")
    with pytest.raises(ConflictError, match="changed since"):
        m.suggestions.reopen(suggestion.id)
    assert m.show(mine.id).content == "port 70"


def test_reopening_archives_only_a_memory_that_accepting_wrote(m, agent, suggest):
    new, known = suggest("Use uv"), suggest("Use ruff")
    mine = m.remember("Use ruff")
    written = m.suggestions.accept(new.id)
    agent.suggestions.accept(known.id)
    m.suggestions.reopen(new.id)
    with pytest.raises(ConflictError):
        m.suggestions.reopen(known.id)
    assert [m.show(one.id).state for one in (written, mine)] == ["archived", "active"]
