"""Runs set against each other by cost and quality."""

import math
from collections.abc import Sequence

from msgspec import Struct

from scalecalc.analysis import quality
from scalecalc.analysis.lifetime import Prices
from scalecalc.analysis.quotes import speed_error, speed_is_measured
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario

SAME_LOSS = 5e-4  # closer than this, two losses print alike
SAME_SCORE = 0.005  # and likewise two scores
SAME_COST = 0.005  # as a share
CLEARLY_LESS = 0.8


class Contender(Struct, frozen=True, eq=False):
    run: Scenario
    expense: float  # in the contest's unit
    mmlu: float | None
    shortfall: float  # by the contest's measure of quality: lower is better

    @property
    def is_measured(self) -> bool:
        return speed_is_measured(self.run.cluster)


class Contest:
    """Quality is loss where every law was fitted on the same data, and else the MMLU score."""

    def __init__(self, runs: Sequence[Scenario]) -> None:
        # GPU-hours would not do for a run with no price, as the GPUs may differ.
        self.unit = Field.DOLLARS if all(run.dollars for run in runs) else Field.FLOPS
        self.by_loss = all(run.law.compares_with(runs[0].law) for run in runs)
        self.contenders = [self._contender(run) for run in runs]
        self.judged = [each for each in self.contenders if self.by_loss or each.mmlu]

    @property
    def cheapest(self) -> Contender:
        return min(self.contenders, key=lambda each: (each.expense, each.run.days))

    @property
    def best(self) -> Contender | None:
        """The cheapest that no other is better than, on a measured GPU if one of them is."""
        if len(self.judged) < 2:
            return None
        top = min(self.judged, key=lambda each: each.shortfall)
        level = [each for each in self.judged if self.is_level(each, top)]
        top = max(level, key=lambda each: quality.forecast(each.run) or 0)
        as_good = [each for each in level if self.is_as_good(each, top)]
        return min(as_good, key=lambda each: (not each.is_measured, each.expense, each.run.days))

    def is_level(self, one: Contender, other: Contender) -> bool:
        """Whether `one` is no worse, by the contest's own measure."""
        hair = SAME_LOSS if self.by_loss else SAME_SCORE
        return one.shortfall < other.shortfall + hair

    def is_as_good(self, one: Contender, other: Contender) -> bool:
        """Loss chooses, and the MMLU forecast vetoes."""
        if one not in self.judged or other not in self.judged:
            return False
        return self.is_level(one, other) and quality.drop(other.run, one.run) <= quality.AS_GOOD

    def cost_alike(self, one: Contender, other: Contender) -> bool:
        return _apart(one, other) < SAME_COST

    def is_too_close(self, one: Contender, other: Contender) -> bool:
        """Whether two costs differ by less than our error between their GPUs."""
        error = speed_error(one.run.cluster, other.run.cluster)
        return self.unit is Field.DOLLARS and _apart(one, other) < error

    def beaten_by(self, contender: Contender) -> Contender | None:
        """The cheapest other that is as good for less, or better for no more."""

        def beats(other: Contender) -> bool:
            if other is contender or not self.is_level(other, contender):
                return False
            if self.cost_alike(other, contender) or self.is_too_close(other, contender):
                is_ahead = not self.is_level(contender, other)
            else:
                is_ahead = other.expense < contender.expense
            return is_ahead and self.is_as_good(other, contender)

        return min(filter(beats, self.contenders), key=lambda each: each.expense, default=None)

    def _contender(self, run: Scenario) -> Contender:
        score = quality.mmlu(run)
        shortfall = run.loss if self.by_loss else 1 - (score or 0)
        return Contender(run, getattr(run, self.unit), score, shortfall)


def serves_for_less(one: Scenario, other: Scenario) -> bool:
    """Clearly so, which can make up for training that is poor value."""
    both_priced = one.hosting.gpu.price and other.hosting.gpu.price
    return bool(both_priced) and Prices.of(one).mixed < CLEARLY_LESS * Prices.of(other).mixed


def _apart(one: Contender, other: Contender) -> float:
    return abs(math.log(one.expense / other.expense))
