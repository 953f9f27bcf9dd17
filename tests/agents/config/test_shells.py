import pytest
from hypothesis import given
from hypothesis import strategies as st

from memstrata.agents.config import shells


@pytest.mark.parametrize("shell", ["posix", "powershell"])
@given(st.lists(st.text("ab '\"’&$;é\\/:-", min_size=1), min_size=1, max_size=4))
def test_words_come_back_from_their_command_line(shell, words):
    assert shells.split(shells.join(words, shell)) == words


def test_a_plain_path_gives_a_line_that_any_shell_runs():
    assert (
        shells.join(["C:/bin/memstrata.exe", "hook"], "powershell") == "C:/bin/memstrata.exe hook"
    )
