"""Checking installed hooks by calling them, on a scratch stack so that yours is left alone."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from memstrata.agents.hooks import log as hooks_log
from memstrata.agents.hooks.protocol import EVENTS, TIMEOUTS, WITH_TRANSCRIPT, Moment
from memstrata.agents.setup.finding import Installed, installed_hooks
from memstrata.agents.setup.launch import NAME, hook_words, this_program
from memstrata.core import reading
from memstrata.core.context import Context
from memstrata.core.opening import open_context
from memstrata.domain.errors import MemstrataError
from memstrata.learning.doctor import Check, Finding, attempt
from memstrata.records import entries
from memstrata.settings import DEFAULT_STACK, find_folders

_FACT = "The lighthouse beacon flashes amber."
_PROMPT = "Why is the lighthouse beacon amber?"
_ANSWER = "It has a sodium lamp."
_DAY = 24 * 3600


def check_hooks(ctx: Context) -> list[Check]:
    """One check for each client's hooks, here and in the user's settings, and one of the log."""
    folder = ctx.workspace if isinstance(ctx.workspace, Path) else Path.home()
    checks = [
        attempt(f"{client} hooks", partial(_check, client, installed))
        for client in EVENTS
        for installed in installed_hooks(client, folder)
    ]
    checks = checks or [Check("hooks", "ok", "none are installed; see `memstrata setup`")]
    if lines := hooks_log.lines_since(ctx.folders, _DAY):
        path = hooks_log.log_path(ctx.folders)
        detail = f"{len(lines)} in the last day, in {path}; the last: {lines[-1]}"
        checks.append(Check("hook errors", "warning", detail))
    return checks


def _check(client: str, installed: Installed) -> Finding:
    path, again = installed.path, f"memstrata setup {client}{' --user' * installed.for_user}"
    if installed.fault:
        return "warning", f"{path} was not checked: {installed.fault}"
    if missing := [event for event in EVENTS[client] if event not in installed.commands]:
        return "failed", f"{path} has none for {', '.join(missing)}; run `{again}`"
    commands = {name: hook_words(installed.commands[name], client) or [] for name in EVENTS[client]}
    for words in commands.values():
        if shutil.which(words[0]) is None:
            return "failed", f"{path} runs {words[0]}, which is not there; run `{again}`"
        # A project's settings may have come with a clone, and name any program.
        program = tuple(words[: words.index("hook")])
        if not installed.for_user and program not in (this_program(), (NAME,)):
            return "warning", f"{path} runs another copy, {words[0]}; not called; run `{again}`"
    with tempfile.TemporaryDirectory() as scratch:
        try:
            slowest = max(
                _try_event(client, name, words, Path(scratch, name))
                for name, words in commands.items()
            )
        except MemstrataError as error:
            return "failed", f"{path}: {error}; run `{again}`"
    if installed.disabled:
        return "warning", f"they work, but {path} sets disableAllHooks"
    return "ok", f"all {len(commands)} in {path} work; the slowest took {slowest:.2f} s"


def _try_event(client: str, name: str, words: list[str], home: Path) -> float:
    """Send one event, see that it had its effect, and return the seconds that it took."""
    moment, project = EVENTS[client][name], home / "project"
    project.mkdir(parents=True)
    event = _event(client, name, project)
    ctx = open_context(DEFAULT_STACK, project, home, database_url="")
    with closing(ctx.store.db):
        entries.remember(ctx, _FACT)
        words = [*words, f"--home={home}", f"--stack={DEFAULT_STACK}", f"--workspace={project}"]
        started = time.monotonic()
        output = _call(words, event, name, TIMEOUTS[moment], home)
        seconds = time.monotonic() - started
        captured = {memory.content for memory in reading.list_raw(ctx)}
    if logged := hooks_log.lines_since(find_folders(home), _DAY):
        raise MemstrataError(f"{name} failed: {logged[-1]}")
    if _injects(client, moment) and _FACT not in output:
        raise MemstrataError(f"{name} did not return a stored memory")
    captures = moment == "stop" or (client in WITH_TRANSCRIPT and moment in ("compact", "end"))
    if captures and _ANSWER not in captured:
        raise MemstrataError(f"{name} did not capture the conversation")
    return seconds


def _injects(client: str, moment: Moment) -> bool:
    return moment == "start" or (moment == "prompt" and client != "cursor")


def _call(words: list[str], event: str, name: str, timeout: int, folder: Path) -> str:
    environment = {key: value for key, value in os.environ.items() if "MEMSTRATA_" not in key}
    try:
        done = subprocess.run(
            words,
            input=event.encode(),
            capture_output=True,
            timeout=timeout,
            cwd=folder,
            env=environment,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise MemstrataError(f"{name} took over {timeout} seconds") from None
    except OSError as error:
        raise MemstrataError(f"{name} cannot start {words[0]}: {error.strerror}") from None
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise MemstrataError(f"{name} exited {done.returncode}: {last}")
    return done.stdout.decode(errors="replace")


def _event(client: str, name: str, project: Path) -> str:
    transcript = project / "doctor.jsonl"
    line = {"type": "assistant", "sessionId": "doctor", "message": {"content": _ANSWER}}
    transcript.write_text(json.dumps(line) + "\n")
    fields = {"hook_event_name": name, "session_id": "doctor", "transcript_path": str(transcript)}
    moment = EVENTS[client][name]
    if moment == "prompt":
        fields["prompt"] = _PROMPT
    if moment == "stop":
        fields |= {"prompt_response": _ANSWER, "text": _ANSWER}
    return json.dumps(fields)
