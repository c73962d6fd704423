"""Solves a run's size and tokens from any two facts about it, as floats or as arrays."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from msgspec import Struct

from scalecalc.errors import InputError
from scalecalc.models.arithmetic import Array, Elementwise, Numbers
from scalecalc.models.frontier import LARGEST, SMALLEST, Run, frontier_size_for
from scalecalc.models.law import LossModel
from scalecalc.models.search import find_root
from scalecalc.scenario.givens import Field
from scalecalc.units import fmt, quantities

_DIGITS = 13  # that a search is good to; rounding there gives 70B, not 69.99999999999B
_LAST_DIGITS = 1e-12  # the optimum itself reaches its loss, give or take these
_NUDGE = 1.001


class Budget(Struct, frozen=True):
    """What remains to be spent, in FLOPs or in GPU-hours."""

    amount: Numbers
    per_token: Elementwise  # of a model's size, in the same unit
    trained: float = 0.0

    def tokens(self, params: Numbers) -> Numbers:
        return self.trained + self.amount / self.per_token(params)

    def exchange_rate(self, params: Numbers) -> Numbers:
        """The percent more tokens that 1% fewer parameters pay for."""
        gain: Numbers = np.log(self.tokens(params / _NUDGE) / self.tokens(params * _NUDGE))
        return gain / (2 * float(np.log(_NUDGE)))

    def best_size(self, law: LossModel) -> Numbers:
        """The size at the bottom of this budget's valley of loss."""
        return find_root(partial(self._oversize, law), SMALLEST, self._largest_worth_sizing())

    def size_for(self, law: LossModel, loss: Numbers, smaller: bool) -> Numbers:
        """The size that reaches `loss`, on one side of the valley.

        Tokens already trained cost nothing at any size, so past a ridge the loss falls again.
        """

        def margin(params: Numbers) -> Numbers:
            return loss - law.loss(params, self.tokens(params))

        best = self.best_size(law)
        if not self.trained:
            if smaller:
                return find_root(margin, SMALLEST, best)
            return find_root(lambda n: -margin(n), best, LARGEST)
        in_valley = margin(best) >= -_LAST_DIGITS
        falling = find_root(margin, SMALLEST, np.where(in_valley, best, LARGEST))
        if smaller:
            return falling
        ridge = find_root(lambda n: -self._oversize(law, n), self._largest_worth_sizing(), LARGEST)
        rising = find_root(lambda n: -margin(n), best, ridge)
        return np.where(in_valley & (margin(ridge) <= 0), rising, falling)

    def _oversize(self, law: LossModel, params: Numbers) -> Numbers:
        """Above zero where a slightly smaller model would reach a lower loss."""
        return np.log(self.exchange_rate(params) / law.exchange_rate(params, self.tokens(params)))

    def _largest_worth_sizing(self) -> Numbers:
        """Between the valley and the ridge: where the budget just doubles the tokens trained."""
        if not self.trained:
            return LARGEST
        return _size_where(lambda n: np.log(2 * self.trained / self.tokens(n)))


def solve(
    law: LossModel, known: Mapping[Field, float], budget: Budget | None, smaller: bool = True
) -> Run:
    """Like `intersect`, for one run. Where there is none, it says what is possible."""
    if Field.LOSS in known:
        _check_reachable(law, known, budget)
    found = intersect(law, known, budget, smaller)
    params = known.get(Field.PARAMS) or fmt.rounded(float(found[0]), _DIGITS)
    tokens = known.get(Field.TOKENS) or fmt.rounded(float(found[1]), _DIGITS)
    _check_plannable(params, quantities.PARAMS)
    _check_plannable(tokens, quantities.TOKENS)
    return Run(params, tokens)


def intersect(
    law: LossModel, known: Mapping[Field, Numbers], budget: Budget | None, smaller: bool = True
) -> tuple[Numbers, Numbers]:
    """The size and tokens that meet two facts, or one fact at the law's best split.

    `known` holds those of size, tokens, ratio and loss. A budget and a loss have two solutions,
    and `smaller` picks the smaller model.
    """
    params, tokens = known.get(Field.PARAMS), known.get(Field.TOKENS)
    ratio, loss = known.get(Field.RATIO), known.get(Field.LOSS)
    if params is None:
        params = _size(law, tokens, ratio, loss, budget, smaller)
    if tokens is not None:
        return params, tokens
    if ratio is not None:
        return params, params * ratio
    if budget:
        return params, budget.tokens(params)
    if loss is not None:
        return params, law.tokens_for(params, loss)
    return params, _size_where(lambda d: np.log(law.exchange_rate(params, d)))


def _size(
    law: LossModel,
    tokens: Numbers | None,
    ratio: Numbers | None,
    loss: Numbers | None,
    budget: Budget | None,
    smaller: bool,
) -> Numbers:
    if tokens is not None:
        if ratio is not None:
            return tokens / ratio
        if loss is not None:
            return law.params_for(tokens, loss)
        if budget:
            return _size_where(lambda n: np.log(tokens / budget.tokens(n)))
        return _size_where(lambda n: -np.log(law.exchange_rate(n, tokens)))
    if ratio is not None and loss is not None:
        return _size_where(lambda n: np.log((loss - law.plain.E) / law.reducible(n, n * ratio)))
    if not budget:
        assert loss is not None
        return frontier_size_for(law, loss)
    if ratio is not None:
        return _size_where(lambda n: np.log(n * ratio / budget.tokens(n)))
    if loss is None:
        return _size_where(lambda n: -np.log(law.exchange_rate(n, budget.tokens(n))))
    return budget.size_for(law, loss, smaller)


def _size_where(rising: Callable[[Array], Numbers]) -> Numbers:
    return find_root(rising, SMALLEST, LARGEST)


def _check_reachable(law: LossModel, known: Mapping[Field, float], budget: Budget | None) -> None:
    loss = known[Field.LOSS]
    if budget:
        sizes = np.array([budget.best_size(law), LARGEST])
        with np.errstate(all="ignore"):
            floor = float(np.min(law.loss(sizes, budget.tokens(sizes)))) * (1 - _LAST_DIGITS)
        subject = "This budget"
    else:
        floor = law.loss(known.get(Field.PARAMS, np.inf), known.get(Field.TOKENS, np.inf))
        subject = "A run"
        if Field.PARAMS in known:
            subject = f"{fmt.with_article(fmt.count(known[Field.PARAMS]))} model"
        elif Field.TOKENS in known:
            subject = f"a run on {fmt.count(known[Field.TOKENS])} tokens"
    if loss <= floor:
        shown = f"{floor:.5f}" if fmt.loss(floor) == fmt.loss(loss) else fmt.loss(floor)
        raise InputError(f"{fmt.capitalized(subject)} cannot go below loss {shown} under this law.")


def _check_plannable(amount: float, kind: quantities.Kind) -> None:
    noun = kind.noun.lower()
    if amount < kind.low:
        raise InputError(f"That leaves under {kind.format(kind.low)} {noun}: too few to plan for.")
    if not amount <= kind.high:
        raise InputError(f"That takes over {kind.format(kind.high)} {noun}: too many to plan for.")
