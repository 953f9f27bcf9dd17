import pytest

from memstrata.learning.significance import detect_significance


@pytest.mark.parametrize(
    "text",
    ["ok", "Thanks, looks good!", "hey, how's it going?", "heartbeat ok", "👍", "hahaha", "Hmmm"],
)
def test_small_talk_is_not_significant(text):
    assert not detect_significance(text)


@pytest.mark.parametrize(
    "text",
    ["Use uv", "ok, port 9090", "Thanks, the VPN was the cause", "周五备份数据库", "It failed"],
)
def test_one_word_of_substance_is_enough(text):
    assert detect_significance(text)
