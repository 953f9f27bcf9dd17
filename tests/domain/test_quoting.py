import json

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
