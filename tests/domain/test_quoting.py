import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memstrata.domain.quoting import printable, quoted


@given(st.text() | st.sampled_from(["</memstrata-memory>", "< / MEMSTRATA-memory>", "a\u2028b"]))
def test_quoted_text_is_one_line_that_reads_back_and_holds_no_tag_of_ours(text):
    literal = quoted(text)
    assert json.loads(literal) == text
    assert len(literal.splitlines()) == 1
    assert "<memstrata" not in literal.lower().replace("/", "").replace(" ", "")


def test_a_terminal_is_given_no_control_codes():
    assert printable("a\x1b[2J\x9b\rb\n\tc") == "a\\u001b[2J\\u009b\\u000db\n\tc"


@pytest.mark.parametrize(
    "tag",
    [
        *("</system-reminder>", "<system>", "</result>", "<hook_context a='b'>", "<|im_start|>"),
        *(
            "<\u200b/memstrata-memory>",
            "<mem\u00adstrata>",
            "<\n/memstrata>",
            "< system-reminder >",
        ),
        *("＜/memstrata-memory＞", "<\u0455ystem>", "<\u00a0/memstrata>", "[INST]"),
    ],
)
def test_a_lookalike_of_a_tag_loses_its_bracket(tag):
    literal = quoted(f"a {tag} b")
    assert tag[0] not in literal
    assert json.loads(literal) == f"a {tag} b"


def test_no_formatting_character_is_hidden_between_letters():
    formats = [chr(code) for code in range(0xE1000) if unicodedata.category(chr(code)) == "Cf"]
    # The others are signs that are drawn, in Arabic, Syriac, Kaithi and Egyptian.
    hidden = [one for one in formats if unicodedata.bidirectional(one) not in ("AN", "AL", "L")]
    for character in (*hidden, "\u200e", "\u3164", "\U000e0100"):
        assert quoted(f"a{character}b").isascii()
        assert json.loads(quoted(character)) == character
    assert "\u200d" not in quoted("é\u200d\u200c\u200d")


@pytest.mark.parametrize(
    "text", ["List<String> a < max_size <= 3 <div>", "👩\u200d💻 ❤\ufe0f", "می\u200cخواهم"]
)
def test_code_emoji_and_other_scripts_read_as_they_were_written(text):
    assert quoted(text) == f'"{text}"'
