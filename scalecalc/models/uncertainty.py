"""How far a fitted law can be trusted: a band on its loss and a range for its optimal size."""

import math
from functools import cached_property
from itertools import pairwise
from typing import overload

import numpy as np
from msgspec import Struct

from scalecalc.errors import InputError
from scalecalc.models.arithmetic import Array, Numbers, elementwise, larger, smaller

_WIDEST_SPREAD = 2.0  # a factor of 7 either way already says "unknown"
_FAR = 200.0  # in natural logs: further than any budget or size, and still finite


class SizeRange(Struct, frozen=True):
    """The 90% range of the compute-optimal size at one budget."""

    flops: float
    low: float
    high: float

    def __post_init__(self) -> None:
        if not (0 < self.flops < math.inf and 0 < self.low <= self.high < math.inf):
            raise InputError("A law's range of optimal sizes must be positive, low before high.")


class Uncertainty(Struct, frozen=True, dict=True):
    """90% bands, reduced to a few figures so that they can be saved with a law.

    >>> sizes = SizeRange(1e18, 8e7, 1e8), SizeRange(1e20, 5e8, 2e9)
    >>> bands = Uncertainty(0.03, 0.04, flops=(1e17, 6e19), ratios=(5, 100), sizes=sizes)
    >>> float(bands.relative_spread(1e9, 1e11).round(3))  # ten times the largest run
    0.05
    """

    scatter: float  # the half-width in log loss among the fitted runs
    drift: float  # what each decade away from them adds, in quadrature
    flops: tuple[float, float]  # the fitted runs' range of compute
    ratios: tuple[float, float]  # and of tokens per parameter
    sizes: tuple[SizeRange, ...]  # by rising budget

    def __post_init__(self) -> None:
        if not all(0 <= width < 1e6 for width in (self.scatter, self.drift)):
            raise InputError("A law's scatter and drift must lie between 0 and 1e6.")
        if not all(0 < low <= high < 1e60 for low, high in (self.flops, self.ratios)):
            raise InputError("A law's ranges of runs must be positive, low before high.")
        steps = [after.flops / before.flops for before, after in pairwise(self.sizes)]
        if not steps or min(steps) < 1.01:
            raise InputError("A law needs its optimal sizes at two or more rising budgets.")

    @elementwise
    def relative_spread(self, params: Numbers, tokens: Numbers) -> Numbers:
        """The half-width of the forecast interval in log loss: the band is loss·exp(∓spread)."""
        distance = decades_outside(params, tokens, self.flops, self.ratios)
        return band_width(self.scatter, self.drift, distance)

    @overload
    def size_range(self, flops: float) -> tuple[float, float]: ...
    @overload
    def size_range(self, flops: Array) -> tuple[Array, Array]: ...
    def size_range(self, flops: Numbers) -> tuple[Numbers, Numbers]:
        """The lowest and highest size that may be optimal for this budget: 1 at the least."""
        budgets, *ends = self._log_sizes
        at = np.log(flops)
        low, high = (smaller(larger(np.interp(at, budgets, end), 0.0), _FAR) for end in ends)
        return np.exp(smaller(low, high)), np.exp(larger(low, high))

    @cached_property
    def _log_sizes(self) -> tuple[Array, ...]:
        """Budgets, lows and highs, with both ends continued as power laws."""
        rows = np.log([(size.flops, size.low, size.high) for size in self.sizes])
        outward = rows[[0, -1]] - rows[[1, -2]]
        first, last = rows[[0, -1]] + outward * _FAR / np.abs(outward[:, :1])
        return tuple(np.vstack([first, rows, last]).T.copy())


def band_width(scatter: float, drift: float, distance: Numbers) -> Numbers:
    """The half-width in log loss at this many decades from the fitted runs."""
    return smaller(np.hypot(scatter, drift * distance), _WIDEST_SPREAD)


def decades_outside(
    params: Numbers, tokens: Numbers, flops: tuple[float, float], ratios: tuple[float, float]
) -> Numbers:
    """The distance from runs with these ranges of compute and of tokens per parameter."""
    size, data = np.log10(params), np.log10(tokens)
    compute = size + data + math.log10(6)
    return np.hypot(_outside(compute, flops), _outside(data - size, ratios))


def _outside(log_value: Numbers, bounds: tuple[float, float]) -> Numbers:
    low, high = math.log10(bounds[0]), math.log10(bounds[1])
    return larger(larger(low - log_value, log_value - high), 0.0)
