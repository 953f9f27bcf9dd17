"""Saving where the work stands, and finding it again."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from memstrata.core import identity, places
from memstrata.core.context import Context
from memstrata.core.remote.calls import served
from memstrata.domain import limits, validation
from memstrata.domain.checkpoint import Checkpoint
from memstrata.domain.quoting import quoted

_BESIDE_THE_USERS = "model"
"""The conversation name for a checkpoint that a model saved beside the user's."""


@served("checkpoint", "write")
def save(
    ctx: Context,
    task: str,
    pending: Iterable[str] = (),
    context: str | None = None,
    *,
    author: str | None = None,
    conversation: str | None = None,
) -> Checkpoint:
    """Save this worktree's checkpoint or, given a `conversation`, that one's automatic one."""
    ctx = ctx.acting_as(author)
    pending = validation.several(pending, "pending")
    task = validation.text(task, "the checkpoint")
    steps = tuple(validation.text(step, "a pending step") for step in pending)
    context = validation.text(context, "the context") if context else None
    limits.check_size("".join((task, *steps, context or "")), limits.MEMORY_BYTES, "the checkpoint")
    with ctx.store.write():
        in_project = ctx.place.keys and not ctx.end_user
        project = identity.project_for_write(ctx, "project") if in_project else None
        # Date it after another machine's, even if that clock is ahead.
        elsewhere, found = _elsewhere(ctx), _of_this_folder(ctx)
        after = (checkpoint.saved_at + timedelta(microseconds=1) for checkpoint in elsewhere)
        if conversation is None and ctx.author == "model" and _has_the_users(found):
            ctx.notice("The user's checkpoint stays; this one is kept beside it.")
            conversation = _BESIDE_THE_USERS
        if conversation is None:
            if len(replaced := _saved(found)) > 1:
                texts = "; ".join(quoted(old.text) for old in replaced)
                ctx.notice(f"This replaces the checkpoints of several machines: {texts}")
            # So those that remain after a sync were saved with no knowledge of each other.
            for old in elsewhere:
                if not old.automatic:
                    ctx.store.checkpoints.put(old.cleared())
        checkpoint = Checkpoint(
            task=task,
            pending=steps,
            context=context,
            author=ctx.author,
            owner=ctx.owner,
            project=project,
            worktree=identity.worktree(ctx),
            conversation=conversation and validation.label(conversation, "the conversation"),
            saved_at=max([ctx.now(), *after]),
        )
        checkpoint = ctx.store.checkpoints.save(checkpoint)
        ctx.audit("checkpoint.saved", automatic=checkpoint.automatic)
    return checkpoint


def in_effect(ctx: Context, conversation: str | None = None) -> list[Checkpoint]:
    """The saved checkpoint, then this conversation's automatic one or else the newest."""
    found = _of_this_folder(ctx)
    saved = _as_one(_saved(found))
    automatic = [checkpoint for checkpoint in found if checkpoint.automatic]
    own = [checkpoint for checkpoint in automatic if checkpoint.conversation == conversation]
    # What a model chose to save says more than the last thing that was said.
    deliberate = [
        checkpoint
        for checkpoint in automatic
        if checkpoint.conversation == _BESIDE_THE_USERS
        and saved
        and checkpoint.saved_at >= saved[0].saved_at
    ]
    return saved + (own or deliberate or automatic)[:1]


@served("checkpoint_load", "read")
def current(ctx: Context) -> Checkpoint | None:
    """This worktree's saved checkpoint, or else its newest automatic one."""
    return next(iter(in_effect(ctx)), None)


@served("checkpoint_clear", "write")
def clear(ctx: Context) -> int:
    """Remove this worktree's checkpoints, and count them."""
    if not in_effect(ctx):
        return 0
    with ctx.store.write():
        found = _of_this_folder(ctx)
        if _has_the_users(found):
            ctx.require_user("clear the user's checkpoint")
        for checkpoint in found:
            ctx.store.checkpoints.put(checkpoint.cleared())
        ctx.audit("checkpoint.cleared", count=len(found))
    return len(found)


def _saved(found: list[Checkpoint]) -> list[Checkpoint]:
    """Those that are not automatic, one for each text."""
    by_text: dict[str, Checkpoint] = {}
    for checkpoint in found:
        if not checkpoint.automatic:
            by_text.setdefault(checkpoint.text, checkpoint)
    return list(by_text.values())


def _as_one(saved: list[Checkpoint]) -> list[Checkpoint]:
    """The user's before a model's, or else the newest, with the others' texts as its context."""
    if len(saved) < 2:
        return saved
    first, *others = sorted(saved, key=lambda checkpoint: checkpoint.author != "user")
    beside = (
        f"Conflict, saved elsewhere{' by a model' * (other.author == 'model')}: {other.text}"
        for other in others
    )
    return [replace(first, context=" | ".join(filter(None, (first.context, *beside))))]


def _of_this_folder(ctx: Context) -> list[Checkpoint]:
    """Newest first, on whichever machine they were saved."""
    found = ctx.store.checkpoints.of(ctx.owner, identity.worktree(ctx)) + _elsewhere(ctx)
    return sorted(
        found, key=lambda checkpoint: (checkpoint.saved_at, checkpoint.worktree), reverse=True
    )


def _elsewhere(ctx: Context) -> list[Checkpoint]:
    if not ctx.place.keys:
        # Outside any project, as a chat app is.
        here = f"path:{places.machine_id(ctx.folders)}:"
        found = ctx.store.checkpoints.outside_projects(ctx.owner)
        return [
            checkpoint
            for checkpoint in found
            if not checkpoint.worktree.startswith(here)
            and checkpoint.worktree != ctx.place.worktree
        ]
    folders = identity.folders_elsewhere(ctx)
    return [
        checkpoint
        for folder in folders
        for checkpoint in ctx.store.checkpoints.of(ctx.owner, folder)
    ]


def _has_the_users(found: list[Checkpoint]) -> bool:
    return any(checkpoint.author == "user" and not checkpoint.automatic for checkpoint in found)
