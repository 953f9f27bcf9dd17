"""Fit the odds in `domain/prompts/prompt_gate.py` on the development part of the injection set.

    python -m benchmarks.fit_gate

It is a logistic regression in which a prompt counts by its best passage. Prompts are tried on
their own group, on the other groups, and in a large store; with short answers and with long ones.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from benchmarks import coding_talk, injection
from memstrata.domain.prompts import prompt_gate
from memstrata.domain.prompts.prompt_gate import Signs

FOLDS = 4
PENALTY = 0.1
MARGIN = 0.3
"""Taken off the constant, since noise costs more than a miss: the agent can still search."""


class Case(NamedTuple):
    setting: str
    prompt: str
    wanted: bool
    """Whether anything should be added."""
    weight: float
    signs: np.ndarray
    """A row for each passage of the relevant memories or, if none is wanted, of all results."""


def cases_of(m, setting, prompt, is_relevant, weight=1.0):
    """`is_relevant` tests a memory's text, and is None for a prompt that should get nothing."""
    rows = {True: [], False: []}

    def judge(asked, results, frequencies, size):
        examined = prompt_gate.examine(asked, results, frequencies, size)
        for found, passages in zip(results, examined, strict=True):
            rows[bool(is_relevant and is_relevant(found.text))] += [s for _, s in passages]
        return [None] * len(results)

    with mock.patch.object(prompt_gate, "judge", judge):
        m.injector("fit").for_prompt(prompt)
    right, wrong = (np.array(rows[label], float) for label in (True, False))
    if not is_relevant:
        return [Case(setting, prompt, False, weight, wrong)]
    # The labels do not say that all else is beside the point, so that counts for little.
    return [Case(setting, prompt, True, weight, right), Case("", prompt, False, 0.15, wrong)]


def collect(folder, long_answers):
    groups = injection.read_groups("dev", long_answers=long_answers)
    texts = {memory["id"]: memory["text"] for memories, _ in groups for memory in memories}
    tail = ", long answers" * long_answers

    def labelled(m, setting, prompt):
        relevant = {texts[label] for label in prompt["relevant"]}
        test = relevant.__contains__ if relevant else None
        return cases_of(m, setting + tail, prompt["prompt"], test)

    everything = [prompt for _, prompts in groups for prompt in prompts]
    for number, (memories, prompts) in enumerate(groups):
        with injection.opened(folder / str(number)) as m:
            injection.store(m, memories)
            for prompt in everything:
                if prompt in prompts:
                    yield from labelled(m, "5 memories", prompt)
                elif not long_answers:
                    weight = 0.15 if prompt["relevant"] else 0.4
                    yield from cases_of(m, "another group", prompt["prompt"], None, weight)
    with injection.opened(folder / "large") as m:
        for memories, _ in groups:
            injection.store(m, memories)
        # Other seeds than the benchmark's own.
        coding_talk.fill(m, 10_000 - len(texts), seed=3 + long_answers)
        for prompt in everything:
            yield from labelled(m, "10,000 memories", prompt)
        for prompt, words in coding_talk.recurring(24, seed=long_answers):
            has_all = lambda text, words=words: all(word in text for word in words)  # noqa: E731
            yield from cases_of(m, "recurring subjects", prompt, has_all, 0.5)


def fit(cases):
    cases = [case for case in cases if len(case.signs)]
    wanted, weights = np.array([(case.wanted, case.weight) for case in cases], float).T
    ridge = np.diag([0.0] + [PENALTY] * (len(Signs._fields) - 1))
    odds = np.array([name == "share" for name in Signs._fields], float)
    for _ in range(20):
        best = np.array([case.signs[np.argmax(case.signs @ odds)] for case in cases])
        chance = 1 / (1 + np.exp(-best @ odds))
        slope = best.T @ (weights * (chance - wanted)) + ridge @ odds
        curve = (best.T * (weights * chance * (1 - chance))) @ best + ridge
        odds -= 0.6 * np.linalg.solve(curve, slope)
    odds[0] -= MARGIN
    return odds


def main():
    with tempfile.TemporaryDirectory() as scratch:
        cases = [case for long in (False, True) for case in collect(Path(scratch, str(long)), long)]
    fold = {prompt: at % FOLDS for at, prompt in enumerate(sorted({c.prompt for c in cases}))}
    fitted = [fit([case for case in cases if fold[case.prompt] != n]) for n in range(FOLDS)]
    print("Share of prompts that pass, each judged by a fit that left it out:")
    for setting, wanted in sorted({(case.setting, case.wanted) for case in cases if case.setting}):
        passed = [
            len(case.signs) > 0 and max(case.signs @ fitted[fold[case.prompt]]) > 0
            for case in cases
            if (case.setting, case.wanted) == (setting, wanted)
        ]
        print(f"  {setting:30} {'relevant' if wanted else 'others':9} {np.mean(passed):6.1%}")
    print("ODDS =", Signs(*fit(cases).round(1).tolist()))


if __name__ == "__main__":
    main()
