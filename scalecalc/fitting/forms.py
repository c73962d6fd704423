"""The two ways of fitting a law: the published recipe, and the one that forecasts best."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from scalecalc.fitting.optimizer import (
    HUBER_DELTA,
    Objective,
    Progress,
    grid_starts,
    minimize,
    stage,
)
from scalecalc.fitting.surface import ALPHA, BETA, GAMMA, Surface
from scalecalc.models.arithmetic import Array
from scalecalc.models.law import CONSTANTS, Law

FitForm: TypeAlias = Literal["default", "chinchilla"]
FORMS: tuple[FitForm, ...] = ("default", "chinchilla")

SEARCHED_RUNS = 1000  # a larger table is searched on a sample, and the result polished on all
# Grid points by rank: the best, and some further down that may lie in another valley.
_STARTS = [0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89]
_MOST_ROUNDS = 8
_SETTLED = 0.98  # a round that leaves this share of the noise is the last
_LEAST_STRAYING = 0.1
_TAME_SHARE = 0.95  # of the residuals, which are left as they are


@dataclass(frozen=True)
class Tuning:
    """The default form's settings, which `benchmarks/fit_accuracy.py` puts to the test."""

    emphasis: float = 2  # a run's weight is this power of its rank, from highest loss to lowest
    exponent: float = 0.25  # the usual γ·√(αβ): how fast reducible loss falls with scale
    exponent_spread: float = 0.1  # in natural logs
    gamma_spread: float = 0.5  # likewise, around γ = 1


TUNING = Tuning()


@dataclass(frozen=True)
class Solution:
    objective: Objective
    point: Array
    value: float
    tension: float = 0.0  # scales the prior to the runs' noise

    @property
    def surface(self) -> Surface:
        return self.objective.surface

    @property
    def law(self) -> Law:
        return self.surface.law(self.point)

    @property
    def residuals(self) -> Array:
        residuals: Array = self.surface.residuals(self.point[None])[0]
        return residuals


def fit_forms(surface: Surface, progress: Progress) -> dict[FitForm, Solution]:
    published = fit_published(surface, stage(progress, 0, 0.3))
    return {"default": fit_default(published, stage(progress, 0.3, 1)), "chinchilla": published}


def fit_published(surface: Surface, progress: Progress) -> Solution:
    """Hoffmann et al.'s objective: γ = 1, and every run counts the same."""
    sample = surface.sampled(SEARCHED_RUNS)
    starts = grid_starts(sample)[_STARTS]
    if sample is not surface:
        starts = _best(Objective(sample, np.ones(len(sample))), starts, progress).point[None]
    return _best(Objective(surface, np.ones(len(surface))), starts, progress)


def fit_default(published: Solution, progress: Progress, tuning: Tuning = TUNING) -> Solution:
    """Frees γ, favours the best runs, and leans toward the exponent that real runs usually show.

    The last two correct for runs that stray from the published form, and are applied as far as
    these runs do. The prior also counts in proportion to the noise, so exact runs give back their
    exact law. The noise is known only from a fit, so the two are refined in turn.
    """
    surface, straying = published.surface, _straying(published)
    # Ranked by fitted loss: ranking by measured loss would reward luck and typing errors.
    fitted = (published.residuals + surface.log_loss).round(9)
    ranks = len(surface) - np.searchsorted(np.sort(fitted), fitted)
    weights: Array = np.float_power(ranks, tuning.emphasis * straying)
    weights *= weights.sum() / (weights @ weights)  # they now sum to the effective number of runs

    anchor, prior = np.zeros(len(CONSTANTS)), np.zeros((2, len(CONSTANTS)))
    anchor[[ALPHA, BETA]] = np.log(tuning.exponent)
    prior[0, [ALPHA, BETA, GAMMA]] = (
        np.array([0.5, 0.5, 1]) * straying**0.5 / tuning.exponent_spread
    )
    prior[1, GAMMA] = 1 / tuning.gamma_spread

    solution, spare_runs = published, max(weights.sum() - published.objective.free, 1)
    for done in range(_MOST_ROUNDS):
        noise = weights @ np.abs(_tamed(solution.residuals)) / spare_runs
        tension = float(np.sqrt(noise * min(noise, HUBER_DELTA)))
        if done and tension >= _SETTLED * solution.tension:
            break
        objective = Objective(surface, weights, len(CONSTANTS), prior * tension, anchor)
        part = stage(progress, done / _MOST_ROUNDS, (done + 1) / _MOST_ROUNDS)
        solution = replace(_best(objective, solution.point[None], part), tension=tension)
    return solution


def _straying(published: Solution) -> float:
    """How much of the pattern in the residuals is more than chance, from 0.1 to 1.

    It is 1 − 1/F, for the F statistic of a cubic in log size and log tokens.
    """
    surface, residuals = published.surface, _tamed(published.residuals)
    cubic = np.column_stack(
        [surface.size**i * surface.data**j for i in range(4) for j in range(4 - i)]
    )
    coefficients, _, rank, _ = np.linalg.lstsq(cubic, residuals)
    pattern = cubic @ coefficients
    if len(surface) < 2 * rank or rank <= published.objective.free or not pattern.any():
        return 1  # too few runs to tell, and real ones do stray
    chance = np.sum((residuals - pattern) ** 2) / (len(surface) - rank)
    return max(
        _LEAST_STRAYING, float(1 - chance * (rank - published.objective.free) / (pattern @ pattern))
    )


def _tamed(residuals: Array) -> Array:
    """Clipped, so that one wild run does not pass for noise in them all."""
    limit = np.quantile(np.abs(residuals), _TAME_SHARE, method="lower")
    return residuals.clip(-limit, limit)


def _best(objective: Objective, starts: Array, progress: Progress) -> Solution:
    points, values = minimize(objective, starts, progress)
    return Solution(objective, points[values.argmin()], float(values.min()))
