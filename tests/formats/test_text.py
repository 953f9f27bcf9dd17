import pytest

from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError
from memstrata.formats.text import decode, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["", "é", "→ ok", "備", "🙂", "ab", "# coding: latin-1\nñ"])
def test_unicode_is_never_misread_however_short(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("café", "cp1252"), ("Zoë’s “plan” – €5", "cp1252"), ("金曜日にバックアップする", "cp932")],
)
def test_common_code_pages_are_read(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_line_ends_become_newlines():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"


def test_a_binary_or_missing_file_is_refused_by_name(workspace):
    (workspace / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    with pytest.raises(UsageError, match=r"cannot read logo\.png: it is not text"):
        read_text("logo.png")
    with pytest.raises(UsageError, match=r"cannot read gone\.md: No such file"):
        read_text("gone.md")


def test_a_file_over_the_limit_is_refused(workspace):
    with (workspace / "big.md").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(LimitError, match="256 MiB"):
        read_text("big.md")
