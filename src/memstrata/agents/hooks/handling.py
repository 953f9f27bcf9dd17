"""What is done at each moment of a conversation."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from memstrata.agents.hooks.protocol import CAP, Event
from memstrata.core.context import Context
from memstrata.core.opening import open_context
from memstrata.domain.errors import MemstrataError
from memstrata.recall.injection import Injector

_WAIT_FOR_WRITERS = 0.25
_SECONDS_TO_CAPTURE = {"start": 0.5, "prompt": 0.5, "stop": 4.0, "compact": 8.0, "end": 0.4}
"""What is left over is captured at a later event."""
_MACHINE_PROMPTS = ("system", "poll_event")


def handle(
    event: Event,
    log: Callable[[str], None],
    stack: str | None = None,
    home: str | None = None,
    workspace: str | None = None,
) -> str:
    """Do what the event calls for, and return the text for the model, if any."""
    ctx = open_context(
        stack, os.sep, home, listener=lambda message, _: log(message), wait=_WAIT_FOR_WRITERS
    )
    # Set afterwards, since a conversation may end in a worktree that it has just removed.
    ctx = replace(ctx, workspace=Path(workspace or event.folder).absolute())
    injector = Injector(ctx, event.conversation, cap=CAP)
    try:
        _capture(ctx, event)
    except MemstrataError as error:
        log(f"the capture waits for a later event: {error}")
    if event.moment == "start":
        return _start(ctx, injector, event)
    if event.moment == "compact":
        injector.compacted()
    if event.moment != "prompt" or event.client == "cursor" or event.source in _MACHINE_PROMPTS:
        return ""
    # Gemini has no event after a compression, so the next prompt brings the block back.
    if event.client == "gemini" and injector.awaits_start:
        return "\n".join(filter(None, (injector.start(), injector.for_prompt(event.prompt))))
    return injector.for_prompt(event.prompt)


def _start(ctx: Context, injector: Injector, event: Event) -> str:
    if event.source in ("compact", "clear"):
        try:
            injector.compacted()
        except MemstrataError as error:
            ctx.warn(f"The compaction is not recorded: {error}")
    return injector.start()


def _capture(ctx: Context, event: Event) -> None:
    # A transcript holds the prompt, and Gemini repeats it with the answer.
    if event.moment == "prompt" and (event.transcript or event.client == "gemini"):
        return
    from memstrata.capture import following

    said = [("user", event.prompt), ("assistant", event.answer)]
    following.follow(
        ctx,
        event.conversation,
        transcript=event.transcript or None,
        said=[following.Said(role, text, event.turn) for role, text in said if text],
        ended=event.moment == "end",
        seconds=_SECONDS_TO_CAPTURE[event.moment or "end"],
    )
