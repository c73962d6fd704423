"""A base model's MMLU score, forecast from its compute by a curve through released models.

Compute here is `dense_flops`: 6 × the dense equivalent × tokens. Scores are fractions.
`docs/quality.md` gives the method and its errors.
"""

from typing import overload

import numpy as np
from msgspec import Struct

from scalecalc.models.arithmetic import Array, Mask, Numbers, elementwise, larger, smaller

CHANCE = 0.25
CEILING = 0.92
FITTED_SINCE = "2024"  # older models learned far less from the same compute
FITTED_FLOPS = (4.5e22, 5.6e25)
FITTED_TOKENS_PER_PARAMETER = (5.0, 60_000.0)

RECIPE_FACTOR = 2.0  # a good or a poor recipe is worth this much more or less compute
TAKE_OFF_FLOPS = 4e23  # with less, some models have barely risen above chance


class MmluCurve(Struct, frozen=True):
    """CHANCE + (CEILING − CHANCE) / (1 + (halfway_flops / dense_flops)^steepness).

    As a sigmoid `Task`, a is `CEILING`, b is `halfway_flops` and gamma is `steepness`.
    """

    halfway_flops: float
    steepness: float
    noise: float  # how far scores differ between makers' ways of measuring them

    @elementwise
    def score(self, dense_flops: Numbers) -> Numbers:
        odds = (dense_flops / self.halfway_flops) ** self.steepness
        return CEILING - (CEILING - CHANCE) / (1 + odds)

    @overload
    def interval(self, dense_flops: float) -> tuple[float, float]: ...
    @overload
    def interval(self, dense_flops: Array) -> tuple[Array, Array]: ...
    def interval(self, dense_flops: Numbers) -> tuple[Numbers, Numbers]:
        """Where about 90% of models score. Below the fitted compute it reaches down to chance."""
        least = FITTED_FLOPS[0]
        risen = np.log(larger(dense_flops / least, 1.0)) / np.log(TAKE_OFF_FLOPS / least)
        above_chance = self.score(dense_flops / RECIPE_FACTOR) - self.noise - CHANCE
        return (
            CHANCE + smaller(risen, 1.0) * above_chance,
            self.score(dense_flops * RECIPE_FACTOR) + self.noise,
        )


CURVE = MmluCurve(halfway_flops=1.854e23, steepness=0.5745, noise=0.037)
mmlu = CURVE.score
mmlu_interval = CURVE.interval


def can_forecast(tokens_per_parameter: Numbers) -> bool | Mask:
    """Whether compute alone says enough about a run with this split, by its dense equivalent.

    >>> can_forecast(20), can_forecast(300e9 / 175e9)
    (True, False)
    """
    fewest, most = FITTED_TOKENS_PER_PARAMETER
    return (fewest <= tokens_per_parameter) & (tokens_per_parameter <= most)
