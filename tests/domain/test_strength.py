import math
from datetime import timedelta

import pytest

from memstrata.domain.strength import Curve, Decay, Vitals, curve_of, tier_of

DAY = 86_400


@pytest.mark.parametrize(
    ("strength", "tier"),
    [
        (1.0, "strong"),
        (0.8, "strong"),
        (0.79, "fading"),
        (0.5, "fading"),
        (0.49, "weak"),
        (0.2, "weak"),
        (0.19, "dormant"),
        (0.0, "forgotten"),
    ],
)
def test_tier_edges(strength, tier):
    assert tier_of(strength) == tier


def test_strength_halves_in_each_half_life():
    curve = curve_of(Vitals("episode", False, 60, 1.0, 0, 0), Decay())
    assert [curve.at(days * DAY) for days in (0, 60, 120)] == pytest.approx([1, 0.5, 0.25])


def test_a_clock_set_back_never_adds_strength():
    assert curve_of(Vitals("note", False, 60, 0.7, 100 * DAY, 0), Decay()).at(0) == 0.7


def test_falls_to_is_the_inverse_of_the_curve():
    curve = Curve(0.9, 1000, math.log(2) / timedelta(days=3).total_seconds(), 0.1)
    assert curve.at(curve.falls_to(0.3)) == pytest.approx(0.3)
    assert curve.falls_to(0.1) is None
