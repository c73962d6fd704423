"""Names the runs to add to a table: never one that it already has."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from scalecalc.models.arithmetic import Array, Mask
from scalecalc.models.frontier import Run, nominal_flops, other_factor
from scalecalc.units import fmt

SAME = 1.2  # values within this factor are one value, as far as a power law can tell

# The runs to add differ from those at hand by these factors.
_OTHER_SIZE, _OTHER_LENGTH, _LARGER = 3, 4, 2
_UNLIKE_RATIOS = np.array([5, 80])
_STEP = 2**0.5  # by which a run moves on from one that the table has


@dataclass(frozen=True, eq=False)
class Additions:
    params: Array  # with `tokens`, the runs that are fitted
    tokens: Array
    listed: tuple[Array, Array] | None = None  # the same of every row, where some are not fitted

    def other_sizes(self) -> str:
        usual = float(np.median(self.tokens))
        smaller = self._first_new([Run(self.params.min() / _OTHER_SIZE, usual)], 1 / _STEP, 1)
        larger = self._first_new([Run(self.params.max() * _OTHER_SIZE, usual)], _STEP, 1)
        return f"runs such as {smaller} and {larger}"

    def other_lengths(self) -> str:
        """The smallest model trained longer than it has been, and the largest less: both cheap."""
        smallest, largest = self.params.min(), self.params.max()
        most = self.tokens[self.params < smallest * SAME].max()
        fewest = self.tokens[self.params > largest / SAME].min()
        longer = self._first_new([Run(smallest, most * _OTHER_LENGTH)], 1, _STEP)
        shorter = self._first_new([Run(largest, fewest / _OTHER_LENGTH)], 1, 1 / _STEP)
        return f"runs such as {longer} and {shorter}"

    def larger(self) -> str:
        largest = nominal_flops(self.params, self.tokens).argmax()
        run = Run(_LARGER * self.params[largest], _LARGER * self.tokens[largest])
        return self._first_new([run], _STEP, _STEP)

    def unlike(self) -> str:
        """A short and a long run on the least budget, from the median up, that has neither."""
        flops = float(np.median(nominal_flops(self.params, self.tokens)))
        sizes = np.sqrt(other_factor(flops, _UNLIKE_RATIOS))
        return self._first_new(map(Run, sizes, sizes * _UNLIKE_RATIOS), _STEP, _STEP)

    def _first_new(self, runs: Iterable[Run], size_step: float, length_step: float) -> str:
        """Names the runs, once these steps have moved them all clear of the table's."""
        runs = list(runs)
        while any(self._has(_rounded(run)) for run in runs):
            runs = [Run(run.params * size_step, run.tokens * length_step) for run in runs]
        return " and ".join(f"{fmt.split(*_rounded(run))} tokens" for run in runs)

    def _has(self, run: Run) -> bool:
        params, tokens = self.listed or (self.params, self.tokens)
        return bool(np.any(_is_near(params, run.params) & _is_near(tokens, run.tokens)))


def _is_near(values: Array, value: float) -> Mask:
    return (value / SAME < values) & (values < value * SAME)


def _rounded(run: Run) -> Run:
    return Run(fmt.rounded(run.params, 2), fmt.rounded(run.tokens, 2))
