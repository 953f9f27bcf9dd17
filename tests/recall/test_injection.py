import pytest

from memstrata.domain.budget import tokens
from memstrata.records import erasure, records

pytestmark = pytest.mark.embedder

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
    given = m.injector("a").for_prompt("rotate the Stripe webhook secret")
    assert 'The Stripe webhook secret rotates monthly."' in given
    assert '"...' in given
    assert len(given) < len(text) / 2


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


def say(m, clock, *turns, conversation="earlier"):
    """Each turn is `role: text`."""
    for turn in turns:
        role, _, text = turn.partition(": ")
        clock.advance(minutes=1)
        m.ingest([{"conversation": conversation, "role": role, "text": text}], embed=False)


def test_a_question_comes_with_the_end_of_the_agents_turn_and_not_its_preamble(m, clock):
    steps = [f"assistant: Let me look at {what} first." for what in ("one", "two", "three", "four")]
    say(m, clock, "user: Which queue library should we use for the email jobs?", *steps)
    say(m, clock, "assistant: Go with Dramatiq.", "user: Fine.", "assistant: Anything else?")
    asked = "Which queue library did we pick for the email jobs?"
    given = m.injector("a").for_prompt(asked)
    assert "Dramatiq" in given
    assert "Let me" not in given
    assert "Go with Dramatiq." in [hit.memory.content for hit in m.search(asked, limit=3)]


def test_a_message_gives_way_to_the_record_that_was_revised_since(m, clock):
    m.remember("The metrics exporter listens on port 8080.", key="port")
    say(m, clock, "user: The metrics exporter listens on port 8080.")
    clock.advance(days=1)
    m.remember("The metrics exporter listens on port 9090.", key="port")
    asked = "Point prometheus at the metrics exporter port"
    assert "port 8080" not in m.injector("a").start() + m.injector("a").for_prompt(asked)
    assert "9090" in m.injector("b").for_prompt(asked)
    assert "9090" in m.search(asked)[0].memory.content


def test_a_message_is_not_given_once_its_record_is_archived_unless_it_is_said_again(m, clock):
    say(m, clock, f"user: {VPN}")
    m.records.archive(m.remember(VPN).id, revision=1)
    assert m.injector("a").for_prompt("which VPN do deploys need?") == ""
    say(m, clock, f"user: {VPN}", conversation="later")
    assert VPN in m.injector("a").for_prompt("which VPN do deploys need?")


def test_a_reversal_comes_first_though_it_has_none_of_the_prompts_words(m, clock):
    say(m, clock, "user: Use Stripe for payments.")
    say(m, clock, "user: Stripe sent a newsletter.", conversation="aside")
    say(m, clock, "user: Change of plan: we're dropping Stripe for Adyen.", conversation="later")
    given = m.injector("a").for_prompt("Add refunds to the payments page")
    assert given.index("Adyen") < given.index("Use Stripe")
    assert "newsletter" not in given


PRACTICES = {
    "What do we use for feature flags?": "We use Unleash for feature flags.",
    "What do we use for logging?": "Use structlog for logging.",
    "What format do commit messages follow?": "Commit messages follow Conventional Commits.",
    "Can I push to main?": "Never push to main; always open a pull request.",
    "Can you add a docstring here?": None,
    "What do we use for linting?": None,
}


@pytest.mark.parametrize(("prompt", "answer"), PRACTICES.items())
def test_a_plain_question_is_answered_though_its_words_are_everyday_ones(m, clock, prompt, answer):
    for text in filter(None, PRACTICES.values()):
        say(m, clock, f"user: {text}", "assistant: Noted.", conversation=text)
    given = m.injector("a").for_prompt(prompt)
    assert [line.split('"')[1] for line in given.splitlines() if '"' in line] == (
        [answer] if answer else []
    )


def test_an_answer_is_never_taken_from_another_owners_conversation(m, open_stack, clock):
    say(m, clock, "user: Which queue library should we use?")
    say(open_stack(owner="other"), clock, "assistant: Go with Dramatiq.")
    given = m.injector("a").for_prompt("Which queue library did we pick?")
    assert "queue" in given
    assert "Dramatiq" not in given
