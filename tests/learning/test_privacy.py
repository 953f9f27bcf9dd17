"""All that is learned from a conversation stays with its owner, and leaves with its messages."""

import json

import pytest

from tests.exports import exported
from tests.support.disk import data_folders, found_in_files
from tests.support.postgres import execute
from tests.transcripts import failed, ran

pytestmark = pytest.mark.embedder

WORD = "plumcanary"
RULE = f"Always run the {WORD} linter before you commit."
WORK = [failed(f"pytest {WORD}", "sh: 1: pytest: not found"), ran(f"uv run pytest {WORD}")]


@pytest.fixture(params=["auto", "suggest"])
def ana(request, configure, open_stack, talk, clock, workspace, git):
    """She has worked for some weeks, and every way of learning has had its turn."""
    configure(f"[learning]\nkeep = '{request.param}'")
    git(workspace, "init")
    ana = open_stack(owner="ana")
    for number in range(5):
        talk(
            (f"{RULE} My laptop is called {WORD}.", "Understood."),
            (f"Fix the {WORD} build, step {number}", *WORK, f"The {WORD} build passes again."),
            stack=ana,
        )
        clock.advance(days=1)
    for suggestion in ana.suggestions.list():
        ana.suggestions.accept(suggestion.id)
    assert {one.sort for one in ana.learned.list()} >= {"rule", "command", "episode"}
    ana.injector("next").start()
    for days in (1, 40):
        clock.advance(days=days)
        ana.maintain()
    return ana


def test_another_owner_sees_nothing_of_it(ana, open_stack):
    ana.model_set(lambda prompt: json.dumps({"text": f"She mended the {WORD} build."}))
    ana.maintain()
    assert WORD in ana.summary_show().content
    assert WORD in ana.narrative_show().content
    bob = open_stack(owner="bob")
    bob.maintain()
    seen = [exported(bob), bob.load_text(), bob.learned.list(), bob.epoch_list(), bob.search(WORD)]
    assert WORD not in repr(seen)
    assert bob.status()["total"] == 0
    bob.remember("lunch")
    hers, nobodys = (bob.search(f"lunch {word}", semantic=False) for word in (WORD, "zorp"))
    assert hers[0].score == nobodys[0].score


def test_it_leaves_with_the_messages(ana, request, home):
    if url := ana._ctx.database_url:
        execute(url, "ANALYZE")
    ana.records.forget([one.id for one in ana.list("raw", limit=None)])
    ana.maintain()
    ana.records.purge()
    assert WORD not in exported(ana)
    for folder in data_folders(request, [home]):
        assert found_in_files(folder, [b"canar"]) == []
