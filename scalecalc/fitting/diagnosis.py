"""Says what a set of runs cannot tell, and which runs would tell it."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from scalecalc.errors import InputError
from scalecalc.fitting.additions import SAME, Additions
from scalecalc.fitting.forms import Solution
from scalecalc.fitting.surface import ALPHA, BETA, FLOOR, GAMMA, HIGHEST, LOWEST, Surface
from scalecalc.models.arithmetic import Array
from scalecalc.models.uncertainty import Uncertainty
from scalecalc.units import fmt

FEWEST_RUNS = 6  # one more than the published form has constants

_NARROW = 3  # values within this factor give a slope but no bend
_FEW_RUNS = 12
_VAGUE_OPTIMUM = 10  # highest over lowest optimal size
_OPTIMUM_REACH = 10  # which is judged at this many times the largest run's compute
_VAGUE_FLOOR = 0.5  # the width of E's interval, as a share of the lowest loss
_OUTLIER_SIGMAS = 5
_SMALLEST_OUTLIER = 0.02


def count_distinct(params: Array, tokens: Array) -> int:
    """The runs that differ in size or tokens."""
    return len(np.unique(params + 1j * tokens))


def require_variety(params: Array, tokens: Array, additions: Additions | None = None) -> None:
    """Refuses runs from which no law can be identified, whatever their losses."""
    distinct, additions = count_distinct(params, tokens), additions or Additions(params, tokens)
    if distinct and _span(params) < SAME:
        if distinct >= FEWEST_RUNS or _span(tokens) >= SAME:
            raise InputError(
                f"These runs have one model size ({fmt.count(np.median(params))}), so they cannot "
                f"tell how loss falls with size: add {additions.other_sizes()}."
            )
    elif distinct and _span(tokens) < SAME:
        raise InputError(
            f"These runs have one token count ({fmt.count(np.median(tokens))}), so they cannot "
            f"tell how loss falls with data: add {additions.other_lengths()}."
        )
    elif distinct and _span(tokens / params) < SAME:
        raise InputError(
            f"These runs have one ratio ({fmt.number(np.median(tokens / params))} tokens per "
            "parameter), so they cannot tell the effect of size from that of data: add "
            f"{additions.other_lengths()}."
        )
    if distinct < FEWEST_RUNS:
        raise InputError(
            f"A fit needs at least {FEWEST_RUNS} runs that differ in size or tokens, and there "
            f"{'is' if distinct == 1 else 'are'} {distinct}: add runs until there are three sizes, "
            "each on two or more token counts."
        )


def require_falling_loss(published: Solution, additions: Additions) -> None:
    """A law can only fall, so on other runs it does no better than a constant."""
    typical_miss = np.median(np.abs(published.residuals))
    if typical_miss >= 0.9 * np.median(np.abs(published.surface.log_loss)):
        raise InputError(
            "Loss does not fall with size and tokens in these runs: check that the column is a "
            f"final loss, or add a larger run, such as {additions.larger()}."
        )


def find_outliers(residuals_by_form: Iterable[Array]) -> NDArray[np.intp]:
    """The runs that every form misses by far more than it misses the rest."""
    misses = np.abs(np.log1p(list(residuals_by_form)))
    # A Huber fit passes through one run for each constant, and those say nothing about noise.
    sigma = 1.4826 * np.median(np.sort(misses)[:, FEWEST_RUNS - 1 :], axis=1, keepdims=True)
    limit = np.maximum(_OUTLIER_SIGMAS * sigma, _SMALLEST_OUTLIER)
    return np.flatnonzero((misses > limit).all(axis=0))


def tells_best_size(bands: Uncertainty) -> bool:
    """Whether the runs pin down the optimal size at ten times their compute."""
    low, high = bands.size_range(_OPTIMUM_REACH * bands.flops[1])
    return bool(high <= _VAGUE_OPTIMUM * low)


def notes(
    solution: Solution,
    floor_interval: tuple[float, float],
    bands: Uncertainty,
    additions: Additions,
) -> Iterator[str]:
    surface = solution.surface
    yield from _bound_notes(solution, floor_interval, additions)
    gaps = list(_design_notes(surface.params, surface.tokens, additions))
    yield from gaps
    if not gaps:
        yield from _optimum_notes(surface, bands, additions)
    if len(surface) < _FEW_RUNS:
        yield (
            f"With only {len(surface)} runs the constants and their intervals are rough: "
            f"{_FEW_RUNS} or more would steady them."
        )


def _bound_notes(
    solution: Solution, floor_interval: tuple[float, float], additions: Additions
) -> Iterator[str]:
    surface, point = solution.surface, solution.point
    low, high = floor_interval
    if point[FLOOR] <= 1e-9:
        yield (
            "The floor E sits at its bound of 0: these runs show no levelling off, so far "
            f"forecasts may be too low. Add a larger run, such as {additions.larger()}."
        )
    elif high - low > _VAGUE_FLOOR * np.exp(surface.log_loss.min() + surface.origin[2]):
        yield (
            f"These runs cannot tell the floor E, which may be anywhere from {low:.2f} to "
            f"{high:.2f}. Add a larger run, such as {additions.larger()}."
        )
    for index, name in ((ALPHA, "α"), (BETA, "β"), (GAMMA, "γ")):
        if not LOWEST[index] + 1e-9 < point[index] < HIGHEST[index] - 1e-9:
            yield (
                f"The exponent {name} sits at its bound of {fmt.number(np.exp(point[index]))}, "
                "so these runs do not determine it."
            )


def _design_notes(params: Array, tokens: Array, additions: Additions) -> Iterator[str]:
    if _too_narrow(params):
        yield (
            "These runs have too few different sizes to tell how the gain from size tails off. "
            f"Add {additions.other_sizes()}."
        )
    if _too_narrow(tokens):
        yield (
            "These runs have too few different token counts to tell how the gain from data tails "
            f"off. Add {additions.other_lengths()}."
        )
    size, data = np.log(params), np.log(tokens)
    slope, intercept = np.polyfit(size, data, 1)
    if _span(params * tokens) < _NARROW:
        yield (
            "These runs have nearly one budget, so they cannot tell how loss falls with compute. "
            f"Add {additions.other_lengths()}."
        )
    elif np.ptp(data - slope * size - intercept) < np.log(2) and not _too_narrow(tokens):
        yield (
            "Size and tokens move together in these runs, so they can hardly tell the effect of "
            f"one from the other. Add {additions.other_lengths()}."
        )


def _optimum_notes(surface: Surface, bands: Uncertainty, additions: Additions) -> Iterator[str]:
    if not tells_best_size(bands):
        flops = _OPTIMUM_REACH * surface.flops.max()
        low, high = bands.size_range(flops)
        yield (
            f"These runs cannot tell the best size: at {fmt.scientific(flops)} FLOPs it may "
            f"be anywhere from {fmt.count(low)} to {fmt.count(high)}. Add unlike runs on one "
            f"budget, such as {additions.unlike()}."
        )


def _span(values: Array) -> float:
    return float(values.max() / values.min())


def _too_narrow(values: Array) -> bool:
    in_between = (values > values.min() * SAME) & (values < values.max() / SAME)
    return _span(values) < _NARROW or not in_between.any()
