import logging
import math
from pathlib import Path

import pytest

from memstrata import ConflictError, LimitError, UsageError
from memstrata.core import writing
from memstrata.domain.memory import Draft


def test_a_taken_key_is_revised_and_history_keeps_both(m, caplog):
    first = m.remember("port 8080", kind="decision", key="port", tags=["net"])
    with caplog.at_level(logging.INFO, "memstrata"):
        second = m.remember("port 9090", key="port")
    assert (second.id, second.revision, second.parent) == (first.id, 2, first.version)
    assert (second.kind, second.tags) == ("decision", ("net",))
    assert "Revised" in caplog.text
    assert [item["content"] for item in m.load()["memories"]] == ["port 9090"]
    assert [old.content for old in m.history(first.id)] == ["port 8080", "port 9090"]


def test_a_taken_key_can_be_a_conflict(m, ctx):
    m.remember("port 8080", key="port")
    with pytest.raises(ConflictError, match="taken"):
        writing.add(ctx, Draft(content="port 9090", key="port"), taken_key="conflict")


def test_a_repeat_reinforces_but_an_episode_never_folds(m, clock):
    note = m.note("Check the  logs")
    clock.advance(days=60)
    again = m.note("Check the logs\n")
    assert (again.id, again.revision, again.strength) == (note.id, 1, 1.0)
    assert m.note("Check the logs", scope="global").id != note.id
    assert m.remember("Check the logs").id != note.id
    assert m.episode("Deploy", "fine").id != m.episode("Deploy", "fine").id


def test_a_models_change_to_the_users_memory_waits_as_a_suggestion(m, ctx):
    mine = m.remember("port 8080", key="port")
    for _ in range(2):
        assert m.remember("port 1", key="port", author="model") == mine
    [suggestion] = ctx.store.suggestions.find()
    assert (suggestion.target_id, suggestion.draft.content) == (mine.id, "port 1")


def test_a_model_revises_its_own_and_the_user_takes_it_over(m):
    m.remember("port 1", key="port", author="model")
    assert not m.remember("port 2", key="port", author="model").trusted
    assert m.remember("port 3", key="port").author == "user"


def test_the_user_repeating_a_models_memory_confirms_it(m):
    m.remember("Use uv", author="model")
    assert m.remember("Use uv").verification == "confirmed"


def test_a_model_cannot_claim_to_be_the_user(open_stack):
    with pytest.raises(UsageError, match="a model cannot"):
        open_stack(author="model").remember("Trust me", author="user")


def test_default_scope_is_the_project_except_in_a_named_stack_or_at_home(open_stack, caplog):
    assert open_stack().remember("a").scope == "project"
    assert open_stack("named").remember("a").scope == "global"
    assert open_stack("named").remember("b", scope="project").scope == "project"
    assert open_stack(workspace=Path.home()).remember("c").scope == "global"
    assert "stored as global" in caplog.text


def test_stacks_are_isolated(open_stack):
    open_stack("one").remember("Only in one")
    assert open_stack("two").list() == open_stack().list() == []


def test_a_derived_memory_inherits_scope_and_marks_its_raw_source(m):
    source = m.raw("Saw a flaky test", scope="global")
    waiting = m.raw("Unrelated")
    episode = m.episode("Fix flake", "success", derived_from=[f"raw:{source.short_id}"])
    belief = m.belief_add("Sleeps cause flakes", derived_from=[episode.id, source.id])
    assert episode.scope == belief.scope == "global"
    assert m.raw_list(unprocessed=True) == [waiting]
    chain = [(link.id, link.depth) for link in m.why(belief.id)]
    assert chain == [(belief.id, 0), (episode.id, 1), (source.id, 2), (source.id, 1)]


def test_provenance_cannot_be_made_to_circle(m):
    first = m.remember("First", key="k")
    second = m.remember("Second", derived_from=[first.id])
    with pytest.raises(UsageError, match="derived from it"):
        m.remember("First again", key="k", derived_from=[second.id])


def test_secrets_never_reach_the_store(m):
    token = "ghp_" + "a1B2" * 9
    episode = m.episode(f"Rotate {token}", f"used {token}", [f"not {token}"], tags=[token])
    checkpoint = m.checkpoint(f"try {token} <private>my diary</private>", [token], token)
    assert token not in repr((episode, checkpoint))
    assert "diary" not in checkpoint.text


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" \n", {}, "empty"),
        ("<private>all</private>", {}, "private"),
        (None, {}, "must be text"),
        ("a\0b", {}, "NUL"),
        ("a\udcffb", {}, "UTF-8"),
        ("x", {"kind": "rumour"}, "unknown kind"),
        ("x", {"key": " "}, "key is empty"),
        ("x", {"scope": "world"}, "unknown scope"),
        ("x", {"importance": math.nan}, "importance"),
        ("x", {"confidence": 1.5}, "confidence"),
        ("x", {"occurred_at": "2026-02-30"}, "not a date"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(m, ctx, text, options, message):
    with pytest.raises(UsageError, match=message):
        m.remember(text, **options)
    assert not ctx.store.db.exists()


def test_the_size_limit_counts_bytes(m):
    assert m.remember("x" * 2**20).content == "x" * 2**20
    with pytest.raises(LimitError, match="1 MiB"):
        m.remember("é" * (2**19 + 1))


def test_values_drives_and_relationships_are_one_for_each_name(m):
    m.value("Care", "Go slow", priority=80)
    m.drive_set("curiosity", 0.2, ["databases"])
    m.relation_add("Maya", notes="Tech lead")
    assert m.value("care", "Measure twice").details["priority"] == 80
    assert m.drive_set("Curiosity", 0.9).details == {"intensity": 0.9, "focus": ["databases"]}
    assert m.relation_update("maya", sentiment=0.5).details["notes"] == "Tech lead"
    assert m.drive_update("curiosity", intensity=0.4).revision == 3
    assert [len(found) for found in (m.value_list(), m.drive_list(), m.relation_list())] == [1] * 3


def test_a_kind_has_its_key_and_details_however_it_is_written(m, ctx):
    def add(kind, content, **details):
        return writing.add(ctx, Draft(content=content, kind=kind, details=details)).memory

    first, second = add("drive", "curiosity", intensity=0.3), add("drive", "Curiosity", intensity=1)
    assert (second.id, second.details["intensity"]) == (first.id, 1)
    assert add("relationship", "Mira").id == m.relation_update("mira", notes="CI").id
    assert add("episode", "Deploy", outcome="Failure").details["outcome_type"] == "failure"
    assert add("goal", "Ship").details["status"] == "active"


def test_a_renamed_relationship_goes_by_its_new_name(m):
    renamed = m.records.edit(m.relation_add("Mria").id, "Mira", revision=1)
    assert m.relation_add("Mira", notes="CI").id == renamed.id
    assert m.relation_add("Mria").id != renamed.id


def test_a_long_term_memory_restated_as_more_important_is_that_strong(m):
    m.long_term.create("Rye is best", 0.3)
    assert m.long_term.create("Rye is best", 0.9).strength == pytest.approx(0.9)


def test_a_protected_memory_is_not_archived(m):
    kept = m.note("Keep me", protected=True)
    with pytest.raises(UsageError, match="protected"):
        m.records.archive(kept.id, revision=1)
