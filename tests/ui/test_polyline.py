import numpy as np
import pytest

from scalecalc.ui.charts.polyline import corners, in_view

ACROSS = np.linspace(10, 560, 56)


def wandering(seed):
    """From nearly straight to jagged, as the seed goes up."""
    bends = np.random.default_rng(seed).normal(0, 0.01 * 1.4**seed, len(ACROSS))
    return tuple(bends.cumsum().cumsum().tolist())


@pytest.mark.parametrize("seed", range(20))
def test_pieces_miss_no_sample_by_a_tenth_of_a_pixel(seed):
    heights = wandering(seed)
    xs, ys = corners(10, 560, heights)
    assert (xs[0], xs[-1]) == (10, 560)
    assert np.interp(ACROSS, xs, ys) == pytest.approx(heights, abs=0.1 + 1e-9)


def test_a_straight_line_is_one_piece():
    assert corners(10, 560, tuple(300 - ACROSS / 2)) == ([10, 560], [295, 20])


@pytest.mark.parametrize("seed", range(10, 30))
def test_a_curve_is_cut_to_the_pieces_in_view(seed):
    heights, top, bottom = wandering(seed), 5, 40
    ends = np.array([heights[:-1], heights[1:]])
    seen = np.flatnonzero((ends.max(axis=0) >= top) & (ends.min(axis=0) <= bottom))
    first, last = in_view(heights, 0, 55, top, bottom)
    assert (first, last) == (seen[0], seen[-1] + 1) if len(seen) else first == last
