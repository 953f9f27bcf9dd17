"""A day's use, with its system calls traced: native libraries do not go through Python's hooks."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from tests.transcripts import claude_line, jsonl

_WRITE = re.compile(r"O_WRONLY|O_RDWR|O_CREAT|^\d+ +(mkdir|rename|unlink|link|symlink|creat)")


def day(tmp_path, workspace):
    """Each command's words, and its input."""
    transcript = tmp_path / "s1.jsonl"
    transcript.write_text(jsonl(claude_line("u1", "user", "We deploy on Tuesdays.", workspace)))
    event = {"session_id": "s1", "cwd": str(workspace), "transcript_path": str(transcript)}
    for name in ("SessionStart", "UserPromptSubmit", "Stop"):
        said = {"hook_event_name": name, "prompt": "Which day do we deploy?"}
        yield "hook claude-code", json.dumps(event | said)
    yield "remember 'Deploys need the office VPN.'", ""
    yield "ingest", "- Staging is wiped on Sundays."
    client = {"name": "test", "version": "1"}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    yield "mcp", jsonl({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
    for words in ("search release", "load", "maintain", "doctor", "export"):
        yield words, ""


@pytest.mark.embedder
@pytest.mark.sqlite_only
def test_a_day_of_use_opens_no_connection_and_writes_only_our_folders(
    open_elsewhere, command, home, tmp_path, workspace
):
    if not shutil.which("strace"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("strace is not installed")
    warm = open_elsewhere()
    warm.remember("This brings the model into the cache.")
    warm.reindex()
    (scratch := tmp_path / "scratch").mkdir()
    # Nothing inherited may turn a library's telemetry off for us.
    kept = ("PATH", "HOME", "HF_HOME", "HF_HUB_CACHE", "MEMSTRATA_HOME")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    environment |= {"TMPDIR": str(scratch), "PYTHONDONTWRITEBYTECODE": "1"}
    script = " && ".join(
        f"printf %s {shlex.quote(given)} | {shlex.join(command)} {words}"
        for words, given in day(tmp_path, workspace)
    )
    trace = ["strace", "-fy", "--seccomp-bpf", "-e", "trace=%network,%file", "-o", tmp_path / "log"]
    done = subprocess.run([*trace, "sh", "-c", script], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    calls = (tmp_path / "log").read_text().splitlines()

    assert any("model_quantized.onnx" in call for call in calls)
    assert [call for call in calls if re.search(r"(connect|send\w*)\(.*AF_INET", call)] == []
    writes = [call for call in calls if _WRITE.search(call) and "resumed>" not in call]
    ours = (str(home), str(scratch), "/dev/null", "/dev/tty")
    assert len(writes) > 10
    assert [call for call in writes if not any(folder in call for folder in ours)] == []
    assert list(scratch.iterdir()) == []
