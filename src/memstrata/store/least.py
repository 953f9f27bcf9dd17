"""Picking the few least of very many small numbers."""

import numpy as np
from numpy.typing import NDArray

_SAMPLE_STEP = 16


def least(values: NDArray[np.integer], count: int, below: int | None = None) -> NDArray[np.intp]:
    """The places of the `count` least values, in order; among equals, the first."""
    # The least of a sample bound the least of all, and spare a selection over every value.
    sample = values[::_SAMPLE_STEP] if len(values) > 4 * _SAMPLE_STEP * count else values
    bound = np.partition(sample, count)[count] if len(sample) > count else values.max(initial=0)
    places = np.flatnonzero(values <= (bound if below is None else min(bound, below - 1)))
    return places[np.argsort(values[places], kind="stable")[:count]]
