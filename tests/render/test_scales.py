import math
from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from sealboard.metrics.base import Metric
from sealboard.render.scales import linear, score_scale, time_scale

finite = st.floats(allow_nan=False, allow_infinity=False)


def test_an_axis_has_round_ticks():
    assert linear(0.61, 0.94).ticks[:2] == [(0.0, "0.60"), (14.3, "0.65")]
    assert [label for _, label in linear(-3, 4).ticks][2:5] == ["−1", "0", "1"]
    assert [label for _, label in linear(0, 2e5).ticks] == ["0", "50k", "100k", "150k", "200k"]


@given(finite, finite)
def test_any_two_scores_make_an_axis(a, b):
    scale = linear(min(a, b), max(a, b))
    assert 2 <= len(scale.ticks) <= 9
    assert 0 <= scale.at(min(a, b)) <= scale.at(max(a, b)) <= 100


def test_one_wild_score_does_not_squash_the_rest():
    error = Metric("error", "Error", lower_is_better=True, bounds=(0, math.inf))
    scale = score_scale(error, [(1, 2), (2, 3), (4, 5), (1e9, 2e9)])
    assert (scale.low, scale.high, scale.at(1e9)) == (1, 5, 100)


@given(st.integers(1, 500_000))
def test_a_time_axis_holds_its_times(hours):
    first = datetime(2026, 1, 31, 20, tzinfo=UTC)
    scale = time_scale(first, first + timedelta(hours=hours))
    assert scale.low <= first.timestamp() < first.timestamp() + 3600 * hours < scale.high
    assert 1 <= len(scale.ticks) <= 4 and scale.ticks[-1][0] < 100
