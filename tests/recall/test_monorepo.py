"""Notes of one package carry their folder, and yield to those of the package being worked in."""

import os

import pytest

QUESTION = "should I mock the database in unit tests?"
NOTES = {
    "apps/storefront/CLAUDE.md": "Always mock the database, with the fake in testing/.",
    "apps/billing/AGENTS.md": "Never mock the database in unit tests.",
    "libs/ledger/.cursor/rules/tests.mdc": "Actually, do not mock the database in unit tests.",
    "apps/billing/docs/vat.md": "Invoices round the VAT half up.",
}


@pytest.fixture(params=["words", pytest.param("vectors", marks=pytest.mark.embedder)])
def inside(git, workspace, open_stack):
    """Opens the stack in a folder of the repository. Each file is newer than the one before."""
    git(workspace, "init")
    for day, (name, text) in enumerate(NOTES.items()):
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text(f"- {text}\n")
        os.utime(workspace / name, (1_770_000_000 + day * 86400,) * 2)
    open_stack().ingest(workspace)

    def open_in(folder):
        (workspace / folder).mkdir(parents=True, exist_ok=True)
        return open_stack(workspace=workspace / folder)

    return open_in


@pytest.mark.parametrize(
    ("folder", "first"),
    [
        ("apps/storefront", 0),
        ("apps/storefront/src/cart", 0),
        ("apps/billing", 1),
        ("libs/ledger", 2),
    ],
)
def test_the_packages_own_note_comes_first(inside, folder, first):
    assert inside(folder).search(QUESTION)[0].memory.file == list(NOTES)[first]


def test_another_packages_note_is_found_if_it_alone_answers_or_is_asked_for(inside):
    m = inside("apps/storefront")
    assert "half up" in m.search("how is VAT rounded?")[0].memory.text
    asked = m.search("in billing, should I mock the database in unit tests?")
    yielding = [hit.memory.file for hit in asked if "other_package" in hit.shares]
    assert yielding == ["libs/ledger/.cursor/rules/tests.mdc"]


def test_one_packages_rule_is_no_correction_of_anothers(inside):
    hits = inside(".").search(QUESTION)
    assert len(hits) >= 3
    assert not any(hit.evidence.corrected_by for hit in hits)


def test_an_agent_is_told_the_package_of_each_note(inside):
    given = str(inside(".").context(QUESTION))
    assert "from apps/billing/AGENTS.md" in given
    assert "from libs/ledger/.cursor/rules/tests.mdc" in given
