"""Machines with their own stacks, clocks and clones, and a folder between them."""

from datetime import timedelta

import pytest


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "folder"


@pytest.fixture
def machine(open_stack, tmp_path, git, clock):
    """Open a machine's stack in its clone of a repository. `desk` is on the suite's database."""

    def open_one(name, repository="shop", hours_ahead=0, learning=None, **options):
        clone = tmp_path / name / repository
        if not clone.exists():
            git(clone, "init", "-q")
            git(clone, "remote", "add", "origin", f"git@example.com:team/{repository}.git")
        if learning:
            (tmp_path / name / "data").mkdir(exist_ok=True)
            (tmp_path / name / "data/config.toml").write_text(f'[learning]\nkeep = "{learning}"')
        if name != "desk":
            options["database_url"] = ""
        return open_stack(
            workspace=clone,
            home=tmp_path / name / "data",
            clock=lambda: clock() + timedelta(hours=hours_ahead),
            **options,
        )

    return open_one


@pytest.fixture
def pair(machine, folder):
    """Two machines in step on one keyed record. The laptop's clock is five hours behind."""
    desk, laptop = machine("desk"), machine("laptop", hours_ahead=-5)
    desk.remember("port 8080", key="port")
    for stack in (desk, laptop, desk):
        stack.sync(folder)
    return desk, laptop
