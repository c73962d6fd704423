"""Tests whether runs with different labels really differ."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from scalecalc.models.arithmetic import Array

_SPLIT_CHANCE = 2e-4  # a table has many columns, and a wrong split costs the user half their runs
_CROSSING_CHANCE = 1e-6  # stricter, since a few runs at the ends can mimic a change with scale
_SMALLEST_GAP = 0.002  # in log loss, which is about the noise between seeds
_RUNS_PER_TERM = 3
_HIGHEST_DEGREE = 4
_TAMED_MISS = 3  # times the median miss
_TAMING_ROUNDS = 30
_LEAST_MIXED = 0.7  # the share of the labels' variance that size and tokens must leave open
_PLAIN_STEP = 0.9  # or else the share of the misses that the labels must explain


def recipes_differ(params: Array, tokens: Array, loss: Array, labels: NDArray[np.str_]) -> bool:
    """Whether the labels explain losses that no smooth surface in size and tokens can.

    It is an F test, first of a gap for each label, and then of a gap that changes with scale.
    """
    size, data, log_loss = (each - each.mean() for each in np.log([params, tokens, loss]))
    smooth = _basis(_smooth_terms(size, data))
    if len(loss) <= smooth.shape[1]:
        return False
    misses = _tamed_misses(smooth, log_loss)
    gaps = (labels[:, None] == np.unique(labels)).astype(float)
    if _follow_scale(smooth, gaps):
        return _explain(smooth, gaps, misses, least_share=_PLAIN_STEP)
    ranks = (np.searchsorted(np.sort(each), each)[:, None] / len(each) for each in (size, data))
    slopes = np.hstack([gaps, *((gaps - gaps.mean(axis=0)) * rank for rank in ranks)])
    return _explain(smooth, gaps, misses) or _explain(smooth, slopes, misses, _CROSSING_CHANCE)


def _smooth_terms(size: Array, data: Array) -> Array:
    """A polynomial with as many terms as the runs can bear, and at least a quadratic's."""
    degree = _HIGHEST_DEGREE
    while degree > 2 and (degree + 1) * (degree + 2) / 2 * _RUNS_PER_TERM > len(size):
        degree -= 1
    powers = [(i, j) for i in range(degree + 1) for j in range(degree + 1 - i)]
    return np.column_stack([size**i * data**j for i, j in powers])


def _tamed_misses(smooth: Array, log_loss: Array) -> Array:
    """Clipped, with no regard to labels, so that a diverged run neither makes nor hides a gap."""
    misses = _beyond(smooth, log_loss)
    for _ in range(_TAMING_ROUNDS):
        limit = _TAMED_MISS * np.median(np.abs(misses))
        clipped = misses.clip(-limit, limit)
        tamed = _beyond(smooth, clipped)
        misses += tamed - clipped
    return tamed


def _follow_scale(smooth: Array, gaps: Array) -> bool:
    """Whether size and tokens give the labels away, as they do `small` and `large`."""
    runs, terms = smooth.shape
    unexplained = np.sum(_beyond(smooth, gaps) ** 2) / (runs - terms)
    return bool(unexplained < _LEAST_MIXED * gaps.var(axis=0).sum())


def _explain(
    smooth: Array, extra: Array, misses: Array, level: float = _SPLIT_CHANCE, least_share: float = 0
) -> bool:
    """Whether the extra terms explain what the smooth ones miss, beyond chance."""
    both = _basis(np.hstack([smooth, extra]))
    added, spare = both.shape[1] - smooth.shape[1], len(misses) - both.shape[1]
    noise = _beyond(both, misses)
    if min(added, spare) < 1 or np.ptp(misses - noise) < _SMALLEST_GAP:
        return False
    share = 1 - (noise @ noise) / (misses @ misses)
    chance = betainc(spare / 2, added / 2, 1 - share)  # the F distribution's tail
    return bool(share > least_share and chance < level)


def _beyond(basis: Array, values: Array) -> Array:
    """What is left of `values` after a least-squares fit."""
    rest: Array = values - basis @ (basis.T @ values)
    return rest


def _basis(terms: Array) -> Array:
    """Orthonormal columns that span the same as `terms`."""
    left, strengths, _ = np.linalg.svd(terms, full_matrices=False)
    basis: Array = left[:, strengths > 1e-9 * strengths[0]]
    return basis
