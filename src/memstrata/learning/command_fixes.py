"""Telling, from the steps that an agent took, which command worked where another had failed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memstrata.domain.work import Step
from memstrata.text.redaction import MARKER

_REACH = 8
"""Steps after a failure in which its fix is looked for."""
_MOST_BEFORE = 2
_ALIKE = 0.5
_ONLY_LOOKS = re.compile(
    r"(?:cat|cd|diff|du|echo|file|find|grep|head|less|ls|printf|ps|pwd|rg|sed|sleep|sort|stat|tail"
    r"|test|tree|true|type|wc|which|awk|env|lsof|command -v|\["
    r"|git (?:status|diff|log|show|branch|blame|grep|ls-files|remote|rev-parse))(?: |$)"
    r"|.* (?:--help|--version)$"
)
_PLUMBING = re.compile(r" *\d?>(?:&\d| ?/dev/null)| *\| *(?:tail|head|grep|tee|less)\b[^&;]*")
_WRONG_COMMAND = re.compile(
    r"(?i)not found|not recogni[sz]ed|unrecogni[sz]ed|unknown (?:\w+ )?(?:command|option|flag|task)"
    r"|no such (?:file|command|option|task)|no module named|no rule to make|missing script|usage:"
    r"|invalid (?:option|choice)|unexpected argument|does not contain recipe|permission denied"
)
_CODE_IS_WRONG = re.compile(r"(?i)\b\d+ (?:tests? )?fail|assert|^FAIL|expected")
# These work by overriding a safeguard or by destroying something, which is for one occasion only.
_RECKLESS = re.compile(
    r"--force\b|--no-verify|--hard|--insecure|--break-system-packages|\bpush\b.* -f\b|\brm -\w*[rf]"
    r"|\bsudo |\| *(?:ba|z)?sh\b|\bchmod (?:-R )?777|\bdropdb\b"
)


class Fix(NamedTuple):
    failed: Step
    worked: str
    first: int
    last: int
    """The places of the failure and of the success among the steps."""

    def __str__(self) -> str:
        error = f": {self.failed.error}" if self.failed.error else ""
        return f"`{self.worked}` worked after `{plain(self.failed.subject)}` failed{error}"


def plain(command: str) -> str:
    """The command without the parts that only trim its output."""
    return _PLUMBING.sub("", command).strip()


def only_looks(command: str) -> bool:
    return not _parts(command)


def fixes(steps: Sequence[Step]) -> Iterator[Fix]:
    """Find the fixes. If one success ends several failures, it is paired with the first."""
    taken = -1
    for first, step in enumerate(steps):
        is_open = first > taken and step.action == "failed" and _can_be_run(step)
        if is_open and (fix := _fix_of(steps, first)) and not _RECKLESS.search(fix.worked):
            taken = fix.last
            yield fix


def _fix_of(steps: Sequence[Step], first: int) -> Fix | None:
    failed = steps[first]
    job, edited = _parts(failed.subject), False
    between: list[int] = []
    for last, step in enumerate(steps[first + 1 : first + 1 + _REACH], first + 1):
        edited = edited or step.action == "edited"
        if step.action != "ran" or not _can_be_run(step):
            continue
        parts = _parts(step.subject)
        if parts[: len(job)] == job and _folder(step) == _folder(failed):
            # The same command worked, thanks to an edit or to what was run in between.
            if edited or not 0 < len(between) <= _MOST_BEFORE:
                return None
            before = [plain(steps[place].subject) for place in between]
            return Fix(failed, " && ".join([*before, plain(failed.subject)]), first, last)
        if _does_the_same(failed, step, edited=edited):
            return Fix(failed, plain(step.subject), first, last)
        between.append(last)
    if between and not edited and _stands_in_for(failed, steps[between[0]]):
        return Fix(failed, plain(steps[between[0]].subject), first, between[0])
    return None


def _does_the_same(failed: Step, worked: Step, *, edited: bool) -> bool:
    old, new = _words(failed), _words(worked)
    common = set(old) & set(new)
    if len(common) < _ALIKE * len(set(old)):
        return False
    added = [word for word in new if word not in common]
    run_otherwise = new[0] in added or _folder(failed) != _folder(worked)
    if edited:
        return run_otherwise
    # If only the operands differ, it is another job, such as one test after the whole suite.
    other_options = any(word.startswith("-") for word in set(old) ^ set(new))
    other_options = other_options and not _CODE_IS_WRONG.search(failed.error)
    return run_otherwise or other_options or bool(_WRONG_COMMAND.search(failed.error))


def _stands_in_for(failed: Step, worked: Step) -> bool:
    """Whether another program took the place of one that is not to be used here."""
    installs = {"install", "add"} & (set(_words(worked)) - set(_words(failed)))
    return bool(_WRONG_COMMAND.search(failed.error)) and not installs


def _can_be_run(step: Step) -> bool:
    cut = step.subject.endswith(" ...") or step.subject.startswith(MARKER)
    return not cut and not only_looks(step.subject)


def _parts(command: str) -> list[str]:
    parts = (part.strip() for part in re.split(r"&&|\|\||;", plain(command)))
    return [part for part in parts if part and not _ONLY_LOOKS.match(part)]


def _words(step: Step) -> list[str]:
    return " ".join(_parts(step.subject)).split()


def _folder(step: Step) -> str:
    moved = re.match(r"cd (\S+)", step.subject)
    return moved[1] if moved else ""
