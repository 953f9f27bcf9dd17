"""Fit the ranker's weights on LoCoMo, and measure them on samples that the fit has not seen.

Each sample in turn is left out, and ranked with weights fitted on the others. The fit is a softmax
over each question's candidates, with no weight below zero. The weights printed last come from all
samples, for `domain/search/ranking.py`.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np
from locomo import TOP, Question, read_samples

from memstrata.capture.ingest import ingest
from memstrata.core.opening import open_context
from memstrata.domain.search import ranking
from memstrata.domain.search.query import Query
from memstrata.domain.view import Filter
from memstrata.recall import search, vectors

SHRINKAGE = 0.5


@dataclass(frozen=True)
class Case:
    question: Question
    query: Query
    pool: list
    refs: dict

    def recall(self, weights):
        ranked = ranking.rank(self.query, self.pool, TOP, weights)
        return self.question.recall([self.refs[item.candidate.entry.seq] for item in ranked])

    def example(self, signals):
        """The candidates' signals, and each one's share of the evidence."""
        evidence = self.question.evidence
        shares = [(self.refs[found.entry.seq] in evidence) / len(evidence) for found in self.pool]
        return np.array([signal(self.query, self.pool) for signal in signals]).T, np.array(shares)


def cases_of(ctx, sample, embedder):
    memories = ctx.store.memories.by_seq(ctx.store.index.seqs())
    refs = {seq: memory.ref for seq, memory in memories.items()}
    return [
        Case(question, *search.gather(ctx, question.text, Filter(), embedder), refs)
        for question in sample.questions
    ]


def fit(examples):
    """Newton's method, holding at zero each weight that would turn negative."""
    count = examples[0][0].shape[1]
    weights = np.zeros(count)
    for step in range(20):
        gradient, hessian = SHRINKAGE * weights, SHRINKAGE * np.eye(count)
        for values, shares in examples:
            odds = np.exp(values @ weights)
            chances = odds / odds.sum()
            centred = values - chances @ values
            gradient -= shares @ centred
            hessian += shares.sum() * (centred.T * chances) @ centred
        free = (weights > 0) | (gradient < 0)
        change = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        weights[free] = np.maximum(0, weights[free] - min(1, (step + 1) / 8) * change)
    return weights


def report(title, signals, cases):
    examples = {
        name: [case.example(signals) for case in group if case.pool]
        for name, group in cases.items()
    }

    def fitted(without=None):
        used = [one for name, group in examples.items() if name != without for one in group]
        return dict(zip(signals, fit(used).tolist(), strict=True))

    print(title)
    recalls = []
    for name, group in cases.items():
        weights = fitted(without=name)
        held_out = [case.recall(weights) for case in group]
        print(f"  {name} left out: {mean(held_out):.3f}")
        recalls += held_out
    gathered = sum(shares.sum() for group in examples.values() for _, shares in group)
    print(f"  held-out recall@{TOP}: {mean(recalls):.3f}")
    print(f"  evidence among the candidates: {gathered / len(recalls):.3f}")
    for signal, weight in fitted().items():
        print(f"    signals.{signal.__name__}: {weight:.2f},")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="a file in the layout of locomo10.json")
    with_vectors, keywords_only = {}, {}
    for sample in read_samples(parser.parse_args().path):
        with tempfile.TemporaryDirectory() as folder:
            ctx = open_context("fit", folder, folder, database_url="")
            ingest(ctx, sample.messages)
            with_vectors[sample.name] = cases_of(ctx, sample, vectors.embedder(ctx))
            keywords_only[sample.name] = cases_of(ctx, sample, None)
            ctx.store.db.close()
    report("WITH_VECTORS", list(ranking.WITH_VECTORS), with_vectors)
    report("KEYWORDS_ONLY", list(ranking.KEYWORDS_ONLY), keywords_only)


if __name__ == "__main__":
    main()
