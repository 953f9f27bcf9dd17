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
        ("I live in Berlin.", "I moved to Lisbon. Can you find me a gym?", "where do I live?"),
        ("My home is in Berlin, in Kreuzberg.", "I moved to Lisbon.", "where is my home?"),
        ("I work at Siemens.", "I took a job at Bosch last week.", "where do I work?"),
        (
            "I work night shifts.",
            "I'm on days from Monday, how do I sleep?",
            "what shift do I work?",
        ),
        (
            "Uploads are stored in S3.",
            "Egress was killing us, so all the files sit in Cloudflare R2. Write me a URL helper.",
            "Where do we store uploads?",
        ),
        ("The cache keeps entries for 5 minutes.", "Make the cache TTL an hour.", "cache lifetime"),
        (
            "The BI dashboards are all in Looker.",
            "Rebuilt the last company dashboard in Metabase an hour before the old licences ran"
            " out. How do I schedule it as a weekly email?",
            "Where can I find the BI dashboards?",
        ),
    ],
)
def test_the_earlier_word_never_comes_alone(m, clock, old, new, question):
    talk(m, clock, "one", old, "Understood.")
    clock.advance(days=9)
    talk(m, clock, "two", new, "Understood.")
    assert new in str(m.context(question))
    assert new in [hit.memory.content for hit in m.search(question)]


@pytest.mark.embedder
def test_a_change_in_passing_comes_with_its_hit_and_other_talk_does_not(m, clock):
    change = "What should I pack for the sauna at Nuffield? Signed up when my membership ran out."
    others = ("My sourdough is dense every time.", "Write a limerick about a parrot.")
    for text in ("My gym is the PureGym by the station.", change, *others):
        talk(m, clock, text, text, "Understood.")
    given = m.injector("new").for_prompt("Which gym do I go to?")
    assert [text for text in (change, *others) if text in given] == [change]


@pytest.mark.embedder
def test_a_question_on_the_subject_does_not_hide_a_change(m, clock):
    change = "German users say the checkout text overflows. How do I handle long translated labels?"
    question = "How has the English language changed since Chaucer?"
    for text in ("The app is English only, we have no translations.", change, question):
        talk(m, clock, text, text, "Understood.")
    assert change in m.injector("new").for_prompt("Which languages is our app available in?")


@pytest.mark.embedder
def test_saying_it_again_does_not_hide_a_change_that_came_after(m, clock):
    said = ("I live in Oslo.", "I live in Oslo, near the river.", "I moved to Porto, find a gym?")
    for text in said:
        talk(m, clock, text, text, "Understood.")
    assert "Porto" in str(m.context("do I live in Oslo?"))


@pytest.mark.embedder
@pytest.mark.parametrize(
    ("later", "is_first"),
    [
        ("Standup got pushed to 11.", True),
        ("We moved the standup to 11, can you tell the others?", True),
        ("Should we hold the standup at 11 instead?", False),
    ],
)
def test_a_change_goes_above_what_it_changed_and_a_question_does_not(m, clock, later, is_first):
    talk(m, clock, "one", "The daily standup is at 9:30.")
    talk(m, clock, "two", later)
    assert (m.search("when is the daily standup?")[0].memory.content == later) == is_first


@pytest.mark.embedder
def test_chores_in_the_same_words_leave_room_for_the_note(m, clock):
    note = "Flush the CDN cache with `edge purge`."
    talk(m, clock, "note", note)
    for region in [f"{side}{number}" for side in ("north", "south") for number in range(6)]:
        asked = f"please do the CDN cache flush for region {region}"
        talk(m, clock, region, asked, f"Finished the CDN cache flush for region {region}.")
    for prompt in ("flush the CDN cache please", "how do I flush the CDN cache?"):
        assert note in m.injector(prompt).for_prompt(prompt)
        assert note in [hit.memory.content for hit in m.search(prompt, limit=5)]


@pytest.mark.parametrize(
    ("texts", "hits"),
    [
        (["Don't prune the **mirror**.", "Don’t prune the `mirror`", "dont prune the mirror"], 1),
        (["Prune the mirror with git branch -d.", "Prune the mirror with git branch -D."], 2),
    ],
)
def test_messages_are_one_hit_only_if_they_say_the_same(m, texts, hits):
    m.ingest([{"conversation": text, "text": text} for text in texts], embed=False)
    assert len(m.search("prune the mirror")) == hits


def test_an_end_users_key_goes_above_the_shared_one(m):
    ana = m.user("ana")
    ana.remember("Her language is Portuguese.", key="language")
    m.shared.remember("The language is English, the default language.", key="language")
    assert "Portuguese" in ana.search("language")[0].memory.content
    for block in (ana.load_text(), str(ana.context("which language?"))):
        assert ("Portuguese" in block, "English" in block) == (True, False)
    assert "English" in m.user("ben").load_text()


def test_a_query_of_load_must_be_text(m):
    with pytest.raises(UsageError, match="query"):
        m.load_text(query=7)


@pytest.mark.embedder
@pytest.mark.parametrize(
    ("prompt", "is_given"),
    [
        ("where did we leave off yesterday?", True),
        ("Summarise yesterday's progress", True),
        ("who won the cup final yesterday?", False),
        ("where did we leave off last year?", False),
    ],
)
def test_looking_back_on_a_day_gives_that_day(m, clock, prompt, is_given):
    talk(m, clock, "older", "Shrink the logo.", "The logo is half its size.")
    clock.advance(days=3)
    talk(m, clock, "newer", "Add a retry to the uploader.", "The uploader retries three times.")
    clock.advance(days=1)
    given = m.injector("new").for_prompt(prompt)
    assert ("uploader" in given, "logo" in given) == (is_given, False)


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
