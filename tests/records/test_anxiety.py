def scores(m):
    return {one.name: one.score for one in m.anxiety().dimensions if one.score}


def test_thousands_of_captured_messages_are_calm(m, clock):
    m.ingest({"conversation": f"c{n // 50}", "text": f"Message {n}"} for n in range(3000))
    m.remember("Use uv")
    clock.advance(days=30)
    assert (m.anxiety(), m.anxiety().level) == (0, "calm")


def test_a_neglected_stack_is_critical_and_the_remedies_calm_it(m, clock):
    raw = [m.raw(f"Idea {n}") for n in range(10)]
    episodes = [m.episode(f"Task {n}", "detail " * 80) for n in range(330)]
    beliefs = [
        m.belief_add(f"The {thing} is {state}", confidence=0.3)
        for thing in ("cache", "queue", "proxy")
        for state in ("safe", "not safe")
    ]
    clock.advance(days=200)
    assert m.anxiety() > 85
    assert len(scores(m)) == 7
    remedies = {
        "unsaved_work": lambda: m.checkpoint("Emergency save"),
        "ageing_raw": lambda: m.note("Ideas", derived_from=[one.id for one in raw]),
        "context_pressure": m.forget_run,
        "conflicting_beliefs": lambda: [m.forget_memory(one.id) for one in beliefs[::2]],
        "fading_beliefs": lambda: [m.belief_reinforce(one.id) for one in beliefs[1::2]],
        "uncertain_beliefs": lambda: [
            m.belief_supersede(one.id, f"{one.content} today") for one in beliefs[1::2]
        ],
    }
    for name, remedy in remedies.items():
        assert name in scores(m)
        remedy()
        assert name not in scores(m)
    assert (m.anxiety(), m.show(episodes[0].id).state) == (0, "archived")


def test_an_episode_that_is_cited_is_no_debt(m):
    episodes = [m.episode(f"Task {n}", "done") for n in range(20)]
    assert "consolidation_debt" in scores(m)
    m.belief_add("Tasks get done", derived_from=[one.id for one in episodes])
    assert "consolidation_debt" not in scores(m)


def test_a_command_names_its_stack_and_a_memory_and_lowers_its_figure(open_stack, cli):
    m = open_stack("work", clock=None)
    for n in range(90):
        m.remember(f"Rule {n}: " + "detail " * 70, scope="global")
    m.forget_protect(m.list(limit=90)[-1].id)
    m.belief_add("The cache is safe", confidence=0.3)
    m.belief_add("The cache is not safe")
    for n in range(8):
        m.episode(f"Task {n}", "done")

    def dimension(name):
        return next(one for one in m.anxiety().dimensions if one.name == name)

    for name in ("context_pressure", "unsaved_work", "consolidation_debt", "conflicting_beliefs"):
        before = dimension(name)
        assert before.score > 0
        cli(*before.remedy.split()[1:])
        figures = [int(one.detail.split()[0].replace(",", "")) for one in (before, dimension(name))]
        assert figures[1] < figures[0], name
    assert open_stack().checkpoint_load() is None
