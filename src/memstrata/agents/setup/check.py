"""Checking what `setup` installed by running it, on a scratch stack so that yours is left alone."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from memstrata.agents.clients import CLIENTS, Client
from memstrata.agents.config import shells
from memstrata.agents.config.launch import NAME, program_in, this_program
from memstrata.agents.config.parts import Server, Start
from memstrata.agents.hooks import log as hooks_log
from memstrata.agents.hooks import relay
from memstrata.agents.hooks.protocol import EVENTS, TIMEOUTS, WITH_TRANSCRIPT
from memstrata.agents.setup import finding
from memstrata.agents.setup.finding import Installed
from memstrata.core import reading
from memstrata.core.context import Context
from memstrata.core.opening import open_context
from memstrata.domain.errors import MemstrataError
from memstrata.learning.doctor import Check, Finding, attempt
from memstrata.recall.injection import Injector
from memstrata.records import entries
from memstrata.settings import DEFAULT_STACK, find_folders
from memstrata.text.json_values import mapping, sequence

_FACT = "The lighthouse beacon flashes amber."
_PROMPT = "Why is the lighthouse beacon amber?"
_ANSWER = "It has a sodium lamp."
_DAY = 24 * 3600
_SECONDS_TO_START = 30


def check_hooks(ctx: Context) -> list[Check]:
    """One check for each thing that starts memstrata, here or for the user, and one of the log."""
    folder = ctx.workspace if isinstance(ctx.workspace, Path) else Path.home()
    checks = []
    for client in CLIENTS.values():
        found = list(finding.installed(client, folder))
        for installed in found:
            name = f"{client.name} {installed.part.holds}{' relay' * installed.relays}"
            checks.append(attempt(name, partial(_check, client, installed)))
        if gap := _gap(client, found):
            checks.append(Check(client.name, *gap))
    checks = checks or [Check("hooks", "ok", "none are installed; see `memstrata setup`")]
    if lines := hooks_log.lines_since(ctx.folders, _DAY):
        path = hooks_log.log_path(ctx.folders)
        detail = f"{len(lines)} in the last day, in {path}; the last: {lines[-1]}"
        checks.append(Check("hook errors", "warning", detail))
    return checks


def _check(client: Client, installed: Installed) -> Finding:
    path = installed.part.path
    for_user = client.project and not installed.root and not installed.relays
    again = f"run `memstrata setup {client.name}{' --user' if for_user else ''}`"
    if installed.fault:
        return "warning", f"{path} was not checked: {installed.fault}"
    for start in installed.starts:
        if shutil.which(start.words[0]) is None:
            return "failed", f"{path} runs {start.words[0]}, which is not there; {again}"
        if doubt := _doubt(client, installed, start):
            return "warning", f"{path} {doubt}; not called; {again}"
    hooks = [start for start in installed.starts if start.event in EVENTS.get(client.name, ())]
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if len(hooks) < len(installed.starts):
                version = [*program_in(installed.starts[-1].words), "--version"]
                _call(version, "", "the server", _SECONDS_TO_START, Path(scratch))
            seconds = [
                _try_event(client.name, start, Path(scratch, str(number)))
                for number, start in enumerate(hooks)
            ]
        except MemstrataError as error:
            return "failed", f"{path}: {error}; {again}"
    if not hooks:
        return "ok", f"the program in {path} starts"
    events = {start.event for start in hooks}
    if missing := {name: when for name, when in EVENTS[client.name].items() if name not in events}:
        minor = set(missing.values()) <= {"subagent", "reply"}
        return "warning" if minor else "failed", f"{path} lacks {', '.join(missing)}; {again}"
    if installed.disabled:
        return "warning", f"they work, but {path} sets disableAllHooks"
    return "ok", f"all {len(hooks)} in {path} work; the slowest took {max(seconds):.2f} s"


def _doubt(client: Client, installed: Installed, start: Start) -> str | None:
    """Why a command is not to be run. A project's files may have come with a clone."""
    program = program_in(start.words)
    if not program or (installed.root and program not in (this_program(), (NAME,))):
        return f"runs another program or copy, {start.words[0]}"
    if installed.root and start.event and start.entry:
        shell = _shell(client.name, start)
        if start.entry["command"] != shells.join(start.words, shell):
            return f"has a command that is not quoted as `setup` does it for a {shell} shell"
    return None


def _gap(client: Client, found: list[Installed]) -> Finding | None:
    """What is amiss between a client's parts, though each may work."""
    again = f"run `memstrata setup {client.name}`"
    hooks = [installed for installed in found if any(start.event for start in installed.starts)]
    servers = [
        installed for installed in found if isinstance(installed.part, Server) and installed.starts
    ]
    for server in servers:
        start = server.starts[0]
        beside = (
            hook for hook in hooks if hook.root == server.root and hook.relays == server.relays
        )
        ours = (
            hook
            for installed in beside
            for hook in installed.starts
            if not _doubt(client, installed, hook)
        )
        if any(hook.entry and _store_of(hook) != _store_of(start) for hook in ours):
            return "failed", f"its hooks and {server.part.path} name different stores; {again}"
        passed = sequence(start.entry.get("env_vars"))
        if client.name == "codex" and "MEMSTRATA_DATABASE_URL" not in passed:
            user = " with --user" * (not server.root)
            cause = "does not pass on the variables that choose the store"
            return "warning", f"{server.part.path} {cause}; {again}{user}"
    root = next((hook.root for hook in hooks if hook.root), None)
    if root and not any(_reaches(client, hook, root) for hook in hooks):
        return "warning", f"no hook runs when it is started in a subfolder or a worktree; {again}"
    return None


def _reaches(client: Client, hooks: Installed, root: Path) -> bool:
    if hooks.relays:
        return relay.options_in(root, client.projects_file) is not None
    return hooks.root is None or hooks.part.path.name == "settings.local.json"


def _store_of(start: Start) -> tuple[object, object]:
    after = dict(zip(start.words, start.words[1:], strict=False))
    home = after.get("--home") or mapping(start.entry.get("env")).get("MEMSTRATA_HOME")
    return after.get("-s") or after.get("--stack"), home


def _shell(client: str, start: Start) -> shells.Shell:
    if client == "claude-code":
        return "powershell" if start.entry.get("shell") == "powershell" else "posix"
    return shells.native()


def _try_event(client: str, start: Start, home: Path) -> float:
    """Send one event, see that it had its effect, and return the seconds that it took."""
    name = start.event or ""
    moment, project = EVENTS[client][name], home / "project"
    project.mkdir(parents=True)
    ctx = open_context(DEFAULT_STACK, project, home, database_url="")
    # These take the place of the command's own options.
    options = [f"--home={home}", f"--stack={DEFAULT_STACK}", f"--workspace={project}"]
    words = [*start.words, *options, "--projects="]
    if start.entry:
        shell, added = _shell(client, start), words[len(start.words) :]
        line = f"{start.entry['command']} {shells.join(added, shell).removeprefix('& ')}"
        words = shells.invocation(line, shell)
    with closing(ctx.store.db):
        entries.remember(ctx, _FACT)
        started = time.monotonic()
        output = _call(words, _event(client, name, project), name, TIMEOUTS[moment] + 5, home)
        seconds = time.monotonic() - started
        captured = {memory.content for memory in reading.list_raw(ctx)}
        waits = Injector(ctx, "doctor").awaits_start
    if logged := hooks_log.lines_since(find_folders(home), _DAY):
        raise MemstrataError(f"{name} failed: {logged[-1]}")
    if moment in ("start", "prompt", "subagent") and _FACT not in output and not waits:
        raise MemstrataError(f"{name} did not return a stored memory")
    captures = moment == "stop" or (client in WITH_TRANSCRIPT and moment in ("compact", "end"))
    if captures and _ANSWER not in captured:
        raise MemstrataError(f"{name} did not capture the conversation")
    return seconds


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
        fields |= {"prompt_response": _ANSWER, "text": _ANSWER, "last_assistant_message": _ANSWER}
    return json.dumps(fields)
