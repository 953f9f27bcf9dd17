import pytest

from memstrata.learning.outright_statements import stated


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("decision", "We decided to use PostgreSQL for billing."),
        ("decision", "We decided to use Go."),
        ("decision", "We’re going with Redis, e.g. for sessions."),
        ("decision", "Let's go with Vite."),
        ("decision", "Decided against a monorepo"),
        ("decision", "We use pnpm"),
        ("preference", "I prefer tabs."),
        ("preference", "I'd rather have small pull requests."),
        ("preference", "Use uv, not pip."),
        ("preference", "Never commit straight to main."),
        ("preference", "Style: always sort imports"),
        ("preference", "From now on, write dates as ISO."),
        ("preference", "Write dates as ISO from now on."),
        ("lesson", "Turns out the cache ignores the locale."),
        ("lesson", "I learned that migrations lock the table."),
        ("lesson", "The root cause was a stale DNS entry."),
    ],
)
def test_a_plain_statement_is_found_in_its_own_words(kind, text):
    assert list(stated(text)) == [(kind, text)]


@pytest.mark.parametrize(
    "text",
    [
        "Have we decided to use Redis?",
        "We haven't decided on a database.",
        "If we decided to use Redis, it would cost more.",
        "Maybe we use Redis.",
        "I prefer that one.",
        "Let's go with option 2.",
        "Let's use the stub for now.",
        "Never mind the tests.",
        "Never noticed the flag before.",
        "Send the invoices.",
        "> We decided to use Redis.",
        "```\nAlways run migrations\n```",
        'The issue says "we decided to drop Windows".',
        "Decision: TBD",
        "Always send [REDACTED] in the header.",
    ],
)
def test_questions_doubts_quotations_and_passing_remarks_are_not(text):
    assert list(stated(text)) == []


def test_labels_bullets_and_wrapped_lines_are_read_as_people_write_them():
    text = (
        "Morning! OK, we decided to keep the queue\nin Redis. Lunch is at noon.\n"
        "- **Lesson learned:** pin the base image\n"
        "2. DECISION: drop Python 3.9"
    )
    assert list(stated(text)) == [
        ("decision", "we decided to keep the queue in Redis."),
        ("lesson", "pin the base image"),
        ("decision", "drop Python 3.9"),
    ]
