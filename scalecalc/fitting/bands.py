"""Reduces the fits and their resamples to the few figures that a law keeps as its bands."""

import numpy as np

from scalecalc.fitting.bootstrap import central_range
from scalecalc.fitting.diagnosis import count_distinct
from scalecalc.fitting.forms import FitForm, Solution
from scalecalc.fitting.surface import Surface, log_predictions
from scalecalc.models.arithmetic import Array
from scalecalc.models.law import CONSTANTS, LossModel
from scalecalc.models.uncertainty import SizeRange, Uncertainty

# Real runs leave any fitted law as they grow, which resampling cannot see. These are the
# half-widths that a decade adds on public runs: `benchmarks/fit_accuracy.py` calibrates them.
# Runs that pin a law down get the first; others get the second for each unit of `looseness`.
FORM_DRIFT: dict[FitForm, float] = {"default": 0.02, "chinchilla": 0.032}
LOOSE_DRIFT = 0.1

# A few runs can be fitted almost exactly, so their scatter is pooled with a usual one.
_USUAL_SCATTER, _USUAL_RUNS = 0.02, 3
_BUDGET_DECADES = np.array([-6, -3, -2, -1, 0, 1, 3, 6])  # from the largest run


def bands(
    solutions: dict[FitForm, Solution], resamples: dict[FitForm, Array]
) -> dict[FitForm, Uncertainty]:
    surface = solutions["default"].surface
    flops, ratios = surface.flops, surface.tokens / surface.params
    sizes = _size_ranges(solutions, resamples)
    best_forecast = _forecasts(surface, solutions["default"].point[None], decades=1)
    loose = looseness(solutions["default"].law, surface.params, surface.tokens)

    uncertainties = {}
    for form, solution in solutions.items():
        low, high = central_range(_forecasts(surface, resamples[form], decades=2))
        unsteadiness = (high - low).mean() / 4  # a half-width for each decade
        bias = np.abs(_forecasts(surface, solution.point[None], decades=1) - best_forecast).mean()
        uncertainties[form] = Uncertainty(
            scatter=_scatter(solution),
            drift=float(np.linalg.norm([unseen_drift(form, loose), unsteadiness, bias])),
            flops=(float(flops.min()), float(flops.max())),
            ratios=(float(ratios.min()), float(ratios.max())),
            sizes=sizes,
        )
    return uncertainties


def looseness(law: LossModel, params: Array, tokens: Array) -> float:
    """How much of a forecast these runs leave open: about 0.1 at best, and over 1 at worst.

    Only the loss above the floor can still fall, so a forecast errs in proportion to its share,
    and runs that show no floor leave all of it open. How it tails off is told by the span of
    compute and by the runs for each constant, whose variances add. Resampling misses this, since
    the prior and the floor's bound hold every resample of such runs in the same place.
    """
    above_floor = 1 - law.plain.E / law.loss(params, tokens).min()
    decades = np.ptp(np.log10(params * tokens))
    variance = 1 / (1 + decades) + len(CONSTANTS) / count_distinct(params, tokens)
    return float(above_floor * np.sqrt(variance))


def unseen_drift(form: FitForm, loose: float) -> float:
    """The half-width that a decade adds, beyond what resampling shows."""
    return max(FORM_DRIFT[form], LOOSE_DRIFT * loose)


def pooled_scatter(miss: float, runs: int, constants: int) -> float:
    """The miss to expect of new runs, from that of the runs that these constants were fitted on."""
    squares = runs * miss**2 + _USUAL_RUNS * _USUAL_SCATTER**2
    return float(np.sqrt(squares / (runs - constants + _USUAL_RUNS)))


def _size_ranges(
    solutions: dict[FitForm, Solution], resamples: dict[FitForm, Array]
) -> tuple[SizeRange, ...]:
    """At each of a few budgets, the sizes that span every form's optimum and its 90% range."""
    surface = solutions["default"].surface
    budgets = surface.flops.max() * 10.0**_BUDGET_DECADES
    log_sizes = []
    for form, solution in solutions.items():
        log_sizes.append(central_range(surface.log_optimal_params(resamples[form], budgets)))
        log_sizes.append(surface.log_optimal_params(solution.point[None], budgets))
    sizes = np.exp(np.vstack(log_sizes).clip(-200, 200))
    rows = np.column_stack([budgets, sizes.min(axis=0), sizes.max(axis=0)])
    return tuple(SizeRange(*row) for row in rows.tolist())


def _scatter(solution: Solution) -> float:
    """The miss that nine runs in ten stay under, allowing for what the constants soak up."""
    runs, weights = len(solution.surface), solution.objective.weights
    miss = np.quantile(np.abs(solution.residuals), 0.9, weights=weights, method="inverted_cdf")
    return pooled_scatter(float(miss), runs, solution.objective.free)


def _forecasts(surface: Surface, points: Array, decades: float) -> Array:
    """Log loss this far beyond the largest run, at a low, a middling and a high ratio."""
    log_ratios = np.quantile(surface.data - surface.size, [0.1, 0.5, 0.9])
    log_product = (surface.size + surface.data).max() + decades * np.log(10)
    return log_predictions(points, (log_product - log_ratios) / 2, (log_product + log_ratios) / 2)
