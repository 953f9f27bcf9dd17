import pytest

from memstrata import ConflictError, UsageError


def test_reinforcing_raises_confidence_and_renews_strength(m, clock):
    belief = m.belief_add("Local first is more reliable", confidence=0.8)
    clock.advance(days=100)
    again = m.belief_reinforce(belief.id)
    assert (again.confidence, again.strength) == (pytest.approx(0.81), 1)
    assert again.details["times_reinforced"] == 1


def test_superseding_retires_the_old_belief_and_is_audited(m, ctx):
    first = m.belief_add("Webhooks arrive once", tags=["pay"])
    second = m.belief_supersede(first.id, "Webhooks may arrive twice")
    third = m.belief_supersede(second.id, "Webhooks may arrive many times", 0.95)
    assert (m.belief_list(), third.tags) == ([third], ("pay",))
    assert [one.id for one in m.belief_history(second.id)] == [first.id, second.id, third.id]
    events = [(e.operation, e.memory_id) for e in ctx.store.audit.each(operation="belief")]
    assert events[:2] == [("belief.deactivated", first.id), ("belief.revised", second.id)]
    with pytest.raises(ConflictError, match="archived"):
        m.belief_supersede(first.id, "Again")
    with pytest.raises(UsageError, match="already says"):
        m.belief_supersede(third.id, third.content)


def test_a_model_only_suggests_superseding_the_users_belief(m, open_stack, ctx):
    belief = m.belief_add("Webhooks arrive once")
    assert open_stack(author="model").belief_supersede(belief.id, "They do not") == belief
    assert ctx.store.suggestions.find()[0].draft.content == "They do not"


def test_a_contradiction_is_reported_when_written_and_retires_nothing(m, caplog):
    first = m.belief_add("The cache is safe to clear")
    second = m.belief_add("The cache is not safe to clear")
    assert f"may contradict {first.short_id}" in caplog.text
    assert m.belief_contradictions() == [(first, second, "negation")]
    assert len(m.belief_list()) == 2


def test_two_things_about_one_person_do_not_conflict(m, caplog):
    m.belief_add("Mira leads billing")
    m.belief_add("Mira administers CI")
    assert (m.belief_contradictions(), caplog.text, len(m.belief_list())) == ([], "", 2)


def test_an_episode_supports_and_challenges_beliefs(m):
    supported = m.belief_add("Webhook handlers must be idempotent")
    challenged = m.belief_add("Stripe delivers webhooks in order")
    m.belief_add("Tabs are better than spaces")
    episode = m.episode(
        "Investigate the duplicate charge",
        "Stripe did not deliver the webhooks in order",
        ["Make webhook handlers idempotent"],
    )
    stances = {one.belief.id: one.stance for one in m.belief_revise(episode.id)}
    assert stances == {supported.id: "supports", challenged.id: "challenges"}
    assert m.show(challenged.id) == challenged


def test_superseding_with_a_belief_that_is_held_links_to_it_and_reinforces_it(m):
    old = m.remember("Webhooks arrive once", key="webhooks", kind="belief")
    held = m.belief_add("Webhooks may arrive twice", derived_from=[old.id])
    new = m.belief_supersede(old.id, "Webhooks may  arrive twice")
    assert (new.id, new.key, new.details["times_reinforced"]) == (held.id, "webhooks", 1)
    assert m.belief_list() == [new]
    for one in (old, held):
        assert [each.id for each in m.belief_history(one.id)] == [old.id, held.id]


def test_a_held_successor_takes_the_given_confidence_and_the_users_word(m, open_stack):
    held = open_stack(author="model").belief_add("Webhooks may arrive twice", scope="global")
    new = m.belief_supersede(m.belief_add("Webhooks arrive once").id, held.content, 0.95)
    assert (new.id, new.confidence, new.trusted) == (held.id, 0.95, True)


def test_a_model_does_not_change_the_users_belief_by_making_it_a_successor(m, open_stack):
    held, model = m.belief_add("Webhooks may arrive twice"), open_stack(author="model")
    new = model.belief_supersede(model.belief_add("Webhooks arrive once").id, held.content, 0.1)
    assert (new.version, m.belief_list()) == (held.version, [new])


def test_a_global_belief_does_not_give_way_to_one_projects(m):
    held = m.belief_add("Webhooks may arrive twice")
    old = m.belief_add("Webhooks arrive once", scope="global")
    assert m.belief_supersede(old.id, held.content).scope == "global"
