"""Recall@10 when LoCoMo is recast in shapes that the ranker was not fitted on, beside plain BM25.

It checks that the ranker's gains do not hang on the layout of one data set.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from statistics import mean

from locomo import read_samples
from recall import memstrata, plain_bm25, scratch_stack


def short_messages(sample):
    """Every clause is a message of its own. Finding any clause of a turn finds the turn."""
    messages = [
        turn | {"id": f"{turn['id']}/{number}", "text": clause}
        for turn in sample.messages
        for number, clause in enumerate(re.split(r"(?<=[.!?,])\s+", turn["text"].strip()))
    ]
    return replace(sample, messages=messages)


def one_conversation(sample):
    """No breaks between sessions."""
    return replace(sample, messages=[turn | {"conversation": "all"} for turn in sample.messages])


def anonymous(sample):
    """The speakers are `user` and `assistant`, and every message has the same time."""
    first, time = sample.messages[0]["speaker"], sample.messages[0]["time"]
    messages = [
        turn | {"speaker": "user" if turn["speaker"] == first else "assistant", "time": time}
        for turn in sample.messages
    ]
    return replace(sample, messages=messages)


def half_as_records(sample):
    """Search a stack in which every other session is stored as separate facts."""
    recorded = recorded_refs(sample)
    with scratch_stack() as stack:
        refs = {}
        for turn in sample.messages:
            if turn["id"] in recorded:
                fact = stack.remember(
                    f"{turn['speaker']}: {turn['text']}", occurred_at=turn["time"]
                )
                refs[fact.id] = turn["id"]
        stack.ingest([turn for turn in sample.messages if turn["id"] not in recorded])
        for question in sample.questions:
            hits = stack.search(question.text, track_access=False)
            yield [hit.memory.ref or refs[hit.memory.id] for hit in hits]


def recorded_refs(sample):
    sessions = list(dict.fromkeys(turn["conversation"] for turn in sample.messages))[::2]
    return {turn["id"] for turn in sample.messages if turn["conversation"] in sessions}


def answers(system, samples):
    return [
        (sample, question, [ref.partition("/")[0] for ref in refs])
        for sample in samples
        for question, refs in zip(sample.questions, system(sample), strict=True)
    ]


def recall(answered, counts=lambda sample, question: True):
    return mean(
        question.recall(refs) for sample, question, refs in answered if counts(sample, question)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="a file in the layout of locomo10.json")
    samples = read_samples(parser.parse_args().path)
    print(f"{'':32}{'memstrata':>12}{'plain BM25':>12}")

    def show(name, *figures):
        print(f"{name:32}" + "".join(f"{figure:12.3f}" for figure in figures), flush=True)

    for shape in (short_messages, one_conversation, anonymous):
        shaped = [shape(sample) for sample in samples]
        figures = (recall(answers(system, shaped)) for system in (memstrata, plain_bm25))
        show(shape.__name__.replace("_", " "), *figures)
    mixed = [answers(system, samples) for system in (half_as_records, plain_bm25)]
    for name, counts in {
        "records": lambda sample, question: question.evidence <= recorded_refs(sample),
        "messages": lambda sample, question: question.evidence.isdisjoint(recorded_refs(sample)),
    }.items():
        show(f"mixed, evidence in {name}", *(recall(answered, counts) for answered in mixed))


if __name__ == "__main__":
    main()
