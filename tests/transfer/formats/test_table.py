import io
from datetime import UTC, datetime

import pytest

from memstrata import LimitError, UsageError
from memstrata.transfer.formats import table

CLEAN = """type,content,tags,date,confidence
raw,"Water early, before nine",garden|daily,2026-05-13,0.5
belief,Mulch saves water,,,0.9
raw,"Two
lines",,,
"""


def read_table(text, left=None):
    left = [] if left is None else left
    return table.read_table(io.StringIO(text), lambda _, text, line: left.append((line, text)))


def test_a_cell_or_a_row_that_is_not_read_is_named():
    text, left = "Our notes\ndescription,body,,tags\nAsk Ana,Use the VPN,aside,\n,,,total", []
    assert [draft.content for draft in read_table(text, left).drafts] == ["Use the VPN"]
    assert left == [(1, "Our notes"), (3, "description: Ask Ana"), (3, "aside"), (4, "   total")]


def test_a_fence_around_the_table_is_no_row_but_one_in_a_cell_stays():
    drafts = read_table('```csv\ncontent\n"Run\n```\nmake\n```\nfirst"\n```\n').drafts
    assert [draft.content for draft in drafts] == ["Run\n```\nmake\n```\nfirst"]


def test_raw_rows_are_read_and_others_counted():
    (first, second), skipped, unread = read_table(CLEAN)
    assert (first.content, first.tags) == ("Water early, before nine", ("garden", "daily"))
    assert (first.occurred_at, first.confidence) == (datetime(2026, 5, 13, tzinfo=UTC), 0.5)
    assert (second.content, skipped, unread) == ("Two\nlines", {"belief": 1}, [])


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nType;Content;Tags;Date;Confidence\nRAW;Water early, before nine;garden|daily;"
        '13.05.2026;0,5\nBelief;Mulch saves water;;;0,9\nraw;"Two\nlines";;;\n',
        "My notes\t\t\n\t\t\nkind\ttext\tlabels\tdate\tconfidence\n\nraw\tWater early, before nine"
        '\tgarden, daily\t13 May 2026\t50%\nbelief\tMulch saves water\nraw\t"Two\nlines"\t\t\t\t\n',
        "Memory\n" + CLEAN.replace("type,content", " Memory Type , content ") + ",,,,\n",
        CLEAN.replace(",,,\n", ",-,N/A,\n") + "Total,,,,1.4\n",
        CLEAN + CLEAN.partition("\n")[0],
    ],
)
def test_a_spreadsheets_spelling_reads_like_the_clean_file(text):
    assert read_table(text) == read_table(CLEAN)


def test_under_a_single_column_commas_are_text_and_every_row_is_raw():
    table = read_table('content\nWater early, before nine\n"Prune; then feed"\n')
    assert [row.content for row in table.drafts] == ["Water early, before nine", "Prune; then feed"]


def test_columns_that_are_not_read_are_named():
    assert read_table("text,mood\nRain,glum\n").unread_columns == ["mood"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("raw,Water early\n", "no row names the columns"),
        ("type,content\nraw,Water early, before nine\n", "line 2: it has more cells"),
        ('type,content\nraw,fine\nraw,"never closed\nraw,lost\n', "line 3 is not valid CSV"),
        ("content,confidence\nRain,NaN\n", "line 2: confidence must be a number"),
        ("type,content,confidence\nbelief,Rain,1.5\n", "line 2: confidence must be a number"),
        ("content,importance\nRain,high\n", "line 2: importance must be a number"),
        ("content,date\nRain,01/02/2026\n", "line 2: the date '01/02/2026' is ambiguous"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(UsageError, match=message):
        read_table(text)


def test_a_cell_may_be_as_long_as_a_memory_and_no_longer():
    assert len(read_table(f"content\n{'x' * 2**20}\n").drafts[0].content) == 2**20
    with pytest.raises(LimitError, match=r"line 2: .* 1 MiB"):
        read_table(f"content\n{'x' * (2**20 + 1)}\n")


def dated(*cells):
    return read_table("content,date\n" + "".join(f"Rain,{cell}\n" for cell in cells))


@pytest.mark.parametrize(
    "cells",
    [
        ("12/1/2025", "12/25/2025"),
        ("1/12/2025", "25/12/2025"),
        ("12/1/25 9:30", "12/25/25 9:30"),
        ("01-12-2025", "2025-12-03", "25-12-2025"),
        ("1.12.2025", "12/25/2025"),
    ],
)
def test_one_date_settles_the_order_of_day_and_month_for_its_column(cells):
    assert str(dated(*cells).drafts[0].occurred_at.date()) == "2025-12-01"


@pytest.mark.parametrize(
    "cells",
    [
        ("12/1/2025", "11/2/2025"),
        ("12/1/2025", "2025-12-25", "25.12.2025"),
        ("12/1/2025", "12/25/2025", "25/12/2025"),
        ("May 2025", "12/25/2025"),
    ],
)
def test_a_date_that_its_column_does_not_settle_is_refused(cells):
    with pytest.raises(UsageError, match=f"line 2: the date '{cells[0]}' is ambiguous"):
        dated(*cells)
