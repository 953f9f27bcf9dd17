"""Stacks and exports that a release wrote keep opening, whole. The fixtures are never rewritten."""

import json
import shutil

import pytest

from memstrata.domain.memory import digest
from tests.conftest import REPOSITORY

FIXTURES = REPOSITORY / "tests" / "fixtures"
VERSIONS = sorted(int(path.stem.removeprefix("format-")) for path in FIXTURES.glob("format-*.db"))


@pytest.fixture(autouse=True)
def in_the_fixtures_project(workspace, git):
    git(git(workspace, "init"), "remote", "add", "origin", "git@example.com:shop.git")


def check(m, cli, tmp_path, version):
    m.export(tmp_path / "now.json")
    now, then = (
        json.loads(path.read_text(encoding="utf-8"))
        for path in (tmp_path / "now.json", FIXTURES / f"format-{version}.json")
    )
    for part in ("memories", "suggestions", "checkpoints"):
        for old, new in zip(then[part], now[part], strict=True):
            if old.pop("fingerprints", None):
                del old["parent"]
            assert old.items() <= new.items()
    assert "备份" in m.search("备份")[0].memory.content
    assert "port 9090" in m.load_text()
    assert m.remember("The API listens on port 7070", key="port").revision == 3
    assert digest("An erased secret") not in (tmp_path / "now.json").read_text(encoding="utf-8")
    assert not m._ctx.store.db.rows(
        "SELECT 1 FROM markers WHERE fingerprint = ?", [digest("An erased secret")]
    )
    if version == 1:  # Its markers know the erased words, and later ones only their source.
        (tmp_path / "2026-01-01.md").write_text("An erased secret")
        assert m.ingest(tmp_path / "2026-01-01.md").erased == 1
    cli("doctor")


@pytest.mark.sqlite_only
@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_stack_opens(m, cli, home, tmp_path, version):
    (home / "stacks").mkdir(parents=True)
    shutil.copy(FIXTURES / f"format-{version}.db", home / "stacks" / "default.db")
    check(m, cli, tmp_path, version)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_export_imports(m, cli, tmp_path, version):
    m.import_file(FIXTURES / f"format-{version}.json")
    check(m, cli, tmp_path, version)
