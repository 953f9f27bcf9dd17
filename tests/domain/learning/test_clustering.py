import numpy as np
import pytest

from memstrata.domain.learning.clustering import cluster, lifts, unit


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
