"""The manual is run: `sh` and `python` blocks are examples, and `console` blocks are only shown."""

import os
import re
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import memstrata
from scripts.command_reference import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"sh": ["bash", "-e", "-o", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def examples(page, language):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return "\n".join(t.content for t in tokens if t.type == "fence" and t.info == language)


def run_with_memstrata(command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        command,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.embedder
@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in PAGES for language in RUNNERS if examples(page, language)],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_examples_of_a_page_run_from_top_to_bottom(page, language):
    run_with_memstrata([*RUNNERS[language], examples(page, language)])


@pytest.mark.embedder
@pytest.mark.sqlite_only
def test_the_demo_prints_what_the_readme_shows(home):
    def without_ids_and_dates(text):
        return re.sub(r"\b[0-9a-f]{8}\b|\d{4}-\d\d-\d\d", "", text)

    printed = run_with_memstrata([sys.executable, ROOT / "examples" / "demo.py"])
    shown = without_ids_and_dates(examples(PAGES[0], "text")).splitlines()
    assert len(shown) > 8
    assert [line for line in shown if line not in without_ids_and_dates(printed)] == []
    assert not home.exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_command_reference_is_current():
    current = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert current == reference(), "run `make reference`"


def test_the_python_page_names_the_whole_public_surface(m):
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    named = re.findall(r"`([\w*]+)[`(]", page)
    names = [name for name in dir(m) if not name.startswith("_")]
    names += [name for name in memstrata.__all__ if name.endswith("Error")]
    assert [name for name in names if not any(fnmatchcase(name, one) for one in named)] == []
