"""What a hook does with a conversation, in this process."""

from dataclasses import replace

import pytest

from memstrata.services.capturing import following
from tests.transcripts import claude_line, jsonl


class Session:
    def __init__(self, ctx, folder, path):
        self._ctx, self._folder, self.path = ctx, folder, path
        self._lines = 0

    @property
    def ctx(self):
        """A new one each time, as each hook looks at its folder afresh."""
        return replace(self._ctx, workspace=self._folder)

    def say(self, text, role="user"):
        self._lines += 1
        line = claude_line(f"u{self._lines}", role, text, self._folder, sessionId=self.path.stem)
        with self.path.open("a") as file:
            file.write(jsonl(line))

    def hook(self):
        following.follow(self.ctx, self.path.stem, transcript=str(self.path), seconds=30)


@pytest.fixture
def session_in(ctx, tmp_path):
    return lambda folder: Session(ctx, folder, tmp_path / f"{folder.name}.jsonl")


def said(m):
    return sorted(memory.content for memory in m.raw_list(scope="everywhere"))


@pytest.mark.parametrize("captured_before", [True, False])
def test_a_removed_worktree_still_belongs_to_its_project(
    m, git, workspace, tmp_path, session_in, captured_before
):
    git(workspace, "init")
    git(workspace, "worktree", "add", tmp_path / "q-wt")
    session = session_in(tmp_path / "q-wt")
    session.hook()
    session.say("Move billing to Stripe")
    if captured_before:
        session.hook()
    session.say("Billing is moved", "assistant")
    git(workspace, "worktree", "remove", tmp_path / "q-wt")
    session.hook()
    assert [(one.name, one.memories) for one in m.projects.list()] == [("work", 2)]
