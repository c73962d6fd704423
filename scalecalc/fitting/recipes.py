"""The compute multiplier: how much more compute one recipe needs to match another's loss.

Two fitted laws each miss their runs in their own way, so the gap between them is not the gap
between the runs. Here both recipes are measured against one surface, midway between their laws,
and by the same linear rule. What that surface gets wrong then cancels, and the error is known.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from scalecalc.models.arithmetic import Array
from scalecalc.models.law import FLOPS_PER_PARAM, Law

_LEVELS = 21  # losses at which the multiplier is worked out
_STATED = 15  # the one that is quoted: near the large runs, but with runs on both sides
_BUDGETS = 200  # along a frontier
_SAME_RUN = 2  # decimals of log size and log tokens, to which two runs are the same run
_ONE_BUDGET = np.log(1.2)  # runs within this span of compute reach one loss, not a range
_RUNS_FOR_CURVES = 15  # fewer would leave too little to measure the noise by
_CURVE_RIDGE = 0.01  # holds at 0 any curvature that the runs cannot see
_WILD_TIMES_USUAL, _WILD_AT_LEAST = 4, 0.01  # a miss in log loss beyond both counts for less
_UPPER_END = 0.955  # of a 90% interval: errors summed run by run come out a little short
_FALSE_ALARMS = 0.05
_WIDEST = np.log(1e3)  # a multiplier this far from 1 already says "unknown"
_TINY = 1e-6


class Sample(NamedTuple):
    """A recipe's runs, and the law fitted to them."""

    law: Law
    params: Array
    tokens: Array
    loss: Array


class Multiplier(NamedTuple):
    """The compute that a rival needs to match a recipe, over that recipe's own."""

    value: float
    low: float  # to `high`, the 90% interval
    high: float
    flops: float  # the recipe's own compute there


class Gap(NamedTuple):
    """How a recipe compares with a rival, over the losses that both have reached."""

    curve: Sequence[Multiplier]  # by falling loss
    chance: float  # of so large a gap between two recipes that are the same
    trend: int  # 1 if the multiplier rises with compute, −1 if it falls, and 0 if that is unclear

    @property
    def stated(self) -> Multiplier:
        return self.curve[_STATED]

    def is_clear(self, among: int = 1) -> bool:
        """Whether to name a winner, when this is the widest of several gaps."""
        return self.chance * among < _FALSE_ALARMS


def gap_between(ours: Sample, rival: Sample) -> Gap | None:
    """None if the two have reached no range of losses in common.

    The error is summed run by run, since small runs are noisier than large ones. Runs of the same
    size and tokens are paired, since both recipes stray from the surface alike there.
    """
    if any(np.ptp(np.log(each.params * each.tokens)) < _ONE_BUDGET for each in (ours, rival)):
        return None
    midway = _Midway(ours, rival)
    mine, theirs = _Frontier(midway, 0), _Frontier(midway, 1)
    lowest = max(mine.log_loss[0], theirs.log_loss[0])
    highest = min(mine.log_loss[-1], theirs.log_loss[-1])
    if not lowest < highest:
        return None
    levels = np.linspace(highest, lowest, _LEVELS)
    (my_flops, my_weights), (their_flops, their_weights) = mine.needs(levels), theirs.needs(levels)
    logs = their_flops - my_flops
    noise = their_weights * theirs.misses - my_weights * mine.misses
    shares = my_weights**2 + their_weights**2
    # One more row, for the rise from the first level to the last.
    logs = np.append(logs, logs[-1] - logs[0])
    noise = np.vstack([noise, noise[-1] - noise[0]])
    shares = np.vstack([shares, shares[-1] + shares[0]])

    errors = np.maximum(np.linalg.norm(noise, axis=1), _TINY)
    runs_that_count = shares.sum(axis=1) ** 2 / np.vecdot(shares, shares)
    degrees = np.maximum(runs_that_count * (mine.spare + theirs.spare) / 2, 1)
    margins = errors * stdtrit(degrees, _UPPER_END)
    chances = 2 * stdtr(degrees, -np.abs(logs) / errors)
    bounds = np.exp(np.clip([logs, logs - margins, logs + margins], -_WIDEST, _WIDEST))
    rows = np.vstack([bounds[:, :-1], np.exp(my_flops)]).T.tolist()
    trend = int(np.sign(logs[-1])) if chances[-1] < _FALSE_ALARMS else 0
    return Gap([Multiplier(*row) for row in rows], float(chances[_STATED]), trend)


class _Midway:
    """The surface between two laws, and the places at which either recipe has runs."""

    def __init__(self, *samples: Sample) -> None:
        self.samples = samples
        params, tokens = np.hstack([(sample.params, sample.tokens) for sample in samples])
        rounded = np.round(np.log(params) + 1j * np.log(tokens), _SAME_RUN)
        _, first, places = np.unique(rounded, return_index=True, return_inverse=True)
        self.params, self.tokens = params[first], tokens[first]
        self.places = np.split(places, [len(samples[0].loss)])  # of each recipe's runs

        misses = np.zeros(len(first))
        for sample, at in zip(samples, self.places, strict=True):
            fitted = sample.law.loss(sample.params, sample.tokens)
            np.maximum.at(misses, at, np.abs(np.log(sample.loss / fitted)))
        limit = max(_WILD_TIMES_USUAL * np.median(misses), _WILD_AT_LEAST)
        ranks = np.argsort(np.argsort(-self.log_loss(self.params, self.tokens))) + 1
        # The best runs count most, and a wild one little. Both recipes share these weights.
        self.weights = ranks * (limit / np.maximum(misses, limit)) ** 2

    def log_loss(self, params: Array, tokens: Array) -> Array:
        mean: Array = np.log([each.law.loss(params, tokens) for each in self.samples]).mean(axis=0)
        return mean

    def best_split(self, log_flops: Array) -> tuple[Array, Array]:
        """Midway between the two optima, each recipe loses as much as the other by its split."""
        flops = np.exp(log_flops)
        product = flops / FLOPS_PER_PARAM
        optima = np.log(np.array([each.law.optimum(flops) for each in self.samples])).mean(axis=0)
        ratios = np.log(self.tokens / self.params)
        params = np.sqrt(product / np.exp((optima[1] - optima[0]).clip(ratios.min(), ratios.max())))
        return params, product / params


class _Frontier:
    """One recipe's best loss by compute: the midway surface, plus a polynomial through its runs.

    Its arrays by place cover the other recipe's places too, with zeros.
    """

    def __init__(self, midway: _Midway, which: int) -> None:
        sample, at, places = midway.samples[which], midway.places[which], len(midway.params)
        repeats = np.bincount(at, minlength=places)
        offsets = np.log(sample.loss) - midway.log_loss(sample.params, sample.tokens)
        offsets = np.bincount(at, offsets, places) / np.maximum(repeats, 1)
        own = np.log([sample.params * sample.tokens, sample.tokens / sample.params])
        self._centre, self._spread = own.mean(axis=1), own.std(axis=1)
        self._is_curved = np.count_nonzero(repeats) >= _RUNS_FOR_CURVES

        terms = self._terms(midway.params, midway.tokens)
        weights = midway.weights * (repeats > 0)
        weighted = terms.T * weights / weights.sum()
        ridge = np.diag(np.repeat([_TINY, _CURVE_RIDGE], 3)[: len(weighted)])
        solver = np.linalg.solve(weighted @ terms + ridge, weighted)
        # A run pulls the polynomial toward itself, so its miss understates its noise.
        freedom = 1 + np.vecdot(terms, terms @ (solver @ solver.T) - 2 * solver.T)
        self.misses = (offsets - terms @ (solver @ offsets)) / np.sqrt(np.maximum(freedom, _TINY))
        self.spare = 1 - len(solver) / np.count_nonzero(repeats)

        self._midway, self._solver = midway, solver
        self._log_flops = np.log(FLOPS_PER_PARAM) + np.linspace(
            own[0].max(), own[0].min(), _BUDGETS
        )
        best = midway.best_split(self._log_flops)
        log_loss = midway.log_loss(*best) + self._terms(*best) @ (solver @ offsets)
        self.log_loss = np.maximum.accumulate(log_loss)

    def needs(self, log_losses: Array) -> tuple[Array, Array]:
        """The log compute for each loss, and how far each place's log loss moves that."""
        log_flops = np.interp(log_losses, self.log_loss, self._log_flops)
        falls = -np.gradient(self.log_loss, self._log_flops)
        fall = np.maximum(np.interp(log_losses, self.log_loss, falls), _TINY)
        terms = self._terms(*self._midway.best_split(log_flops))
        return log_flops, terms @ self._solver / fall[:, None]

    def _terms(self, params: Array, tokens: Array) -> Array:
        logs = np.log([params * tokens, tokens / params]).T
        compute, ratio = ((logs - self._centre) / self._spread).T
        curves = [compute**2, compute * ratio, ratio**2] if self._is_curved else []
        return np.column_stack([np.ones_like(compute), compute, ratio, *curves])
