import pytest

from memstrata.domain.lint import fault_of, gist


@pytest.mark.parametrize(
    "text",
    ["Use uv", "uv", "C++", "Port 80", "周五备份", "TODO comments need an owner", "Use <b> tags"],
)
def test_short_true_statements_pass(text):
    assert fault_of(text) is None


@pytest.mark.parametrize("text", ["", " \n", "...", "---", "[REDACTED]"])
def test_text_with_no_words_is_empty(text):
    assert fault_of(text) == "empty"


@pytest.mark.parametrize(
    "text",
    [
        *("TODO", "tbd.", "N/A", "None", "string", "Lorem ipsum dolor sit amet", "Belief 1"),
        *("<one general statement>", "[insert lesson]", "{{content}}", "Your text here"),
        "No beliefs found.",
    ],
)
def test_stand_ins_are_placeholders(text):
    assert fault_of(text) == "placeholder"


def test_a_retelling_has_the_same_gist_but_another_meaning_does_not():
    assert gist("Use  uv, not pip.") == gist('"use uv not PIP"')
    assert len({gist(text) for text in ("Use C", "Use C++", "Use C#", "Use 1.5", "Use 15")}) == 5
