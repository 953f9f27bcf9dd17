"""When recall says that nothing is relevant, in small stacks, large ones and other languages."""

import inspect
import textwrap

import pytest

from benchmarks import coding_talk

pytestmark = pytest.mark.embedder

PNPM = "The team prefers pnpm as its package manager"
GERMAN = [
    "Die Datenbank wird jeden Freitag gesichert.",
    "Der Drucker im zweiten Stock braucht neuen Toner.",
    "Wir treffen uns montags um neun Uhr im großen Besprechungsraum.",
    "Rechnungen werden am Monatsende verschickt.",
]


def texts(hits):
    return [hit.memory.content for hit in hits]


def given(m, prompt):
    return m.injector(prompt[:40]).for_prompt(prompt)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_tiny_stack_finds_other_words_and_nothing_else(m, size):
    stored = (PNPM, "Standup is at 9:30 on weekdays", "The staging database is in Frankfurt")
    for text in stored[:size]:
        m.remember(text)
    asked = "how should I install javascript dependencies"
    assert texts(m.search(asked)) == [PNPM]
    assert PNPM in str(m.context(asked))
    for unrelated in ("chocolate cake recipe", "Who painted the Mona Lisa?", "giraffe"):
        assert (m.search(unrelated), str(m.context(unrelated))) == ([], "")


def test_a_busy_stack_is_quiet_on_what_it_does_not_hold(m):
    m.remember("Refunds over 500 euros need approval from finance.")
    coding_talk.fill(m, 300)
    m.reindex()
    assert "approval from finance" in given(m, "who has to sign off a big refund?")
    for unrelated in ("what wine goes with trout?", "plan a weekend in Rome"):
        assert (m.search(unrelated), given(m, unrelated)) == ([], "")


def test_texts_are_not_alike_for_being_in_the_same_language(m):
    for text in GERMAN:
        m.remember(text)
    assert texts(m.search("Wann wird die Datenbank gesichert?"))[0] == GERMAN[0]
    assert GERMAN[0] in given(m, "Wann wird die Datenbank gesichert?")
    for unrelated in (
        "Wie backe ich einen Apfelkuchen?",
        "Wer hat die Weltmeisterschaft gewonnen?",
    ):
        assert (m.search(unrelated), given(m, unrelated)) == ([], "")


@pytest.mark.parametrize(
    "prompt", ["thanks, go on", "Vielen Dank!", "merci beaucoup", "ありがとう", "спасибо", "ok 👍"]
)
def test_small_talk_gets_nothing_though_it_was_said_before(m, prompt):
    said = [prompt, "The invoices are sent by the billing worker."]
    m.ingest([{"conversation": "earlier", "role": "user", "text": text} for text in said])
    assert given(m, prompt) == str(m.context(prompt)) == ""


def test_a_question_in_the_middle_of_a_long_paste_is_answered(m):
    m.remember("The staging certificate is renewed by running make renew-cert.")
    m.remember("Invoices go out monthly.")
    log = "\n".join(f"2026-03-02 09:00:{n:02} INFO worker {n} finished" for n in range(60))
    added = given(m, f"{log}\nHow do I renew the staging certificate?\n{log}")
    assert "renew-cert" in added
    assert "Invoices" not in added


def test_a_request_in_the_middle_of_a_long_paste_needs_no_question_mark(m):
    m.remember("The staging certificate is renewed by running make renew-cert.")
    text, _, more = inspect.getsource(textwrap).partition("    def _split(")
    assert "renew-cert" in given(m, f"{text}\n\nhelp me renew the staging certificate\n\n{more}")


def test_a_plain_question_gets_the_note_that_shares_one_everyday_word(m, workspace):
    notes = ["Prices include tax, in every country.", "Logs are kept for 30 days.", "Use tabs."]
    (workspace / "NOTES.md").write_text("# Shop\n\n## Conventions\n- " + "\n- ".join(notes))
    m.ingest(workspace / "NOTES.md")
    assert notes[0] in given(m, "how are prices shown?")
    assert given(m, "how are pancakes made?") == ""


def test_a_probability_compares_across_searches(m):
    m.remember("Deploys need the office VPN.")
    [close], [far] = m.search("do deploys need the VPN?"), m.search("office hours")
    assert 0 < far.probability < 0.9 < close.probability < 1
