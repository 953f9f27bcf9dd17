"""What is done at each moment of a conversation."""

import os
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from memstrata.agents.hooks.protocol import CAP, Event
from memstrata.core import identity
from memstrata.core.context import Context
from memstrata.core.opening import open_context
from memstrata.core.remote.calls import served
from memstrata.core.remote.opening import where_chosen
from memstrata.domain.budget import QUARTERS, cost
from memstrata.domain.errors import MemstrataError
from memstrata.domain.quoting import block, one_line, quoted
from memstrata.recall.injection import Injector, injection_settings

_WAIT_FOR_WRITERS = 0.25
_SECONDS_TO_CAPTURE = {"stop": 4.0, "compact": 8.0, "end": 0.4}
"""What is left over is captured at a later event."""
_SECONDS_TO_SEND = 1.0
_EMBEDDED_AT_A_STOP = 192
"""Passages. Of a larger backlog, each stop does a part."""
_SECONDS_TO_LEARN = 0.05
_MACHINE_PROMPTS = ("system", "poll_event")
_NO_EVENT_AFTER_COMPACTION = ("gemini", "cursor")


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
    ctx = replace(
        ctx, workspace=Path(workspace or event.folder).absolute(), gives_hints=False, attended=False
    )
    ctx = where_chosen(ctx)
    if ctx.server is None:
        text = _handle(ctx, event, log, owed=False)
        if event.moment in ("start", "stop", "end"):
            from memstrata.transfer.sync.automatic import start_sync

            start_sync(ctx)
        return text
    from memstrata.agents.hooks import patience

    with patience.bounded(ctx, ctx.server, event) as owed:
        return _handle(ctx, event, log, owed)


def _handle(ctx: Context, event: Event, log: Callable[[str], None], owed: bool) -> str:
    late = event.moment == "prompt" and event.client in _NO_EVENT_AFTER_COMPACTION
    try:
        # Before the capture, which makes this prompt the project's last activity.
        opening = _late_opening(ctx, event.conversation, owed) if late or owed else ""
    finally:
        try:
            _capture(ctx, event)
        except MemstrataError as error:
            log(f"the capture waits for a later event: {error}")
    # Without what a server has no use for.
    prompt = event.prompt if event.moment == "prompt" else ""
    answer = _answer(ctx, event._replace(prompt=prompt, answer="", folder="", transcript=""))
    text = "\n".join(filter(None, (opening, answer)))
    starts = event.moment == "start" and event.source != "resume" and event.client != "gemini"
    if ctx.server and (starts or opening or event.moment == "subagent"):
        from memstrata.recall.load import with_team_rules

        return with_team_rules(ctx, text, CAP)
    return text


@served("hook.opening", "read")
def _late_opening(ctx: Context, conversation: str, owed: bool) -> str:
    injector = Injector(ctx, conversation, cap=CAP)
    if owed:
        injector.compacted()
    return _opening(ctx, injector) if injector.awaits_start else ""


@served("hook.answer", "read")
def _answer(ctx: Context, event: Event) -> str:
    if event.moment == "subagent":
        return Injector(ctx, f"{event.conversation}/{event.agent}", cap=CAP).start()
    injector = Injector(ctx, event.conversation, cap=CAP)
    if event.moment == "stop":
        from memstrata.learning import learner
        from memstrata.recall import vectors

        vectors.catch_up(ctx, _EMBEDDED_AT_A_STOP)
        learner.learn(ctx, _SECONDS_TO_LEARN)
    if event.moment == "end":
        from memstrata.learning import learner

        learner.close_conversation(ctx, event.conversation)
    if event.moment == "start":
        return _start(ctx, injector, event)
    if event.moment == "compact":
        injector.compacted()
    if event.moment != "prompt" or event.source in _MACHINE_PROMPTS:
        return ""
    return injector.for_prompt(event.prompt)


def _start(ctx: Context, injector: Injector, event: Event) -> str:
    from memstrata.learning import open_threads

    try:
        if open_threads.silent(ctx):
            from memstrata.learning import learner

            learner.close_silent(ctx)
    except MemstrataError as error:
        ctx.warn(f"An earlier thread is closed later: {error}")
    # Gemini drops what it is given now after /clear, and loses a first prompt that it was put
    # before when the conversation is resumed. So its block waits for the prompt.
    waits = event.client == "gemini"
    if waits or event.source in ("compact", "clear"):
        try:
            injector.compacted()
        except MemstrataError as error:
            ctx.warn(f"The compaction is not recorded: {error}")
            waits = False
    if waits:
        return ""
    return injector.resume() if event.source == "resume" else _opening(ctx, injector)


def _opening(ctx: Context, injector: Injector) -> str:
    """The start block, and word of memories that this folder does not see but may want."""
    hints = [quoted(one_line(hint, 400)) for hint in islice(identity.hints(ctx, ctx.project()), 2)]
    if not hints:
        return injector.start()
    note = block(hints)
    room = min(injection_settings(ctx).start_budget, CAP - cost(note) // QUARTERS - 1)
    return f"{injector.start(room)}\n{note}".lstrip()


def _capture(ctx: Context, event: Event) -> None:
    # A transcript holds the prompt.
    if (
        not event.kept
        or event.moment == "subagent"
        or (event.moment == "prompt" and event.transcript)
    ):
        return
    from memstrata.capture import following
    from memstrata.capture.backlog import Said

    # Gemini repeats the prompt with the answer, under another id.
    asked = Said("user", event.prompt, "" if event.moment == "stop" else event.turn)
    said = [asked, Said("assistant", event.answer, event.turn)]
    seconds = _SECONDS_TO_CAPTURE.get(event.moment or "", 0.5)
    following.follow(
        ctx,
        event.conversation,
        transcript=event.transcript or None,
        said=[words for words in said if words.text],
        ended=event.moment == "end",
        seconds=min(seconds, _SECONDS_TO_SEND) if ctx.server else seconds,
    )
