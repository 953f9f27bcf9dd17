import numpy as np
import pytest

from memstrata.learning.clustering import cluster, lifts, unit


def blobs(count, size, noise=0.7, seed=0):
    rng = np.random.default_rng(seed)
    centres = np.repeat(rng.normal(size=(count, 128)), size, axis=0)
    return unit(centres + noise * rng.normal(size=centres.shape))


@pytest.mark.parametrize(("count", "size"), [(0, 1), (1, 1), (5, 4), (3, 300), (800, 4)])
def test_planted_groups_are_found(count, size):
    found = cluster(blobs(count, size), 0.45)
    planted = [list(range(start, start + size)) for start in range(0, count * size, size)]
    assert sorted(row for group in found for row in group) == list(range(count * size))
    assert sum(group in found for group in planted) >= 0.98 * count


def test_thousands_of_copies_are_one_group():
    assert len(cluster(blobs(1, 2500, noise=0), 0.45)) == 1


def test_a_chain_of_neighbours_is_not_one_group():
    angles = np.linspace(0, np.pi, 12)
    rows = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
    assert not any({0, 11} <= set(group) for group in cluster(rows, 0.5))


def test_what_all_rows_share_does_not_join_them():
    rows = unit(blobs(10, 5, noise=0.4) + blobs(1, 1, seed=1))
    assert len(cluster(rows, 0.45)) < 10
    assert len(cluster(rows, 0.45, lifts(rows, usual=0.2))) == 10


def pair_among_strangers(shared, similarity):
    """Rows 0 and 1 are that similar, and hold `shared` of what the forty others have in common."""
    common = np.array([shared] * 2 + [0.35] * 40)
    particular = np.zeros(42)
    particular[:2] = np.sqrt(similarity - shared**2)
    own = np.diag(np.sqrt(1 - common**2 - particular**2))
    return unit(np.column_stack([common, particular, own]))


@pytest.mark.parametrize(("shared", "similarity", "joins"), [(0.6, 0.48, False), (0, 0.42, True)])
def test_a_bland_pair_must_be_closer_than_a_distinctive_one(shared, similarity, joins):
    rows = pair_among_strangers(shared, similarity)
    assert ([0, 1] in cluster(rows, 0.45, lifts(rows, usual=0.2))) == joins


def test_rows_outside_a_prevailing_subject_are_not_let_off():
    rows = np.vstack([blobs(1, 40), blobs(10, 1, seed=1)])
    assert not lifts(rows, usual=0.2)[40:].any()
