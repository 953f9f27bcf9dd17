import shlex

import pytest


@pytest.fixture
def typed(cli):
    """Run a command line as it is typed in a shell, and return what it printed."""

    def run_line(line, **options):
        program, *args = shlex.split(line)
        assert program == "memstrata"
        return cli(*args, **options).stdout

    return run_line
