"""Questions about the compute-optimal frontier, where a law's loss is lowest for its compute."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scalecalc.models.arithmetic import Numbers, elementwise, larger, smaller
from scalecalc.models.law import FLOPS_PER_PARAM, Law, LossModel
from scalecalc.models.search import find_root

NEARLY_AS_GOOD = 1.05  # the compute premium that still counts as a good split
SMALLEST, LARGEST = 1.0, 1e26  # every search over a size or a token count spans these
_WIDEST_LEEWAY = 1e3  # a factor in size, beyond which no split is nearly as good
_HAIR = 1e-9  # a share of the loss that nobody sees, but that is well above rounding error


@elementwise
def nominal_flops(params: Numbers, tokens: Numbers) -> Numbers:
    """6·N·D, in which laws are stated. What a run takes to train is `Costing`'s to say."""
    return FLOPS_PER_PARAM * params * tokens


@elementwise
def other_factor(flops: Numbers, factor: Numbers) -> Numbers:
    """The tokens that make up these nominal FLOPs with a size, or the size with tokens."""
    return flops / (FLOPS_PER_PARAM * factor)


class Run(NamedTuple):
    params: float
    tokens: float

    @classmethod
    def of_size(cls, params: float, nominal_flops: float) -> "Run":
        return cls(params, other_factor(nominal_flops, params))

    @property
    def nominal_flops(self) -> float:
        return nominal_flops(self.params, self.tokens)

    @property
    def ratio(self) -> float:
        return self.tokens / self.params


@lru_cache(maxsize=64)
def best_for_budget(law: LossModel, flops: float) -> Run:
    return Run(*map(float, law.optimum(flops)))


@lru_cache(maxsize=64)
def cheapest_for_loss(law: LossModel, loss: float) -> Run:
    """The run on the frontier that reaches `loss`. Its tokens are infinite if none does."""
    loss = off_the_floor(law, loss)
    params = float(frontier_size_for(law, loss))
    return Run(params, float(law.tokens_for(params, loss)))


def frontier_size_for(law: LossModel, loss: Numbers) -> Numbers:
    if not law.has_limited_data:
        return smaller(larger(law.balanced_size_for(loss), SMALLEST), LARGEST)
    return find_root(
        lambda params: -np.log(law.exchange_rate(params, law.tokens_for(params, loss))),
        SMALLEST,
        LARGEST,
    )


def good_sizes(law: LossModel, best: Run) -> tuple[float, float]:
    """The sizes that match the loss of `best`, on the frontier, for under 5% more compute."""
    if law.has_limited_data:
        return _good_sizes(law, best)
    low, high = _leeway(law.plain.alpha, law.plain.beta)
    return best.params * low, best.params * high


@lru_cache(maxsize=8)
def _leeway(alpha: float, beta: float) -> tuple[float, float]:
    """Factors on the best size. In a power law, they follow from its exponents alone."""
    return _good_sizes(Law(0, 1 / alpha, 1 / beta, alpha, beta), Run(1.0, 1.0))


@lru_cache(maxsize=8)
def _good_sizes(law: LossModel, best: Run) -> tuple[float, float]:
    loss, flops = off_the_floor(law, law.loss(*best)), NEARLY_AS_GOOD * best.nominal_flops

    def excess(params: float) -> float:
        return law.loss(params, other_factor(flops, params)) - loss

    return (
        find_root(lambda params: -excess(params), best.params / _WIDEST_LEEWAY, best.params),
        find_root(excess, best.params, best.params * _WIDEST_LEEWAY),
    )


def off_the_floor(law: LossModel, loss: float) -> float:
    """Far past a limit on data every run rounds to the floor, which no search can aim for."""
    floor = float(law.loss(np.inf, np.inf))
    return max(loss, floor * (1 + _HAIR)) if loss >= floor else loss
