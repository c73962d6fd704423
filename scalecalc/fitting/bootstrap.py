"""Refits a law to resampled runs, to see how far its constants could have fallen otherwise."""

from dataclasses import replace

import numpy as np

from scalecalc.fitting.forms import SEARCHED_RUNS, Solution
from scalecalc.fitting.optimizer import Progress, grid_starts, minimize
from scalecalc.fitting.surface import HIGHEST, LOWEST
from scalecalc.models.arithmetic import Array

RESAMPLES = 200

_FEW_RUNS = 20  # below this, a resample's best fit is often far from the whole table's
_TOLERANCE = 1e-6


def resample(solution: Solution, progress: Progress, resamples: int = RESAMPLES) -> Array:
    """A fitted point for each resample, each run to convergence."""
    random = np.random.default_rng(0)
    objective, runs = solution.objective, len(solution.surface)
    if runs > SEARCHED_RUNS:
        return _resample_sample(solution, progress, resamples)

    counts = random.multinomial(runs, np.full(runs, 1 / runs), resamples)
    # The prior is redrawn too. Held still, it would pass for evidence.
    shifts = random.standard_normal((resamples, len(objective.pull))) * solution.tension
    anchors = objective.anchor + shifts @ np.linalg.pinv(objective.pull).T

    starts = solution.point[None]
    if runs < _FEW_RUNS and not len(objective.pull):
        starts = np.vstack([starts, grid_starts(solution.surface)[[0, 30]]])
    batch = replace(
        objective,
        weights=np.tile(counts * objective.weights, (len(starts), 1)),
        anchor=np.tile(anchors, (len(starts), 1)),
    )
    points, values = minimize(batch, starts.repeat(resamples, axis=0), progress, _TOLERANCE)
    best = values.reshape(-1, resamples).argmin(axis=0)
    fitted: Array = points[best * resamples + np.arange(resamples)]
    return fitted


def _resample_sample(solution: Solution, progress: Progress, resamples: int) -> Array:
    """Resamples a part of a large table. Errors shrink as the root of the number of runs."""
    objective, surface = solution.objective, solution.surface
    rows = surface.sample_rows(SEARCHED_RUNS)
    share = len(rows) / len(surface)
    part = replace(
        objective,
        surface=surface.sampled(SEARCHED_RUNS),
        weights=objective.weights[rows],
        pull=objective.pull * np.sqrt(share),
    )
    points = resample(replace(solution, objective=part), progress, resamples)
    deviations = (points - np.median(points, axis=0)) * np.sqrt(share)
    shrunk: Array = (solution.point + deviations).clip(LOWEST, HIGHEST)
    return shrunk


def central_range(samples: Array) -> Array:
    """The 5th and 95th percentiles along the first axis."""
    return np.quantile(samples, [0.05, 0.95], axis=0)
