"""Rekall's documented long-term calls, in snake_case."""

import math

import pytest

TASTE = "The bakery prefers rye for its sourdough and spelt for its pastry."


@pytest.fixture
def hourly(configure, open_stack):
    """A stack on Rekall's own time scale."""
    configure('[long_term]\ndecay_unit = "hour"\n')
    return open_stack()


def bake(m, *days):
    lesson = "Feed the starter the night before"
    return [m.episode(f"Bake {day}'s loaves", "The dough was slow", [lesson]) for day in days]


@pytest.mark.embedder
@pytest.mark.parametrize("source", ["consolidation", "manual"])
def test_a_created_memory_is_found_by_a_question(m, clock, source):
    tags = ["shop:bakery", "preferences", "flour"]
    memory = m.long_term.create(content=TASTE, importance=0.85, source=source, tags=tags)
    assert (memory.strength, memory.source, list(memory.tags)) == (0.85, source, tags)
    results = m.long_term.search(
        query="Which flours does the bakery like?", limit=5, min_strength=0.3
    )
    assert [(one.content, one.last_accessed) for one in results] == [(TASTE, clock.now)]
    assert results[0].strength > memory.strength


def test_min_strength_leaves_out_weak_memories(m):
    m.long_term.create(content=TASTE, importance=0.1)
    assert m.long_term.search(query="rye", limit=5, min_strength=0.3) == []
    assert len(m.long_term.search(query="rye")) == 1


@pytest.mark.parametrize(("hours", "reads"), [(0, 1), (5, 1), (24, 3), (500, 10)])
def test_strength_follows_the_formula_and_each_get_counts(hourly, clock, hours, reads):
    created = hourly.long_term.create(content=TASTE, importance=0.7)
    clock.advance(hours=hours)
    for _ in range(reads):
        memory = hourly.long_term.get(created.id)
    assert (memory.access_count, memory.last_accessed) == (reads, clock.now)
    assert memory.strength == pytest.approx(0.7 * math.exp(-0.1 * hours) + math.log(1 + reads) / 10)


def test_by_default_time_is_counted_in_weeks(m, clock):
    memory = m.long_term.create(content=TASTE, importance=1)
    clock.advance(weeks=1)
    assert m.show(memory.id).strength == pytest.approx(math.exp(-0.1))


def test_a_boost_adds_to_the_current_strength_up_to_one(m):
    memory = m.long_term.create(content=TASTE, importance=0.7)
    boosted = m.long_term.boost(memory.id, amount=0.2, reason="The baker said so again")
    assert boosted.strength == pytest.approx(0.9)
    assert m.long_term.boost(memory.id, amount=0.2).strength == 1


def test_under_the_threshold_a_memory_is_archived_and_can_be_restored(hourly, clock):
    memory = hourly.long_term.create(content=TASTE, importance=1)
    clock.advance(hours=29)
    assert hourly.maintain().archived == 0
    clock.advance(hours=1)
    assert hourly.long_term.search(query="rye") == []
    assert hourly.maintain().archived == 1
    assert hourly.long_term.get(memory.id).state == "archived"
    hourly.long_term.restore(memory.id)
    assert [one.id for one in hourly.long_term.search(query="rye")] == [memory.id]


def test_consolidation_previews_creates_and_then_strengthens(m, clock):
    bake(m, "Monday", "Tuesday", "Wednesday")
    assert m.long_term.consolidate(since="2030-01-01T00:00:00Z", dry_run=True).created == 0
    assert m.long_term.consolidate(since="2025-01-01T00:00:00Z", dry_run=True).created == 1
    assert m.list("long_term") == []
    result = m.long_term.consolidate(since="2025-01-01T00:00:00Z", dry_run=False)
    assert (result.created, result.strengthened) == (1, 0)

    clock.advance(weeks=4)
    [faded] = m.list("long_term")
    bake(m, "Thursday", "Friday", "Saturday")
    result = m.long_term.consolidate()
    assert (result.created, result.strengthened) == (0, 1)
    assert m.show(faded.id).strength > faded.strength


def test_protection_holds_a_memory_of_low_importance_at_full_strength(m):
    memory = m.long_term.create(content=TASTE, importance=0.3)
    assert m.forget_protect(memory.id).strength == 1
