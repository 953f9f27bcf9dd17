import pytest

from memstrata.domain.matching import FORGOTTEN, Phrases, common_cut
from memstrata.domain.memory import Draft


def test_long_phrases_that_start_alike_are_each_found_whole():
    logs = [
        f"{'the same preamble ' * 40}job {number} failed{' and so on' * number}"
        for number in range(30)
    ]
    phrases = Phrases(Draft(content=log) for log in logs[::2])
    for number, log in enumerate(logs):
        assert phrases.found_in(f"He pasted: {log.upper()}!") == [log] * (number % 2 == 0)
    assert phrases.found_in(logs[28][10:]) == []


@pytest.mark.parametrize(
    ("one", "other", "left"),
    [
        ("a b c", "a b c", "a b c"),
        ("a b c", "a _ c", "a _ c"),
        ("a _ c", "a _ _", "a _ _"),
        ("_ b c", "a b _", "_"),
        ("a b c", "_", "_"),
    ],
)
def test_two_cuts_of_a_text_leave_only_what_both_kept(one, other, left):
    one, other, left = (text.replace("_", FORGOTTEN) for text in (one, other, left))
    assert common_cut(one, other) == common_cut(other, one) == left
