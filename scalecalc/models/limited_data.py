"""A law for when there are only so many unique tokens (Muennighoff et al. 2023, arXiv 2305.16264).

Repeated tokens, and parameters beyond what the unique tokens can feed, each count for less.
"""

import numpy as np

from scalecalc.models.arithmetic import Numbers, elementwise, larger, smaller
from scalecalc.models.law import FLOPS_PER_PARAM, Law, LossModel, bounded_exp
from scalecalc.models.search import find_root

TOKEN_DECAY = 15.387756
PARAM_DECAY = 5.309743
DECAYS_FITTED_FOR = "muennighoff"


class LimitedData(LossModel, frozen=True, cache_hash=True):
    plain_law: Law
    unique_tokens: Numbers
    fed_params: Numbers  # the size for which the unique tokens are compute-optimal

    @property
    def plain(self) -> Law:
        return self.plain_law

    @property
    def has_limited_data(self) -> bool:
        return True

    @elementwise
    def effective_params(self, params: Numbers) -> Numbers:
        return _discount(params, self.fed_params, PARAM_DECAY)

    @elementwise
    def effective_tokens(self, tokens: Numbers) -> Numbers:
        return _discount(tokens, self.unique_tokens, TOKEN_DECAY)

    @elementwise
    def actual_params(self, effective: Numbers) -> Numbers:
        return _undiscount(effective, self.fed_params, PARAM_DECAY)

    @elementwise
    def actual_tokens(self, effective: Numbers) -> Numbers:
        return _undiscount(effective, self.unique_tokens, TOKEN_DECAY)

    @elementwise
    def exchange_rate(self, params: Numbers, tokens: Numbers) -> Numbers:
        # In logarithms, since both slopes underflow far past the limit.
        by_size = _log_slope(params, self.fed_params, PARAM_DECAY, self.plain.alpha)
        by_data = _log_slope(tokens, self.unique_tokens, TOKEN_DECAY, self.plain.beta)
        log_rate = self.plain.log_balance + by_size - by_data
        rate: Numbers = np.exp(smaller(larger(log_rate, -300.0), 300.0))
        return rate

    def optimum(self, flops: Numbers) -> tuple[Numbers, Numbers]:
        product = np.divide(flops, FLOPS_PER_PARAM)
        params = find_root(lambda n: -np.log(self.exchange_rate(n, product / n)), 1.0, product)
        return params, product / params


def limit_data(law: Law, unique_tokens: Numbers) -> LimitedData:
    log_size = np.log(law.exchange_rate(1.0, unique_tokens)) / law.alpha
    return LimitedData(law, unique_tokens, bounded_exp(log_size))


def _discount(amount: Numbers, fresh: Numbers, decay: float) -> Numbers:
    excess = larger(amount - fresh, 0.0)
    faded: Numbers = fresh * decay * np.expm1(excess / (-fresh * decay))
    return smaller(amount, fresh) - faded


def _undiscount(effective: Numbers, fresh: Numbers, decay: float) -> Numbers:
    used_up = smaller(larger(effective - fresh, 0.0) / (fresh * decay), 1.0)
    with np.errstate(divide="ignore"):
        repeated: Numbers = -fresh * decay * np.log1p(-used_up)
    return smaller(effective, fresh) + repeated


def _log_slope(amount: Numbers, fresh: Numbers, decay: float, exponent: float) -> Numbers:
    """ln of how fast effective^−exponent falls with ln(amount), less ln(exponent)."""
    amount = smaller(amount, 1e100)
    fading = larger(amount - fresh, 0.0) / (fresh * decay)
    slope: Numbers = np.log(amount) - (1 + exponent) * np.log(_discount(amount, fresh, decay))
    return slope - fading
