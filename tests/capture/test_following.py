"""What a hook does with a conversation, in this process."""

from dataclasses import replace

import pytest

from memstrata.capture import following, switch
from memstrata.core import checkpoints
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


def test_words_said_while_capture_was_off_are_never_captured(m, ctx, workspace, session_in):
    session = session_in(workspace)
    session.say("before")
    session.hook()
    switch.set_capturing(ctx, False)
    session.say("off, and seen by a hook")
    session.hook()
    session.say("off, and written after the hook", "assistant")
    switch.set_capturing(ctx, True)
    session.say("after")
    session.hook()
    assert said(m) == ["after", "before"]


def test_capture_turned_off_and_on_between_two_hooks_skips_that_part(m, ctx, workspace, session_in):
    session = session_in(workspace)
    session.hook()
    switch.set_capturing(ctx, False)
    session.say("off")
    switch.set_capturing(ctx, True)
    session.say("after")
    switch.set_capturing(ctx, True)
    session.hook()
    assert said(m) == ["after"]


def test_capture_turned_on_by_hand_goes_on_from_the_last_hook(
    m, ctx, configure, workspace, session_in
):
    session = session_in(workspace)
    for enabled in ("false", "true"):
        configure(f"[capture]\nenabled = {enabled}")
        ctx.settings.reload()
        session.say(f"enabled is {enabled}")
        session.hook()
    assert said(m) == ["enabled is true"]


def test_ingest_leaves_out_a_project_that_opted_out(cli, m, configure, tmp_path, session_in):
    configure("[capture]\nenabled = false\n[projects.payroll.capture]\nenabled = false")
    sessions = [session_in(tmp_path / name) for name in ("payroll", "shop")]
    for session in sessions:
        session.say(f"about {session.path.stem}")
    done = cli("ingest", "--global", *(session.path for session in sessions))
    assert "payroll" in done.stderr
    assert said(m) == ["about shop"]


@pytest.mark.parametrize("action", ["edit", "archive"])
def test_changing_a_message_drops_its_conversations_checkpoint(
    m, ctx, workspace, session_in, action
):
    checkpoints.save(ctx, "Another conversation", conversation="other")
    session = session_in(workspace)
    session.say("Move billing to Stripe")
    session.hook()
    message = m.records.confirm(m.raw_list()[0].id, revision=1)
    assert len(ctx.store.checkpoints.all()) == 2
    if action == "edit":
        m.edit(message.id, "Move billing to Adyen")
    else:
        m.records.change(action, message.id)
    assert [one.task for one in ctx.store.checkpoints.all()] == ["Another conversation"]
