"""Reduces a fit and its resamples to the few figures that a law keeps as its bands."""

from collections.abc import Iterable

import numpy as np

from scalecalc.core.search import Array
from scalecalc.core.uncertainty import SizeRange, Uncertainty
from scalecalc.fitting.bootstrap import central_range
from scalecalc.fitting.forms import Form, Solution
from scalecalc.fitting.surface import Surface, log_predictions

# Real runs leave any fitted law as they grow, which resampling cannot see. These are the
# half-widths that a decade adds on public runs: `benchmarks/fit_accuracy.py` calibrates them.
FORM_DRIFT: dict[Form, float] = {"default": 0.012, "chinchilla": 0.03}
LEAST_SCATTER = 0.005  # a few runs can be fitted exactly, but no run repeats exactly

_PROBE_DECADES = 2
_BUDGET_DECADES = np.array([-6, -3, -2, -1, 0, 1, 3, 6])  # from the largest run


def bands(
    solution: Solution, resamples: Array, form_drift: float, sizes: tuple[SizeRange, ...]
) -> Uncertainty:
    surface = solution.surface
    flops, ratios = surface.flops, surface.tokens / surface.params
    return Uncertainty(
        scatter=float(np.hypot(_scatter(solution), LEAST_SCATTER)),
        drift=float(np.hypot(form_drift, _resampled_drift(surface, resamples))),
        flops=(float(flops.min()), float(flops.max())),
        ratios=(float(ratios.min()), float(ratios.max())),
        sizes=sizes,
    )


def size_ranges(fits: Iterable[tuple[Solution, Array]]) -> tuple[SizeRange, ...]:
    """At each of a few budgets, the sizes that span every fit's optimum and its 90% range."""
    log_sizes = []
    for solution, resamples in fits:
        surface = solution.surface
        budgets = surface.flops.max() * 10.0**_BUDGET_DECADES
        log_sizes.append(central_range(surface.log_optimal_params(resamples, budgets)))
        log_sizes.append(surface.log_optimal_params(solution.point[None], budgets))
    sizes = np.exp(np.vstack(log_sizes).clip(-200, 200))
    rows = np.column_stack([budgets, sizes.min(axis=0), sizes.max(axis=0)])
    return tuple(SizeRange(*row) for row in rows.tolist())


def _scatter(solution: Solution) -> float:
    """The miss that nine runs in ten stay under, allowing for what the constants soak up."""
    runs, weights = len(solution.surface), solution.objective.weights
    miss = np.quantile(np.abs(solution.residuals), 0.9, weights=weights, method="inverted_cdf")
    return float(miss * np.sqrt(runs / max(runs - solution.objective.free, 1)))


def _resampled_drift(surface: Surface, resamples: Array) -> float:
    """How fast the resamples' forecasts part, along the runs' own tokens per parameter."""
    log_ratios = np.quantile(surface.data - surface.size, [0.1, 0.5, 0.9])
    log_product = (surface.size + surface.data).max() + _PROBE_DECADES * np.log(10)
    size, data = (log_product - log_ratios) / 2, (log_product + log_ratios) / 2
    low, high = central_range(log_predictions(resamples, size, data))
    return float((high - low).mean() / 2 / _PROBE_DECADES)
