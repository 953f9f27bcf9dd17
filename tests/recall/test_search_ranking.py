"""The order of hits in conversations of several kinds, with and without the embedder."""

import pytest

pytestmark = pytest.mark.usefixtures("either_way")


@pytest.fixture(params=["keywords", pytest.param("vectors", marks=pytest.mark.embedder)])
def either_way():
    """Runs a test without the embedder, and with it."""


def talk(m, name, lines, time="2026-02-01T10:00:00Z"):
    turns = [line.strip().split(": ", 1) for line in lines.strip().splitlines()]
    m.ingest([{"conversation": name, "speaker": who, "time": time, "text": t} for who, t in turns])


def top(m, query, count=1):
    return [hit.memory.content for hit in m.search(query, limit=count, track_access=False)]


CHAT = """
    Ana: hey
    Bo: yo
    Ana: what's the wifi password?
    Bo: tangerine42
    Ana: thx
    Bo: np
    Ana: dinner where?
    Bo: Luigi's
    Ana: ok
    Bo: lol
"""

CODING = """
    user: The checkout test is flaky again, can you look?
    assistant: I'll read the test first and then run it in a loop.
    assistant: The cause is a race in `flush_cart()`: it returns before the write. I added an await.
    user: Great. Now add an index to the user table.
    assistant: I added migration 0042, which indexes `email` on the user table.
    user: I get ERR_CONN_RESET from the proxy.
    assistant: That comes from the idle timeout of nginx; I suggest raising it to 120 seconds.
    user: thanks
"""


def test_a_short_reply_is_found_by_the_question_it_answers(m):
    talk(m, "chat", CHAT)
    assert "tangerine42" in top(m, "wifi password", 2)
    assert top(m, "Where did Bo want to have dinner?") == ["Luigi's"]
    assert "lol" not in top(m, "wifi password", 10)


def test_a_coding_conversation_answers_by_cause_and_by_identifier(m):
    talk(m, "code", CODING)
    assert top(m, "flushCart")[0].startswith("The cause is a race")
    assert any("race" in text for text in top(m, "what caused the flaky checkout test?", 3))
    assert top(m, "ERR_CONN_RESET")[0].startswith("I get")
    assert top(m, "what did the assistant suggest about the proxy?")[0].startswith("That comes")


def test_a_role_in_a_query_is_an_ordinary_word_unless_it_speaks(m):
    talk(m, "code", CODING)
    assert all("user table" in text for text in top(m, "user table", 2))
    assert all("user table" in text for text in top(m, "user", 2))


def test_a_named_speaker_picks_between_like_messages(m):
    talk(m, "one", "Ana: My favourite editor is Helix.\nBo: My favourite editor is Emacs.")
    assert "Helix" in top(m, "What is Ana's favourite editor?")[0]
    assert "Emacs" in top(m, "what is bo's favourite editor?")[0]
    assert top(m, "What did Bo say?", 10) == ["My favourite editor is Emacs."]


def test_a_named_date_picks_between_like_messages(m):
    talk(m, "january", "Ana: We released the parser.", "2026-01-12T10:00:00Z")
    talk(m, "march", "Ana: We released the exporter.", "2026-03-01T10:00:00Z")
    assert "parser" in top(m, "What did we release in January?")[0]
    assert "exporter" in top(m, "what was released yesterday")[0]
    assert top(m, "what did we do on 12 January 2026?", 10) == ["We released the parser."]


def test_a_record_does_not_lose_to_messages_for_having_no_neighbours(m):
    m.remember("Staging deploys need the office VPN.", occurred_at="2026-01-01")
    chatter = """
        Ana: Is the staging deploy done?
        Bo: The deploy is still running, staging is slow today.
        Ana: Ping me when the staging deploy finishes, I need it for the demo at 3.
        Bo: Staging deploy finished.
    """
    talk(m, "chatter", chatter)
    assert top(m, "what do staging deploys need?") == ["Staging deploys need the office VPN."]


def test_a_record_about_a_speaker_counts_as_theirs(m):
    m.remember("Ana is allergic to peanuts.")
    talk(m, "lunch", "Ana: My cat is allergic to dust.\nBo: Poor thing.")
    assert top(m, "What is Ana allergic to?") == ["Ana is allergic to peanuts."]


def test_a_vague_record_does_not_beat_the_message_that_answers(m):
    m.remember("The database is backed up nightly.")
    talk(m, "ops", "Ana: The database password is kept in the vault.\nBo: Good.")
    assert "vault" in top(m, "where is the database password?")[0]


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("The API listens on port 8080.", "The API listens on port 9090.", "API port"),
        (
            "The API listens on port 8080.",
            "Correction: the port is 9090.",
            "which port is the API on?",
        ),
        (
            "The API listens on port 8080.",
            "Correction: the port is 9090.",
            "which port does the API listen on?",
        ),
        ("Our CI provider is Jenkins.", "We switched CI from Jenkins to Buildkite.", "CI provider"),
        ("The standup is at 9 every day.", "Standup moved to 10:30.", "when is the daily standup?"),
        ("I live in Lisbon.", "I no longer live in Lisbon; it is Porto.", "where do I live?"),
    ],
)
@pytest.mark.parametrize("stored_as", ["records", "messages"])
def test_a_newer_correction_outranks_what_it_corrects(m, old, new, query, stored_as):
    for text, time in ((new, "2025-06-02"), (old, "2025-06-01")):
        if stored_as == "records":
            m.remember(text, occurred_at=time)
        else:
            talk(m, time, f"Ana: {text}", time)
    assert top(m, query, 2) == [new, old]


def test_a_speaker_who_takes_it_back_at_once_has_the_last_word(m):
    talk(m, "plan", "Ana: The design review is on Tuesday.\nBo: ok\nAna: Actually, make it Friday.")
    assert top(m, "when is the design review?") == ["Actually, make it Friday."]


def test_a_query_about_the_past_gets_what_held_then(m):
    m.remember("The API listens on port 8080.", occurred_at="2025-06-01")
    m.remember("The API listens on port 9090.", occurred_at="2026-01-01")
    assert "8080" in top(m, "API port in June 2025")[0]


def test_a_model_does_not_correct_the_user(m, open_stack, clock):
    m.remember("The API listens on port 8080.")
    clock.advance(days=1)
    open_stack(author="model").remember("The API listens on port 9090.")
    assert "8080" in top(m, "API port")[0]


def test_strength_orders_equals_but_never_swamps_relevance(m, clock):
    m.note("The blue printer jams on thick paper.")
    clock.advance(days=120)
    m.note("The red printer is out of toner.")
    assert "red" in top(m, "printer")[0]
    assert "blue" in top(m, "which printer jams?")[0]
