from datetime import UTC, datetime

import pytest

from memstrata.recall.periods import period_in

WEDNESDAY = datetime(2026, 3, 11, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("the outage on 2025-05-08", "2025-05-08", "2025-05-08"),
        ("8th of May, 2025", "2025-05-08", "2025-05-08"),
        ("Sept. 8, 2025", "2025-09-08", "2025-09-08"),
        ("on March 12", "2025-03-12", "2025-03-12"),
        ("December 2024", "2024-12-01", "2024-12-31"),
        ("in February", "2026-02-01", "2026-02-28"),
        ("during 2024", "2024-01-01", "2024-12-31"),
        ("this morning", "2026-03-11", "2026-03-11"),
        ("Yesterday", "2026-03-10", "2026-03-10"),
        ("the day before yesterday", "2026-03-09", "2026-03-09"),
        ("last Friday", "2026-03-06", "2026-03-06"),
        ("three days ago", "2026-03-08", "2026-03-08"),
        ("this week", "2026-03-09", "2026-03-11"),
        ("last week", "2026-03-02", "2026-03-08"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("the past week", "2026-03-04", "2026-03-11"),
    ],
)
def test_reads_the_days_that_text_names(text, first, last):
    start, end, _ = period_in(text, WEDNESDAY)
    assert (str(start.date()), str(end.date())) == (first, last)


@pytest.mark.parametrize(
    "text", ["port 2024", "it may fail", "31 February", "2025-13-40", "the last day of a sprint"]
)
def test_what_only_looks_like_a_date_is_not_one(text):
    assert period_in(text, WEDNESDAY) is None
