"""How often a prompt gets its memory, and an unrelated one anything, as a stack grows.

    python benchmarks/gate.py [SIZE]...

The memories and prompts are the held-out coding set, among SIZE memories of a busy software
project. Its unrelated prompts are about coding too; the general ones are from the personal set.
Embedding 100,000 memories takes about ten minutes.
"""

import sys
from statistics import mean

import recall_sets
from recall import scratch_stack

from memstrata.recall import gate
from memstrata.recall.quotes import quotes_for
from memstrata.text.small_talk import has_subject

SIZES = (0, 5000, 100_000)


def given(m, prompt):
    groups = quotes_for(m._ctx, prompt, gate.PROMPT) if has_subject(prompt) else []
    return {quote.memory.id for group in groups for quote in group.quotes}


def found(m, prompt):
    return {hit.memory.id for hit in m.search(prompt, limit=5, track_access=False)}


def shares(sample, general):
    """For the hook and `search`: which related, unrelated and general prompts are answered."""
    with scratch_stack() as m:
        refs = sample.store(m)
        return [
            [
                [
                    not asked.evidence.isdisjoint(map(refs.get, ask(m, asked.text)))
                    for asked in sample.questions
                ],
                [bool(ask(m, prompt)) for prompt in sample.unrelated],
                [bool(ask(m, prompt)) for prompt in general],
            ]
            for ask in (given, found)
        ]


def main():
    groups = recall_sets.written("held-out")
    general = [prompt for sample in recall_sets.written("personal") for prompt in sample.unrelated]
    print(f"{'':8}{'related':>10}{'unrelated':>10}{'general':>10}")
    for size in map(int, sys.argv[1:] or SIZES):
        samples = [recall_sets.together(groups, size)] if size else groups
        results = [shares(one, general[n :: len(samples)]) for n, one in enumerate(samples)]
        print(f"Among {size:,}" if size else "In groups of about five")
        for name, own in zip(("hook", "search"), zip(*results, strict=True), strict=True):
            figures = [mean(x for part in parts for x in part) for parts in zip(*own, strict=True)]
            print(f"{name:8}" + "".join(f"{figure:10.2f}" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
