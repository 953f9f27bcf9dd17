import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "frameworks"


@pytest.mark.embedder
@pytest.mark.parametrize("framework", ["langgraph", "openai_agents", "pydantic_ai"])
def test_an_example_recalls_in_its_second_run(framework, capsys):
    runpy.run_path(str(EXAMPLES / f"with_{framework}.py"))
    assert "I moved to Lisbon." in capsys.readouterr().out
