"""Fit the ranker and the gate on several kinds of data, and measure each kind left out of the fit.

    python benchmarks/fit.py LOCOMO_JSON BEAM_JSON PREFEVAL_JSON

The ranker is a softmax over each question's candidates, with no weight below zero. The gate is a
logistic regression that tells a question's best evidence from the best hits of unrelated prompts.
The weights printed come from all kinds, for `recall/ranking.py` and `recall/gate.py`.
"""

import argparse
import tempfile
from dataclasses import dataclass
from statistics import mean

import numpy as np
import recall_sets

from memstrata import Memstrata
from memstrata.domain.strength import WEAK
from memstrata.domain.view import Filter
from memstrata.recall import gate, ranking, vectors
from memstrata.recall.gathering import Pool
from memstrata.recall.query import Query
from memstrata.text.small_talk import has_subject

# How many hits count, and how much the kind weighs in the fit of the ranker.
KINDS = {
    "locomo": (10, 3.0),
    "beam": (10, 1.5),
    "prefeval": (5, 0.7),
    "coding": (3, 0.2),
    "coding, large": (3, 0.5),
    "commits": (5, 1.0),
    "personal": (1, 0.2),
    "languages": (1, 0.2),
}
ANY_ONE_WILL_DO = ("coding", "coding, large", "commits")
NO_PROMPTS = ("commits",)
"""Their questions are not what anyone would type, so the gate is not fitted on them."""
UNRELATED_FOR_ONE = {"WITH_VECTORS": 3, "KEYWORDS_ONLY": 2.5}
"""The gate's prior: how many prompts have nothing to find, for each one that has.

It is lower with no vectors, where a stricter gate would give next to nothing.
"""
SHRINKAGE = 0.002
FLOORS = {"keywords": 1.0, "coverage": 0.5, "exact": 5.0, "meaning": 2.5}
"""Coding work quotes identifiers, and has its answers from the agent, more than these sets do."""


@dataclass(frozen=True)
class Case:
    text: str
    evidence: frozenset
    query: Query
    pool: list
    wanted: set
    """The candidates that are evidence."""

    def ranked(self, weights):
        return [item.candidate for item in ranking.rank(self.query, self.pool, weights)]


def cases_of(ctx, sample, refs, embedder):
    asked = [(one.text, one.evidence) for one in sample.questions]
    for text, evidence in asked + [(prompt, frozenset()) for prompt in sample.unrelated]:
        pool = Pool(ctx, text, Filter(view=ctx.view()), embedder, limit=10, least=WEAK)
        candidates = pool.gather()
        wanted = {found for found in candidates if refs.get(found.entry.memory) in evidence}
        yield Case(text, evidence, pool.query, candidates, wanted)


def recall(kind, cases, weights):
    def share(case):
        found = len(case.wanted.intersection(case.ranked(weights)[: KINDS[kind][0]]))
        return bool(found) if kind in ANY_ONE_WILL_DO else found / len(case.evidence)

    return mean(share(case) for case in cases if case.evidence)


def ranking_examples(kind, cases, signals):
    """Each question's candidates as rows of signals, and each one's share of the evidence."""
    asked = [case for case in cases if case.wanted]
    return [
        (
            np.array([signal(case.query, case.pool) for signal in signals], float).T,
            np.array([found in case.wanted for found in case.pool])
            * (KINDS[kind][1] / len(asked) / len(case.evidence)),
        )
        for case in asked
    ]


def fit_ranker(examples, floors):
    """Newton's method, holding at its floor each weight that would fall below it."""
    count, weights = len(floors), floors.copy()
    for step in range(12):
        gradient, hessian = SHRINKAGE * weights, SHRINKAGE * np.eye(count)
        for values, shares in examples:
            odds = np.exp(values @ weights)
            chances = odds / odds.sum()
            centred = values - chances @ values
            gradient -= shares @ centred
            hessian += shares.sum() * (centred.T * chances) @ centred
        free = (weights > floors) | (gradient < 0)
        change = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        weights[free] = np.maximum(floors[free], weights[free] - min(1, (step + 1) / 4) * change)
    return weights


def gate_examples(cases, weights):
    """For each prompt, the signs of the best hits that could be given: evidence, if it has any."""
    related, unrelated = [], []
    for case in cases:
        best = case.ranked(weights)[: gate.FIRST_HITS] if has_subject(case.text) else []
        best = [found for found in best if not found.repeats(case.query)]
        if case.evidence:
            # With no vectors, evidence that shares no word is beyond any gate.
            seen = [found for found in best if found.matches or found.similarity is not None]
            best = [found for found in seen if found in case.wanted]
        signs = np.array(gate.signs_of(case.query, best), float).reshape(
            -1, len(gate.Signs._fields)
        )
        (related if case.evidence else unrelated).append(signs)
    return related, unrelated


def fit_gate(examples, prior):
    """Each kind weighs the same."""
    groups = []
    for related, unrelated in examples:
        groups.append((np.vstack([signs[:1] for signs in related]), 1, 1))
        groups.append((np.vstack([signs[:3] for signs in unrelated]), 0, prior))
    values = np.vstack([rows for rows, *_ in groups])
    truth = np.concatenate([np.full(len(rows), label) for rows, label, _ in groups])
    counts = np.concatenate([np.full(len(rows), share / len(rows)) for rows, _, share in groups])
    weights, shrink = np.zeros(values.shape[1]), SHRINKAGE / 2 * np.eye(values.shape[1])
    for _ in range(15):
        chances = 1 / (1 + np.exp(-values @ weights))
        hessian = (values.T * (counts * chances * (1 - chances))) @ values + shrink
        gradient = values.T @ (counts * (chances - truth)) + shrink @ weights
        weights -= np.linalg.solve(hessian, gradient)
    return weights


def passing(prompts, weights):
    return mean(bool((signs @ weights >= gate.PROMPT.best).any()) for signs in prompts)


def alike(kind, other):
    return kind.partition(",")[0] == other.partition(",")[0]


def report(title, signals, cases):
    prior = UNRELATED_FOR_ONE[title]
    examples = {kind: ranking_examples(kind, group, signals) for kind, group in cases.items()}

    def ranker(without=""):
        used = [
            one for kind, group in examples.items() if not alike(kind, without) for one in group
        ]
        floors = np.array([FLOORS.get(signal.__name__, 0.0) for signal in signals])
        return dict(zip(signals, fit_ranker(used, floors).tolist(), strict=True))

    weights = ranker()
    gated = {kind: gate_examples(group, weights) for kind, group in cases.items()}
    taught = {kind: one for kind, one in gated.items() if kind not in NO_PROMPTS}
    odds = fit_gate(taught.values(), prior)
    print(f"{title}\n{'':16}{'recall':>18}{'passes the gate':>18}{'unrelated passes':>18}")
    print(f"{'':16}" + f"{'fitted':>9}{'left out':>9}" * 3)
    for kind, group in cases.items():
        others = fit_gate([one for name, one in taught.items() if not alike(name, kind)], prior)
        figures = [recall(kind, group, one) for one in (weights, ranker(without=kind))]
        figures += [passing(prompts, one) for prompts in gated[kind] for one in (odds, others)]
        print(f"{kind:13}@{KINDS[kind][0]:<2}" + "".join(f"{one:9.3f}" for one in figures))
    for signal, weight in weights.items():
        print(f"    signals.{signal.__name__}: {weight:.2f},")
    print("   ", gate.Signs(*odds.round(2).tolist()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paths", nargs=3, metavar="JSON")
    with_vectors, keywords_only = {}, {}
    for kind, samples in recall_sets.all_kinds(*parser.parse_args().paths).items():
        for sample in samples:
            with (
                tempfile.TemporaryDirectory() as folder,
                Memstrata("fit", folder, folder, database_url="") as m,
            ):
                ctx, ids = m._ctx, sample.store(m)
                refs = {seq: ids[name] for name, seq in ctx.store.memories.seqs(ids).items()}
                for cases, embedder in (
                    (with_vectors, vectors.embedder(ctx)),
                    (keywords_only, None),
                ):
                    cases.setdefault(kind, []).extend(cases_of(ctx, sample, refs, embedder))
    report("WITH_VECTORS", list(ranking.WITH_VECTORS), with_vectors)
    report("KEYWORDS_ONLY", list(ranking.KEYWORDS_ONLY), keywords_only)


if __name__ == "__main__":
    main()
