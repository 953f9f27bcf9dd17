import pytest

from memstrata import UsageError
from memstrata.core.chains import check_chains


def test_shared_sources_and_records_without_any_are_sound():
    check_chains({"a": ["b", "c"], "b": ["d"], "c": ["d"], "e": []}, set("abcde"))


def test_a_dangling_link_names_both_ends():
    with pytest.raises(UsageError, match="b derives from x, which is missing"):
        check_chains({"a": ["b"], "b": ["x"]}, set("ab"))


def test_a_circle_is_spelled_in_the_direction_of_its_links():
    with pytest.raises(UsageError, match="a -> b -> c -> a"):
        check_chains({"a": ["b"], "b": ["c"], "c": ["a"]}, set("abc"))


def test_a_record_cannot_be_its_own_source():
    with pytest.raises(UsageError, match="a -> a"):
        check_chains({"a": ["a"]}, {"a"})


def test_a_very_long_circle_gives_a_short_message():
    sources = {str(number): [str((number + 1) % 20_000)] for number in range(20_000)}
    with pytest.raises(UsageError, match="circular") as raised:
        check_chains(sources, sources)
    assert len(str(raised.value)) < 200
