"""The commands that an agent ran and the files that it edited, from a transcript's tool calls.

Of a command's output only one line of an error is kept, and of an edit only the path.
"""

import re
import shlex
from collections import deque
from dataclasses import replace
from typing import Any

from memstrata.capture.readers.entry import Entry
from memstrata.core.formats.json_lines import record_in
from memstrata.domain.names import clean
from memstrata.domain.work import Step
from memstrata.text.json_values import mapping, sequence, string, texts_of
from memstrata.text.redaction import redact

MOST_STEPS = 40
_COMMAND_CHARS = 300
_ERROR_CHARS = 160
_READ_CHARS = 4000

_SHELLS = (
    "bash",
    "powershell",
    "shell",
    "shell_command",
    "exec_command",
    "run_shell_command",
    "exec",
)
_EDITORS = ("edit", "multiedit", "write", "notebookedit", "replace", "write_file")
_PATHS = ("file_path", "notebook_path", "filePath", "path")
_EXIT_CODE = r"(?im)^(?:exit code:?|process exited with code) (-?\d+)$"
_NOT_RUN = (
    r"doesn't want to proceed|<tool_use_error>|Permission to use |requires approval"
    r"|\[Request interrupted|hook error|rejected by user"
)
_ERROR = (
    r"(?i)error|fatal|fail|panic|denied|refused|rejected|not found|no such|no module|cannot"
    r"|can't|could not|unable|unknown|invalid|missing|timed? ?out"
)
_FAILED_IN_PIPE = r"(?im)command not found|No module named|\b[1-9]\d* failed\b|^(?:error|fatal)\b"


class ToolCalls:
    """Reads the same lines as a transcript's reader, and gives each message the work before it."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, dict[str, Any]]] = {}
        self._done: deque[Step] = deque(maxlen=MOST_STEPS)
        self._line = 0
        self.since: int | None = None
        """Where the lines start whose work no message carries yet, if there are any."""

    def attach(self, entry: Entry) -> Entry:
        """The message of the line just read, with the work that was done since the last one."""
        inside = f"{entry.folder}/"
        work = tuple(
            step._replace(subject=step.subject.removeprefix(inside)) if entry.folder else step
            for step in self._done
        )
        self._done.clear()
        if entry.role == "user":
            self._open.clear()
        self.since = self._line if self._open else None
        return replace(entry, work=work) if work else entry

    def read(self, record: dict[str, Any], offset: int = 0) -> None:
        self._line = offset
        if "payload" in record:
            self._codex(mapping(record["payload"]))
        elif not record.get("isSidechain"):
            for block in sequence(mapping(record.get("message")).get("content")):
                self._claude_code(mapping(block))
        if self.since is None and (self._open or self._done):
            self.since = offset

    def add(self, tool: object, arguments: object, output: str, *, failed: bool) -> None:
        """A call with its result, from a client whose lines `read` does not know."""
        self._call("", tool, arguments)
        self._result("", output, failed=failed)

    def _claude_code(self, block: dict[str, Any]) -> None:
        if block.get("type") == "tool_use":
            self._call(block.get("id"), block.get("name"), block.get("input"))
        elif block.get("type") == "tool_result":
            output = "\n".join(texts_of(block.get("content")))
            self._result(block.get("tool_use_id"), output, failed=bool(block.get("is_error")))

    def _codex(self, payload: dict[str, Any]) -> None:
        item, call = mapping(payload.get("item")), payload.get("call_id")
        if item.get("type") == "CommandExecution":
            self._open.pop(string(item.get("id")), None)
            if isinstance(code := item.get("exit_code"), int):
                self._ran(item.get("command"), string(item.get("aggregated_output")), code != 0)
        elif item.get("type") == "FileChange" and item.get("status") == "completed":
            for path in mapping(item.get("changes")):
                self._edited(path)
        elif payload.get("type") == "function_call":
            self._call(call, payload.get("name"), record_in(string(payload.get("arguments"))))
        elif payload.get("type") == "function_call_output":
            # Older versions log no item, and give the exit code in JSON or in a heading.
            output = "\n".join(texts_of(payload.get("output")))
            heading, _, printed = output.partition("\nOutput:\n")
            wrapped = mapping(record_in(output)) if output.startswith("{") else {}
            stated = re.search(_EXIT_CODE, heading[:_READ_CHARS])
            code = stated[1] if stated else mapping(wrapped.get("metadata")).get("exit_code")
            if code is not None:
                self._result(
                    call, string(wrapped.get("output")) or printed, failed=str(code) != "0"
                )
            self._open.pop(string(call), None)

    def _call(self, call: object, tool: object, arguments: object) -> None:
        name, given = string(tool).lower(), mapping(arguments)
        if name in (*_SHELLS, *_EDITORS) and not given.get("run_in_background"):
            self._open[string(call)] = name, given

    def _result(self, call: object, output: str, *, failed: bool) -> None:
        name, given = self._open.pop(string(call), ("", {}))
        if name in _SHELLS and not (failed and re.search(_NOT_RUN, output[:_READ_CHARS])):
            self._ran(given.get("command") or given.get("cmd"), output, failed)
        elif name in _EDITORS and not failed:
            self._edited(next(filter(None, (string(given.get(field)) for field in _PATHS)), ""))

    def _ran(self, given: object, output: str, failed: bool) -> None:
        if not (command := _one_line(_command_line(given), _COMMAND_CHARS)):
            return
        if len(output) > 2 * _READ_CHARS:
            # Whole lines only: half of a secret would not be recognised.
            head, tail = output[:_READ_CHARS], output[-_READ_CHARS:]
            output = head.rpartition("\n")[0] + "\n" + tail.partition("\n")[2]
        # A pipe ends with the status of its last program, which is often `tail`.
        if failed or (
            re.search(r"\| *(?:tail|head)\b", command) and re.search(_FAILED_IN_PIPE, output)
        ):
            self._done.append(Step("failed", command, _error_line(output)))
        else:
            self._done.append(Step("ran", command))

    def _edited(self, path: str) -> None:
        step = Step("edited", _one_line(path, _COMMAND_CHARS))
        if step.subject and not (self._done and self._done[-1] == step):
            self._done.append(step)


def _command_line(given: object) -> str:
    words = [string(word) for word in sequence(given)]
    if words[-2:-1] in (["-lc"], ["-c"], ["-Command"]):
        return words[-1]
    return string(given) or shlex.join(words)


def _error_line(output: str) -> str:
    plain = re.sub(rf"{_EXIT_CODE}|\x1b\[[\d;]*m", "", output)
    lines = [line for line in redact(clean(plain)).splitlines() if line.strip()]
    telling = (line for line in lines if re.search(_ERROR, line) and line[0] not in " =_")
    return _one_line(next(telling, lines[0] if lines else ""), _ERROR_CHARS)


def _one_line(text: str, length: int) -> str:
    """Redacted before it is cut. What is cut ends in an ellipsis."""
    first, _, rest = (
        redact(clean(text[: 8 * _READ_CHARS])).replace("\\\n", " ").strip().partition("\n")
    )
    line = " ".join(first.split())
    return f"{line[:length]} ..." if rest or len(line) > length else line
