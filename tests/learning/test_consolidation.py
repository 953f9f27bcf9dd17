import subprocess

import pytest

from memstrata.domain.errors import UsageError
from memstrata.records import erasure, records
from tests.support.model_server import Say

VPN = "Connect to the VPN before deploying"


def deploys(m, count=3, lesson=VPN, **options):
    return [
        m.episode(f"Deploy the {name} service", "It timed out without the VPN", [lesson], **options)
        for name in ("billing", "search", "mail", "login", "report", "image")[:count]
    ]


def held(m):
    return m.list("long_term", scope="everywhere")


def said(m, text, times, role="user", conversation="talk"):
    """By a named person: what the user says again is the learner's to find."""
    who = {"role": role, "speaker": "Kim" if role == "user" else role}
    m.ingest(
        [
            {"id": text, "conversation": f"{conversation}{number}", "text": text, **who}
            for number in range(times)
        ],
        embed=False,
    )


def test_a_repeated_lesson_becomes_a_memory_with_provenance(m):
    sources = deploys(m, tags=["ops"])
    m.episode("Order chairs", "They arrive in May")
    report = m.long_term.consolidate()
    (memory,) = held(m)
    assert (report.created, report.strengthened) == (1, 0)
    assert (memory.content, memory.tags, memory.scope) == (VPN, ("ops",), "project")
    assert (memory.author, memory.source) == ("model", "consolidation")
    assert set(memory.derived_from) == {source.id for source in sources}
    assert VPN in m.load_text()


@pytest.mark.embedder
def test_paraphrases_are_one_theme_and_a_shared_outcome_is_none(m):
    alike = [
        m.episode("Open the shop on Monday", "The card reader could not get on the wifi"),
        m.episode("Take a payment at the till", "The card terminal lost its wireless connection"),
        m.episode("Serve the lunch queue", "Card payments failed when the wifi dropped"),
    ]
    for chore in ("Paint the fence", "Renew the insurance", "Hire a baker", "Fix the oven door"):
        m.episode(chore, "success")
    m.long_term.consolidate()
    (memory,) = held(m)
    assert set(memory.derived_from) == {episode.id for episode in alike}
    assert memory.content in {f"{one.content}: {one.details['outcome']}" for one in alike}

    m.episode("Close the till", "The card reader dropped off the wifi again")
    report = m.long_term.consolidate()
    assert (report.created, report.strengthened) == (0, 1)


def test_a_second_run_and_a_dry_run_change_nothing(m, clock):
    deploys(m)
    said(m, "We always squash commits before merging.", 3)
    before = list(m.audit())
    preview = m.long_term.consolidate(dry_run=True)
    assert (preview.created, preview.suggested) == (1, 1)
    assert list(m.audit()) == before

    done = m.long_term.consolidate()
    assert [one.content for one in done.changes] == [one.content for one in preview.changes]
    after = list(m.audit()), held(m)
    clock.advance(days=1)
    assert m.long_term.consolidate().changes == ()
    assert (list(m.audit()), held(m)) == after


def test_new_episodes_strengthen_the_memory_and_restart_its_fading(m, clock):
    deploys(m)
    m.long_term.consolidate()
    clock.advance(weeks=8)
    (faded,) = held(m)
    (new,) = deploys(m, 1)
    report = m.long_term.consolidate()
    (memory,) = held(m)
    assert (report.created, report.strengthened) == (0, 1)
    assert memory.strength == memory.importance > faded.importance > faded.strength
    assert memory.derived_from == (*faded.derived_from, new.id)


def test_the_users_own_memory_is_strengthened_and_not_rewritten(m, clock):
    own = m.long_term.create(VPN, importance=0.6)
    clock.advance(weeks=8)
    deploys(m)
    assert m.long_term.consolidate().strengthened == 1
    (memory,) = held(m)
    assert (memory.version, memory.strength) == (own.version, 0.6)
    assert m.long_term.consolidate().changes == ()


def test_importance_grows_with_frequency_and_with_that_of_the_sources(open_elsewhere):
    def importance(count, each):
        m = open_elsewhere()
        deploys(m, count, importance=each)
        return m.long_term.consolidate().changes[0].importance

    assert importance(3, 0.2) < importance(3, 0.5) < importance(6, 0.5) < importance(6, 0.9) < 1


@pytest.mark.parametrize("embedder", [False, pytest.param(True, marks=pytest.mark.embedder)])
@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    "claims",
    [
        ("Always cache the session tokens", "Never cache the session tokens"),
        ("The health check port is 8080", "The health check port is 9090"),
    ],
)
def test_statements_that_contradict_are_never_merged(m, claims, together, embedder):
    sources = {}
    for claim in claims:
        sources[claim] = {episode.id for episode in deploys(m, lesson=claim)}
        if not together:
            m.long_term.consolidate()
    m.long_term.consolidate()
    assert {memory.content: set(memory.derived_from) for memory in held(m)} == sources


def test_opposite_outcomes_are_apart_but_running_numbers_are_no_dispute(m):
    for outcome in ("The rollback script worked", "The rollback script did not work"):
        for build in range(3):
            m.episode(f"Roll back build {build}", outcome)
    m.long_term.consolidate()
    outcomes = [{m.show(one).details["outcome"] for one in each.derived_from} for each in held(m)]
    assert [len(each.derived_from) for each in held(m)] == [3, 3]
    assert [len(each) for each in outcomes] == [1, 1]


def test_since_leaves_older_episodes_for_later(m):
    deploys(m, occurred_at="2025-01-01")
    assert m.long_term.consolidate(since="2026-01-01T00:00:00Z").created == 0
    assert m.long_term.consolidate().created == 1
    with pytest.raises(UsageError, match="not a date"):
        m.long_term.consolidate(since="lately")


def test_scopes_and_owners_are_not_mixed(m, open_stack):
    deploys(m, 1)
    deploys(m, 1, scope="global")
    deploys(open_stack(owner="other"), 1)
    assert m.long_term.consolidate().created == 0
    deploys(m, 1, scope="global")
    m.long_term.consolidate()
    assert [memory.scope for memory in held(m)] == ["global"]


def test_an_erased_memory_does_not_come_back(m, ctx):
    deploys(m)
    erasure.forget(ctx, [m.long_term.consolidate().changes[0].id])
    deploys(m)
    assert m.long_term.consolidate().changes == ()


def test_an_archived_memory_is_not_rebuilt_from_the_same_episodes(m, ctx):
    deploys(m)
    records.archive(ctx, m.long_term.consolidate().changes[0].id, revision=1)
    m.episode("Order chairs", "They arrive in May")
    assert m.long_term.consolidate().changes == ()


@pytest.mark.parametrize("weeks", [0, 60])
def test_what_the_user_retired_is_not_learned_again(m, clock, weeks):
    deploys(m)
    first = m.long_term.consolidate().changes[0].id
    clock.advance(weeks=weeks)
    m.forget_execute(first, "wrong")
    deploys(m)
    assert m.long_term.consolidate().changes == ()
    assert held(m) == []

    deploys(m, lesson="Raise the gateway timeout")
    assert [one.content for one in m.long_term.consolidate().changes] == [
        "Raise the gateway timeout"
    ]


def test_a_model_does_not_bring_back_what_was_retired_in_other_words(m, ctx, model_server):
    model_server.bind(ctx)
    model_server.script({"statement": "Deploying a service needs the VPN."})
    model_server.otherwise = {"statement": "Without the VPN, a deploy timed out."}
    deploys(m)
    m.forget_execute(m.long_term.consolidate().changes[0].id, "wrong")
    deploys(m)
    report = m.long_term.consolidate()
    assert (report.changes, report.problems) == ((), ())


@pytest.mark.parametrize("embedder", [False, pytest.param(True, marks=pytest.mark.embedder)])
@pytest.mark.parametrize("own", [False, True])
def test_a_memory_that_only_faded_is_revived(m, clock, own, embedder):
    if own:
        m.long_term.create(VPN)
    deploys(m)
    first = m.long_term.consolidate().changes[0].id
    clock.advance(weeks=60)
    m.forget_run()
    deploys(m)
    assert (m.long_term.consolidate(dry_run=True).strengthened, held(m)) == (1, [])
    report = m.long_term.consolidate()
    (memory,) = held(m)
    assert (report.created, report.strengthened) == (0, 1)
    assert (memory.id, memory.strength) == (first, memory.importance)

    m.forget_execute(first, "wrong")
    deploys(m)
    assert m.long_term.consolidate().changes == ()


def test_a_faded_memory_is_not_revived_beside_its_replacement(m, clock):
    m.long_term.create(VPN)
    clock.advance(weeks=60)
    m.forget_run()
    replacement = m.long_term.create(VPN)
    deploys(m)
    m.long_term.consolidate()
    assert [memory.id for memory in held(m)] == [replacement.id]


def test_captured_text_yields_one_suggestion_and_none_once_dismissed(m):
    said(m, "We use pnpm in this repository.", 20)
    said(m, "heartbeat ok", 20)
    said(m, "Where is the staging database?", 5)
    said(m, "Running the linter on the changed files.", 5, role="assistant")
    assert m.long_term.consolidate().suggested == 1
    (suggestion,) = m.suggestions.list()
    assert suggestion.draft.content == "We use pnpm in this repository."
    assert held(m) == []

    m.suggestions.dismiss(suggestion.id)
    said(m, "In this repository we use pnpm.", 5, conversation="later")
    assert m.long_term.consolidate().changes == ()


def test_captured_text_neither_strengthens_nor_repeats_what_is_known(m):
    m.remember("We use pnpm in this repository.")
    m.long_term.create("Releases are cut on Tuesdays.")
    said(m, "We use pnpm in this repository.", 5)
    said(m, "Releases are cut on Tuesdays.", 5)
    assert m.long_term.consolidate().changes == ()


def test_a_bound_model_words_the_memory_while_others_can_write(m, ctx, model_server, open_stack):
    def reply(seen):
        open_stack().remember("Written during the call.")
        return {"statement": "Deploying a service needs the VPN."}

    deploys(m)
    model_server.bind(ctx)
    model_server.script(reply)
    m.long_term.consolidate()
    assert [memory.content for memory in held(m)] == ["Deploying a service needs the VPN."]
    assert len(model_server.requests[0].ids) == 3


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (Say(status=429), "429"),
        (Say("No.", finish="refusal"), "refused"),
        ('{"statement": "Conn', "cut off"),
        ({"statement": "<the fact or rule>"}, "placeholder"),
        ({"statement": "Penguins huddle for warmth."}, "not about"),
        ({"statement": "Do not connect to the VPN before deploying"}, "contradicts"),
    ],
)
def test_after_a_bad_reply_the_episodes_wait(m, ctx, model_server, reply, complaint):
    deploys(m)
    model_server.bind(ctx)
    model_server.script(reply, {"statement": VPN})
    assert complaint in m.long_term.consolidate().problems[0]
    assert held(m) == []
    assert m.long_term.consolidate().created == 1


def test_a_source_erased_during_the_call_leaves_nothing_behind(m, ctx, model_server):
    def reply(seen):
        erasure.forget(ctx, seen.ids[:1])
        return {"statement": VPN}

    deploys(m)
    model_server.bind(ctx)
    model_server.script(reply)
    model_server.otherwise = {"statement": VPN}
    assert m.long_term.consolidate().created == 0
    assert len(m.long_term.consolidate().changes[0].sources) == 2


def test_runs_at_the_same_time_make_one_memory(m, command):
    deploys(m)
    racers = [subprocess.Popen([*command, "long-term", "consolidate"]) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert [memory.revision for memory in held(m)] == [1]


def test_the_command_reports_and_fails_when_the_model_does(m, ctx, cli, model_server):
    assert cli.json("long-term", "consolidate")["created"] == 0
    assert not ctx.store.db.exists()
    deploys(m)
    assert "nothing was saved: 1 created" in cli("long-term", "consolidate", "--dry-run").stdout
    model_server.bind(ctx)
    model_server.script(Say(status=503), {"statement": VPN})
    assert "503" in cli("long-term", "consolidate", code=1).stderr
    assert cli.json("long-term", "consolidate")["changes"][0]["content"] == VPN
