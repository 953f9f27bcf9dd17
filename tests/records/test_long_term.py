import pytest

from memstrata import ConflictError, UsageError


@pytest.fixture
def hourly(configure, open_stack):
    configure('[long_term]\ndecay_unit = "hour"\n')
    return open_stack()


# importance * e^(-0.1 * hours) + 0.1 * ln(1 + reads), worked out with bc.
@pytest.mark.parametrize(
    ("importance", "hours", "reads", "strength"),
    [
        (0.85, 0, 0, 0.85),
        (0.85, 1, 0, 0.769112),
        (0.85, 10, 1, 0.382012),
        (0.5, 24, 5, 0.224535),
        (1.0, 30, 0, 0.049787),
        (1.0, 0, 3, 1.0),
    ],
)
def test_the_published_curve(hourly, clock, importance, hours, reads, strength):
    memory = hourly.long_term.create("x", importance)
    for _ in range(reads):
        hourly.long_term.get(memory.id)
    clock.advance(hours=hours)
    assert hourly.show(memory.id).strength == pytest.approx(strength, abs=1e-6)


def test_search_filters_by_strength_and_strengthens_what_it_returns(m, clock):
    strong = m.long_term.create(
        content="Sarah prefers Python", importance=0.85, source="consolidation", tags=["user:sarah"]
    )
    m.long_term.create("Sarah once tried Perl", 0.1)
    m.remember("Sarah is in Berlin")
    [hit] = m.long_term.search(query="What does Sarah prefer?", limit=5, min_strength=0.3)
    assert (hit.id, hit.access_count, hit.last_accessed) == (strong.id, 1, clock.now)
    assert hit.strength == pytest.approx(0.85 + 0.0693, abs=1e-4)
    assert len(m.long_term.search("sarah")) == 2


def test_a_boost_adds_to_the_strength_and_decays_at_the_same_rate(hourly, clock):
    memory = hourly.long_term.create("x", 0.5)
    clock.advance(hours=10)
    boosted = hourly.long_term.boost(memory.id, amount=0.2, reason="Still true")
    assert (boosted.strength, boosted.importance) == (pytest.approx(0.383940, abs=1e-6), 0.5)
    clock.advance(hours=10)
    assert hourly.show(memory.id).strength == pytest.approx(0.141244, abs=1e-6)
    assert hourly.long_term.boost(memory.id, 1).strength == 1


def test_under_the_threshold_it_is_archived_unless_it_was_read(hourly, clock):
    unread, read = (hourly.long_term.create(text, 1.0) for text in ("unread", "read"))
    hourly.long_term.get(read.id)
    clock.advance(hours=29)
    assert hourly.forget_run() == []
    clock.advance(hours=1)
    assert [memory.id for memory in hourly.forget_run()] == [unread.id]
    assert hourly.long_term.restore(unread.id).strength == 1
    with pytest.raises(ConflictError):
        hourly.long_term.restore(unread.id)


def test_the_rate_is_set_for_a_stack_or_a_project(configure, open_stack, clock):
    configure(
        "[stacks.slow.long_term]\ndecay_rate = 0\n[projects.work.long_term]\ndecay_rate = 0.2"
    )
    default, slow = open_stack(), open_stack("slow")
    cases = [(default, "global"), (default, "project"), (slow, "global")]
    made = [(m, m.long_term.create("x", 1.0, scope=scope)) for m, scope in cases]
    clock.advance(weeks=10)
    strengths = [m.show(memory.id).strength for m, memory in made]
    assert strengths == pytest.approx([0.367879, 0.135335, 1], abs=1e-6)


def test_other_kinds_and_bad_numbers_are_refused(m):
    with pytest.raises(UsageError, match="not long_term"):
        m.long_term.get(m.note("x").id)
    with pytest.raises(UsageError, match="amount"):
        m.long_term.boost(m.long_term.create("x").id, float("nan"))
