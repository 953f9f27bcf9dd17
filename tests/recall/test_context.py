"""`context` and `around`, and what still holds in them."""

from datetime import timedelta

import pytest

from memstrata import NotFoundError, UsageError
from memstrata.domain.budget import tokens


def talk(m, clock, name, *texts):
    for number, text in enumerate(texts):
        clock.advance(minutes=1)
        role = ("user", "assistant")[number % 2]
        m.ingest([{"conversation": name, "role": role, "text": text, "time": clock()}])


@pytest.mark.embedder
def test_context_keeps_no_state_names_its_sources_and_keeps_to_its_budget(m):
    facts = [m.remember(f"Deploys to region {name} need the office VPN.") for name in "abcdefgh"]
    m.remember("Invoices go out monthly.")
    first, again = (m.context("what do deploys need?", budget=120) for _ in range(2))
    assert str(first) == str(again)
    assert tokens(str(first)) <= 120
    assert first.sources
    assert set(first.sources) == {one.id for one in facts if one.content in str(first)}


@pytest.mark.embedder
@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        ("We use Stripe for payments.", "We're dropping Stripe.", "how do we take payments?"),
        ("I live in Berlin.", "I moved to Lisbon.", "where do I live?"),
        ("The cache keeps entries for 5 minutes.", "Make the cache TTL an hour.", "cache lifetime"),
    ],
)
def test_the_earlier_word_never_comes_alone(m, clock, old, new, question):
    talk(m, clock, "one", old, "Understood.")
    clock.advance(days=9)
    talk(m, clock, "two", new, "Understood.")
    assert new in str(m.context(question))
    assert new in [hit.memory.content for hit in m.search(question)]


def test_a_projects_key_goes_above_the_global_one(m):
    m.remember("Deploy with Heroku; to deploy, push.", key="deploy", scope="global")
    m.remember("Fly hosts this one.", key="deploy")
    assert m.search("deploy")[0].memory.content == "Fly hosts this one."
    assert "Heroku" not in str(m.context("deploy"))


def test_yesterday_is_the_users_own(m, clock, time_zone):
    time_zone("Asia/Tokyo")
    for hours, text in ((17, "Shipped the parser."), (19, "Fixed the login."), (43, "Wrote docs.")):
        when = clock() - timedelta(hours=hours)
        m.ingest([{"conversation": text, "role": "user", "text": text, "time": when}])
    asked = "What did we do yesterday?"
    assert [hit.memory.content for hit in m.search(asked)] == ["Fixed the login."]
    assert "2026-03-01" in str(m.context(asked))


def test_around_gives_a_messages_neighbours_and_no_other_conversations(m, clock, open_stack):
    talk(m, clock, "one", "first", "second", "third", "fourth")
    talk(m, clock, "two", "elsewhere")
    [hit] = m.search("second", limit=1)
    assert [one.content for one in m.around(hit.memory.id, after=1)] == ["first", "second", "third"]
    fact = m.remember("Alone.")
    assert [one.id for one in m.around(fact.id)] == [fact.id]
    with pytest.raises(NotFoundError):
        open_stack(owner="bo").around(hit.memory.id)
    with pytest.raises(UsageError, match="before"):
        m.around(hit.memory.id, before=-1)


def test_the_command_line_has_both(m, clock, cli):
    talk(m, clock, "one", "Which port does the exporter use?", "It listens on 9464.", "thanks")
    recalled = cli.json("context", "exporter port", "-b", 200)
    assert "9464" in recalled["text"]
    assert cli("context", "giraffe").stdout == ""
    printed = cli("show", recalled["sources"][0], "--around", 2).stdout
    assert printed.index("exporter") < printed.index("9464") < printed.index("thanks")
