import pytest

from memstrata.core.formats.decoding import as_text, decode, read_text
from memstrata.domain import limits
from memstrata.domain.errors import LimitError, UsageError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "text", ["", "é", "→ ok", "備", "🙂", "ab", "\x1b[0m", "+AGE- ~{ab~}", "# coding: latin-1\nñ"]
)
def test_unicode_is_never_misread_however_short(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café", "cp1252"),
        ("Don’t deploy – it costs €5", "cp1252"),
        ("金曜日にバックアップする", "cp932"),
        ("Развёртывание только через VPN офиса.", "cp1251"),
        ("Wdrożenie wymaga połączenia z siecią.", "cp1250"),
        ("部署需要辦公室的網路連線。", "big5"),
        ("배포에는 사무실 VPN이 필요합니다.", "euc_kr"),
    ],
)
@pytest.mark.parametrize("above", [0, 50_000])
def test_a_code_page_is_read_and_named(text, encoding, above):
    told = []
    data = b"1234\n" * above + text.encode(encoding)
    assert as_text(data, "a.md", told.append).read().endswith(text)
    (sentence,) = told
    assert f"since line {above + 1} is not UTF-8" in sentence
    assert data.decode(sentence.split()[3].rstrip(",")).endswith(text)


def test_no_caller_is_left_untold_of_a_code_page(caplog):
    decode(b"caf\xe9", "a.md")
    assert "Read a.md as Windows-125" in caplog.text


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
