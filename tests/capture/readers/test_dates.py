import pytest

from memstrata.capture.readers.dates import read_date
from memstrata.domain.errors import UsageError
from memstrata.domain.times import iso


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-05-13", "2026/05/13", "20260513", "13 May 2026", "May 13th, 2026", "13-May-26"),
        *("13/05/2026", "5/13/2026", "13.05.2026", "2026年5月13日", " Wed, 13 May 2026 "),
        *(1778630400, 1778630400.0, "1778630400000", "2026-05-13T02:00:00+02:00"),
        *("13 May 2026 02:00 GMT+2", "2026-05-13 00:00:00 UTC", "12:00 am on 13 May, 2026"),
    ],
)
def test_every_spelling_of_one_instant_reads_alike(typed):
    assert iso(read_date(typed)) == "2026-05-13T00:00:00Z"


@pytest.mark.parametrize("typed", ["2026/02/01", "01.02.2026", "1 Feb 2026"])
def test_spellings_with_a_fixed_order_are_not_ambiguous(typed):
    assert iso(read_date(typed)) == "2026-02-01T00:00:00Z"


@pytest.mark.parametrize("typed", ["01/02/2024", "May 2026", "8 May", "13:56", 7])
def test_a_date_that_could_be_several_days_is_not_guessed(typed):
    with pytest.raises(UsageError, match="ambiguous or incomplete; write it as"):
        read_date(typed)


@pytest.mark.parametrize(
    "typed", ["soon", "", "2026-02-30", "2026-13-01", "13 May 2026 9:00 CST", True, [], "9" * 99]
)
def test_what_is_no_date_is_refused(typed):
    with pytest.raises(UsageError, match="is not a date"):
        read_date(typed)
