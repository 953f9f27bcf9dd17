import math

import pytest

from memstrata import ConflictError, UsageError
from memstrata.core.superseded import supersede


def found(m, query):
    return [hit.memory.id for hit in m.search(query, track_access=False)]


def loaded(m):
    return [item["id"] for item in m.load(track_access=False)["memories"]]


def test_each_tier_has_its_effect_on_load_and_search(m, clock):
    note = m.note("Kafka rebalances on restart")
    seen = []
    for days in (0, 40, 40, 80):
        clock.advance(days=days)
        seen.append((m.forget_strength(note.id).tier, bool(loaded(m)), bool(found(m, "kafka"))))
    assert seen == [
        ("strong", True, True),
        ("fading", True, True),
        ("weak", False, True),
        ("dormant", False, False),
    ]
    assert m.search("kafka", min_strength=0)


def test_half_lives_by_kind_trust_and_arousal(m, clock):
    half_lives = {
        m.episode("calm", "x").id: 60,
        m.episode("intense", "x", arousal=1).id: 120,
        m.belief_add("belief").id: 180,
        m.remember("model's fact", author="model").id: 180,
        m.value("v", "model's value", author="model").id: 365,
    }
    clock.advance(days=100)
    for memory_id, days in half_lives.items():
        assert m.show(memory_id).strength == pytest.approx(0.5 ** (100 / days))


def test_the_predicted_day_of_the_next_tier_comes_true(m, clock):
    note = m.note("x")
    clock.advance(days=30)
    outlook = m.forget_strength(note.id)
    assert (outlook.tier, outlook.next_tier) == ("fading", "weak")
    clock.now = outlook.next_tier_at
    clock.advance(seconds=1)
    assert m.forget_strength(note.id).tier == "weak"
    assert m.forget_strength(m.remember("mine").id).next_tier_at is None


def test_access_boosts_once_a_day_and_less_each_time(m, clock):
    note = m.note("x")
    shares = []
    for _ in range(3):
        clock.advance(days=30)
        before = m.show(note.id).strength
        after = m.record_access(note.id).strength
        assert m.record_access(note.id).strength == after
        shares.append((after - before) / (1 - before))
    assert shares[0] > shares[1] > shares[2] > 0


def test_verify_and_weaken_move_strength_without_a_revision(m):
    note = m.note("x")
    assert m.weaken_memory(note.id, 0.6).strength == pytest.approx(0.4)
    verified = m.verify_memory(note.id, evidence="Tested")
    assert (verified.strength, verified.revision) == (pytest.approx(0.7), 1)
    assert m.weaken_memory(note.id, 1).strength == 0
    assert m.recover(note.id).strength == 0.2


def test_only_the_users_verification_confirms(m, open_stack):
    guess = m.remember("x", author="model")
    assert not open_stack(author="model").verify_memory(guess.id).trusted
    assert m.verify_memory(guess.id).trusted


def test_a_recovered_memory_is_weak_for_a_week_and_then_fades(m, clock):
    note = m.note("Kafka rebalances")
    assert m.forget_memory(note.id, "No longer relevant").strength == 0
    assert (found(m, "kafka"), m.forget_list()[0].id) == ([], note.id)
    assert m.forget_recover(note.id).strength == 0.2
    clock.advance(days=7)
    assert (found(m, "kafka"), loaded(m), m.forget_candidates()) == ([note.id], [], [])
    clock.advance(days=1)
    assert m.forget_candidates()[0].id == note.id


def test_recovery_does_not_weaken_a_live_memory_or_take_a_key_in_use(m):
    old = m.remember("port 1", key="port")
    with pytest.raises(ConflictError, match="not forgotten"):
        m.recover(old.id)
    m.forget_memory(old.id)
    m.remember("port 2", key="port")
    with pytest.raises(ConflictError, match="taken"):
        m.recover(old.id)


def test_protection_holds_until_it_is_lifted(m, clock):
    note = m.note("x")
    clock.advance(days=200)
    m.forget_protect(note.id)
    clock.advance(days=2000)
    assert (m.show(note.id).strength, m.forget_run()) == (1, [])
    with pytest.raises(UsageError, match="protected"):
        m.forget_memory(note.id)
    m.forget_protect(note.id, False)
    clock.advance(days=60)
    assert m.show(note.id).strength == pytest.approx(0.5)


def test_a_model_cannot_make_the_users_memory_go(m, open_stack, ctx, clock):
    note, model = m.note("Mine"), open_stack(author="model")
    clock.advance(days=200)
    assert model.forget_run() == []
    assert model.forget_memory(note.id, "stale").state == "active"
    assert [(s.action, s.reason) for s in ctx.store.suggestions.find()] == [("archive", "stale")]
    with pytest.raises(UsageError, match="a model cannot"):
        model.weaken_memory(note.id)


def test_a_completed_goal_leaves_load_and_fades_from_that_day(m, clock):
    goal = m.goal("Ship the importer")
    clock.advance(days=400)
    assert m.goal_complete(goal.id).strength == 1
    assert (loaded(m), m.goal_list(), found(m, "importer")) == ([], [], [goal.id])
    clock.advance(days=180)
    assert m.goal_list(all=True)[0].strength == pytest.approx(0.5)


def test_a_simulated_year(m, clock):
    staying = [
        m.note("Kafka rebalances on restart"),
        m.episode("Lost the cluster", "failure", protected=True),
        m.remember("Use uv", kind="preference"),
        m.value("Care", "Go slow"),
        m.goal("Zero flakes"),
    ]
    going = [
        m.note("Lunch was late"),
        m.episode("Renamed a file", "success"),
        m.long_term.create("Redis evicts keys", 0.9),
    ]
    weakening = [m.belief_add("Mocks mislead"), m.remember("Maybe Go", author="model")]
    archived = []
    for _ in range(52):
        clock.advance(weeks=1)
        assert m.search("kafka")
        preview = m.forget_run(dry_run=True)
        assert preview == m.forget_candidates() == m.forget_run()
        archived += preview
    assert {one.id for one in archived} == {one.id for one in going}
    assert set(loaded(m)) == {one.short_id for one in staying}
    assert [m.forget_strength(one.id).tier for one in weakening] == ["weak", "weak"]
    for memory in going:
        m.forget_recover(memory.id)
        assert memory.id in found(m, memory.content)


@pytest.mark.parametrize(
    ("restore", "strength"),
    [
        (lambda m, memory_id: m.records.restore(memory_id, revision=2), 0.9 * math.exp(-0.1)),
        (lambda m, memory_id: m.recover(memory_id), 0.2),
        (lambda m, memory_id: m.long_term.restore(memory_id), 0.9),
    ],
)
def test_the_ways_to_restore_differ_only_in_strength(m, ctx, clock, restore, strength):
    old = m.long_term.create("Sarah prefers Python", importance=0.9)
    new = m.long_term.create("Sarah prefers Rust")
    with ctx.store.write():
        supersede(ctx, old, new)
    clock.advance(weeks=1)
    back = restore(m, old.id)
    assert (back.state, back.superseded_by) == ("active", None)
    assert back.strength == pytest.approx(strength)
