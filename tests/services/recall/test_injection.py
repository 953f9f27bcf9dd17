import pytest

from memstrata.domain.budget import tokens
from memstrata.services.control import erasure, records

VPN = "Deploys need the office VPN."


def test_a_memory_is_given_once_to_each_conversation_and_only_a_match_counts_as_access(m):
    fact = m.remember(VPN)
    assert VPN in m.injector("a").start()
    assert m.injector("a").for_prompt("how do I deploy?") == ""
    assert m.show(fact.id).access_count == 0
    assert VPN in m.injector("b").for_prompt("how do I deploy?")
    assert m.show(fact.id).access_count == 1


@pytest.mark.parametrize(
    "prompt", ["", "thanks!", "run the tests", "write a sonnet", '"', "?" * 99]
)
def test_a_prompt_about_nothing_stored_gets_nothing(m, prompt):
    m.remember(VPN)
    m.ingest([{"text": "run the tests", "speaker": "user"}], embed=False)
    assert m.injector("a").for_prompt(prompt) == ""


def test_an_empty_stack_gives_nothing_and_is_not_created(m, ctx):
    assert m.injector("a").start() == m.injector("a").for_prompt("deploy") == ""
    assert not ctx.store.db.exists()


def test_edits_and_withdrawals_are_told_once_and_erased_text_is_not_repeated(m, ctx):
    m.remember("The port is 8080.", key="port")
    gone, kept = m.remember(VPN), m.remember("Tabs are banned.", author="model")
    injector = m.injector("a")
    injector.start()
    m.remember("The port is 9090.", key="port")
    erasure.forget(ctx, [gone.id])
    records.confirm(ctx, kept.id, revision=1)
    told = injector.for_prompt("thanks")
    assert "9090" in told
    assert gone.short_id in told
    assert "VPN" not in told
    assert "Tabs" not in told
    assert injector.for_prompt("thanks") == ""


def test_notices_that_do_not_fit_the_budget_wait_their_turn(configure, open_stack):
    configure("[memory.injection]\naddition_budget = 100")
    m = open_stack()
    for number in range(3):
        m.remember(f"Old {number}", key=f"k{number}")
    m.injector("a").start()
    for number in range(3):
        m.remember(f"New {number} " + "长" * 200 * (number == 0) + "word " * 200, key=f"k{number}")
    told = [m.injector("a").for_prompt("ok") for _ in range(4)]
    assert max(map(tokens, told)) <= 100
    assert all(f"New {number}" in "".join(told) for number in range(3))
    assert told[-1] == ""


def test_additions_can_be_turned_off(configure, open_stack):
    configure("[memory.injection]\nadditions = false")
    m = open_stack()
    m.remember(VPN)
    assert m.injector("a").for_prompt("how do I deploy?") == ""
    assert VPN in m.injector("a").start()


def test_a_conversations_own_words_return_only_after_a_compaction(m, clock):
    m.ingest([{"conversation": "a", "speaker": "user", "text": VPN}], embed=False)
    injector = m.injector("a")
    assert injector.for_prompt("which VPN do deploys need?") == ""
    clock.advance(hours=1)
    injector.compacted()
    assert VPN in injector.for_prompt("which VPN do deploys need?")


def test_a_long_message_is_quoted_from_the_part_that_matters(m):
    text = "I read the file and ran the tests. " * 40 + "The Stripe webhook secret rotates monthly."
    m.ingest([{"speaker": "assistant", "text": text}], embed=False)
    assert '"...The Stripe webhook' in m.injector("a").for_prompt(
        "rotate the Stripe webhook secret"
    )


def test_a_project_key_hides_the_global_one(m):
    m.remember("Deploys go to Heroku.", key="deploy", scope="global")
    m.remember("Deploys go to Fly.", key="deploy")
    added = m.injector("a").for_prompt("where do we deploy?")
    assert "Fly" in added
    assert "Heroku" not in added


@pytest.mark.parametrize(
    ("stored", "prompt"),
    [
        ("Kubernetes runs in Frankfurt.", "where is our k8s?"),
        ("周五备份数据库", "什么时候备份数据库"),
    ],
)
def test_short_forms_and_other_scripts_match(m, stored, prompt):
    m.remember(stored)
    assert stored in m.injector("a").for_prompt(prompt)


def test_a_correction_comes_with_what_it_corrects_though_it_shares_few_words(m, clock):
    m.remember("The billing worker retries a failed webhook five times.")
    clock.advance(days=1)
    m.remember("Correction: the worker now retries twice.")
    given = m.injector("a").for_prompt("how often does billing retry a failed webhook?")
    assert given.index("twice") < given.index("five times")
