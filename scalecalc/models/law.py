"""The scaling law L = E + (A/N^α + B/D^β)^γ, with its inverses and its optimum.

N is `params` and D is `tokens`. Every method takes floats or NumPy arrays. An inverse returns
infinity where the loss is out of reach.
"""

import math
from typing import TypeVar

import numpy as np
from msgspec import Struct

from scalecalc.errors import InputError
from scalecalc.models.arithmetic import Array, Numbers, elementwise, larger, power, smaller
from scalecalc.models.uncertainty import Uncertainty

FLOPS_PER_PARAM = 6  # to train on one token: laws are stated in this nominal compute, 6·N·D
MAX_SPARSITY = 10_000


class Constant(Struct, frozen=True):
    name: str
    symbol: str
    role: str
    meaning: str
    low: float
    high: float


# fmt: off
CONSTANTS = (
    Constant("E", "E", "Floor", "The loss that no size and no amount of data gets below.", 0, 100),
    Constant("A", "A", "Size scale", "How much loss a limited size adds.", 1e-150, 1e150),
    Constant("B", "B", "Data scale", "How much loss limited data adds.", 1e-150, 1e150),
    Constant("alpha", "α", "Size exponent", "How fast loss falls as the model grows.", 1e-3, 5),
    Constant("beta", "β", "Data exponent", "How fast loss falls as it trains on more.", 1e-3, 5),
    Constant("gamma", "γ", "Outer exponent", "How the two terms combine. At 1 they add.", 1e-2, 10),
)
# fmt: on
Alike = TypeVar("Alike", float, Array)
LIMITS = {constant.name: (constant.low, constant.high) for constant in CONSTANTS}


@elementwise
def term(scale: Numbers, exponent: Numbers, amount: Numbers) -> Numbers:
    """A/N^α, or B/D^β. Here and in `combined`, the constants may be arrays too."""
    return scale * power(amount, -exponent)


@elementwise
def combined(size_term: Numbers, data_term: Numbers, gamma: Numbers) -> Numbers:
    """The loss above the floor."""
    return (size_term + data_term) ** gamma


def best_size_rule(log_balance: Alike, alpha: Alike, beta: Alike) -> tuple[Alike, Alike]:
    """ln G and a, where the best size for a compute C is G·(C/6)^a."""
    return log_balance / (alpha + beta), beta / (alpha + beta)


class FittedRange(Struct, frozen=True):
    """The runs that a law was fitted on."""

    params: tuple[float, float]
    tokens: tuple[float, float]
    max_flops: float
    max_ratio: float | None = None  # of tokens to parameters

    def __post_init__(self) -> None:
        if not all(1 <= end < 1e60 for end in (*self.params, *self.tokens, self.max_flops)):
            raise InputError("A law's fitted range must be positive.")
        if self.max_ratio is not None and not 0 < self.max_ratio < 1e60:
            raise InputError("A law's most tokens per parameter must be positive.")


class LossModel(Struct, frozen=True, cache_hash=True):
    """Whatever predicts loss: a law, or a law wrapped for limited data or for experts."""

    @property
    def plain(self) -> "Law":
        """The law inside, with its constants and its provenance."""
        raise NotImplementedError

    @property
    def has_limited_data(self) -> bool:
        """If not, it is a power law in size and in tokens, and looks the same at every budget."""
        return False

    @elementwise
    def effective_params(self, params: Numbers) -> Numbers:
        """The size that the plain law sees."""
        return params

    @elementwise
    def effective_tokens(self, tokens: Numbers) -> Numbers:
        return tokens

    @elementwise
    def actual_params(self, effective: Numbers) -> Numbers:
        """The inverse of `effective_params`."""
        return effective

    @elementwise
    def actual_tokens(self, effective: Numbers) -> Numbers:
        return effective

    @elementwise
    def exchange_rate(self, params: Numbers, tokens: Numbers) -> Numbers:
        """The percent more tokens that make up for 1% fewer parameters. It is 1 at the optimum."""
        law = self.plain
        return law.alpha * self.size_term(params) / (law.beta * self.data_term(tokens))

    def optimum(self, flops: Numbers) -> tuple[Numbers, Numbers]:
        """The parameters and tokens with the lowest loss for 6·N·D = `flops`."""
        raise NotImplementedError

    @elementwise
    def size_term(self, params: Numbers) -> Numbers:
        law = self.plain
        return term(law.A, law.alpha, self.effective_params(params))

    @elementwise
    def data_term(self, tokens: Numbers) -> Numbers:
        law = self.plain
        return term(law.B, law.beta, self.effective_tokens(tokens))

    @elementwise
    def reducible(self, params: Numbers, tokens: Numbers) -> Numbers:
        return combined(self.size_term(params), self.data_term(tokens), self.plain.gamma)

    @elementwise
    def loss(self, params: Numbers, tokens: Numbers) -> Numbers:
        return self.plain.E + self.reducible(params, tokens)

    @elementwise
    def tokens_for(self, params: Numbers, loss: Numbers) -> Numbers:
        """The tokens with which a model of this size reaches `loss`."""
        law, left = self.plain, self._terms_at(loss) - self.size_term(params)
        return self.actual_tokens(_invert(law.B, law.beta, left))

    @elementwise
    def params_for(self, tokens: Numbers, loss: Numbers) -> Numbers:
        """The size that reaches `loss` on these tokens."""
        law, left = self.plain, self._terms_at(loss) - self.data_term(tokens)
        return self.actual_params(_invert(law.A, law.alpha, left))

    @elementwise
    def balanced_size_for(self, loss: Numbers) -> Numbers:
        """The size at which αA/N^α = βB/D^β for this loss: the optimum, on unlimited data."""
        law = self.plain
        size_term = self._terms_at(loss) * law.beta / (law.alpha + law.beta)
        return self.actual_params(_invert(law.A, law.alpha, size_term))

    def _terms_at(self, loss: Numbers) -> Numbers:
        return power(larger(loss - self.plain.E, 0.0), 1 / self.plain.gamma)


class Law(LossModel, frozen=True, cache_hash=True):
    """A law's constants, and where they come from.

    >>> law = Law(E=1.69, A=406.4, B=410.7, alpha=0.34, beta=0.28)
    >>> float(law.loss(70e9, 1.4e12).round(3))
    1.937
    """

    E: float
    A: float
    B: float
    alpha: float
    beta: float
    gamma: float = 1.0
    name: str = "Unnamed law"
    id: str = ""  # built-in laws only
    data: str = ""  # losses compare only between laws fitted on the same data
    source: str = ""
    counts: str = ""  # what N counts
    sparsity: float = 1.0  # total over active parameters, of the models that it describes
    fitted: FittedRange | None = None
    uncertainty: Uncertainty | None = None

    def __post_init__(self) -> None:
        for constant, (low, high) in LIMITS.items():
            if not low <= getattr(self, constant) <= high:
                raise InputError(f"A law's {constant} must lie between {low:g} and {high:g}.")
        if not 1 <= self.sparsity <= MAX_SPARSITY:
            raise InputError(f"A law's sparsity must lie between 1 and {MAX_SPARSITY:,}.")

    @property
    def plain(self) -> "Law":
        return self

    def optimum(self, flops: Numbers) -> tuple[Numbers, Numbers]:
        log_scale, exponent = best_size_rule(self.log_balance, self.alpha, self.beta)
        product = flops / FLOPS_PER_PARAM
        params = bounded_exp(log_scale) * power(product, exponent)
        return params, product / params

    @property
    def log_balance(self) -> float:
        """ln(αA/βB), which places the optimum."""
        return math.log(self.alpha * self.A / (self.beta * self.B))

    def compares_with(self, other: "Law") -> bool:
        """Whether the two laws' losses are in the same unit."""
        return self.data == other.data


@elementwise
def bounded_exp(exponent: Numbers) -> Numbers:
    """e^exponent, held where products of a few such numbers stay finite."""
    bounded: Numbers = np.exp(smaller(larger(exponent, -200.0), 200.0))
    return bounded


@elementwise
def _invert(scale: Numbers, exponent: Numbers, value: Numbers) -> Numbers:
    with np.errstate(divide="ignore", over="ignore"):
        return power(larger(value, 0.0) / scale, -1 / exponent)
