"""Training and serving together: the model of equal loss that is cheapest over its life.

This is the question of Sardana et al. 2024 (arXiv 2401.00448), asked of real costs. Those step with
size, as a copy needs more GPUs, so the search is over a grid of sizes.
"""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct

from scalecalc.analysis import advice
from scalecalc.analysis.allocation import rests_on_experts
from scalecalc.models.arithmetic import Array, Mask, Numbers
from scalecalc.models.frontier import best_for_budget, off_the_floor
from scalecalc.models.hosting import SERVING_FLOPS_PER_PARAM, Hosting
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario

Allowed: TypeAlias = bool | Mask

_POINTS = 96
_NEAREST = 1e-5  # the share by which the first size tried exceeds the smallest possible
_SMOOTH = 1e-3  # a sharper bend between neighbours, as a share of the cost, is a step in price
_ACROSS = np.linspace(0, 1, _POINTS)
_ABOVE_THE_OPTIMUM = 3.0  # larger models train more efficiently, but never by this much


class Prices(Struct, frozen=True):
    """Of serving the run itself, for a million tokens; in GPU-hours if its GPU has no price."""

    input: float
    output: float
    mixed: float
    gpus: float  # for one copy

    @classmethod
    def of(cls, scenario: Scenario) -> "Prices":
        return _prices(scenario.hosting, scenario.params)


@lru_cache(maxsize=16)
def _prices(hosting: Hosting, params: float) -> Prices:
    gpus, *seconds = hosting.copy(params)
    per_input, per_output, mixed = map(hosting.per_million, seconds)
    return Prices(per_input, per_output, mixed, gpus)


class Curves(NamedTuple):
    """Models of one loss, with what each takes to train and to serve one token."""

    sizes: Array
    tokens: Array
    training: Array
    per_token: Array


class Lifetime:
    """The run, and every other model of its kind and its loss, in one unit of cost."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.served = scenario, scenario.serving.tokens
        self._law = scenario.effective_law
        self._loss = off_the_floor(self._law, scenario.loss)
        self.unit = _common_unit(scenario)
        costing = scenario.costing
        self._to_train = costing.flops if self.unit is Field.FLOPS else costing.expense
        self._bills: dict[Scenario, tuple[float, float]] = {}
        cap = scenario.hosting.max_total_params
        self.cap = cap and cap / scenario.sparsity  # in active parameters
        self.fits = not self.cap or scenario.params <= self.cap * (1 + 1e-9)

    def training(self, model: Scenario) -> float:
        return self._bill(model)[0]

    def serving(self, model: Scenario) -> float:
        return self.served * self._bill(model)[1]

    def total(self, model: Scenario) -> float:
        training, per_token = self._bill(model)
        return training + self.served * per_token

    @property
    def serving_share(self) -> float:
        return self.serving(self.scenario) / self.total(self.scenario)

    def extra_training(self, model: Scenario) -> float:
        """What the dearer of it and the run takes to train, beyond the other."""
        return abs(self.training(model) - self.training(self.scenario))

    @cached_property
    def smallest(self) -> float:
        """No smaller model reaches the loss, however long it trains."""
        return max(float(self._law.params_for(math.inf, self._loss)), 1.0)

    @cached_property
    def curves(self) -> Curves:
        optimum = best_for_budget(self._law, self.scenario.run.nominal_flops).params
        largest = _ABOVE_THE_OPTIMUM * max(optimum, self.smallest, self.scenario.params)
        furthest = largest / self.smallest - 1
        sizes = self.smallest * (1 + _NEAREST * (furthest / _NEAREST) ** _ACROSS)
        if self.cap and sizes[0] < self.cap < sizes[-1]:
            sizes[np.searchsorted(sizes, self.cap)] = self.cap
        return self._along(sizes)

    @cached_property
    def totals(self) -> tuple[Array, Array]:
        """Along `curves`: serving the whole demand, and that with the training."""
        serving = self.served * self.curves.per_token
        return serving, self.curves.training + serving

    @cached_property
    def best(self) -> Scenario | None:
        """Within the size cap. None if nothing that small reaches the loss."""
        return self._cheapest(self.cap or math.inf, lambda sizes, tokens: True)

    @cached_property
    def advisable(self) -> Scenario | None:
        """Likewise, but also within the training GPUs' memory and a sound number of tokens."""
        best = self.best
        if not best or (advice.fits(best) and self._is_sound_length(*best.run)):
            return best
        return self._cheapest(self._largest, self._is_sound_length)

    @cached_property
    def affordable(self) -> Scenario | None:
        """Likewise, but also within a budget that the user holds."""
        scenario, unit = self.scenario, advice.held_budget(self.scenario)
        if not (unit and self.advisable and advice.overspend(scenario, self.advisable)):
            return self.advisable
        budget = scenario.budget(unit, getattr(scenario, unit))
        return self._cheapest(
            self._largest, lambda n, d: self._is_sound_length(n, d) & (d <= budget.tokens(n))
        )

    def if_worthwhile(self, model: Scenario | None) -> Scenario | None:
        is_worth = model and self.saving(model) > advice.WORTHWHILE and advice.ends_in_time(model)
        return model if is_worth else None

    def saved(self, model: Scenario) -> float:
        return self.total(self.scenario) - self.total(model)

    def saving(self, model: Scenario) -> float:
        """As a share of the run's lifetime cost."""
        return self.saved(model) / self.total(self.scenario)

    def is_as_good(self, model: Scenario) -> bool:
        return advice.is_sound(self.scenario, model)

    def break_even(self, model: Scenario) -> float | None:
        """The demand above which the smaller of it and the run is cheaper, if not always."""
        smaller, larger = sorted((self.scenario, model), key=lambda each: each.params)
        extra = self.training(smaller) - self.training(larger)
        saved = self._bill(larger)[1] - self._bill(smaller)[1]
        is_trade = smaller.params < larger.params * 0.999 and extra > 0 and saved > 0
        return extra / saved if is_trade else None

    def payback_days(self, model: Scenario) -> float | None:
        """The days of steady service until a smaller model has paid back."""
        tokens = self.break_even(model)
        if tokens is None or model.params > self.scenario.params:
            return None
        return self.scenario.serving.days * tokens / self.served

    def right_demand(self) -> float | None:
        """The tokens served for which the run is the right size. None if it is too large anyway."""
        log_demands, log_sizes = self._turning_points
        at = math.log(self.scenario.params)
        return None if at >= log_sizes[-1] else math.exp(np.interp(at, log_sizes, log_demands))

    def best_sizes(self, demands: Array) -> Array:
        """The cheapest size for each demand, whatever the cap."""
        log_demands, log_sizes = self._turning_points
        sizes: Array = np.exp(np.interp(-np.log(demands), -log_demands, log_sizes))
        return sizes

    @cached_property
    def _turning_points(self) -> tuple[Array, Array]:
        """Each demand at which the cheapest size gives way to the next, and the size between.

        Both are logarithms, from the smallest size up. A size that a step in price makes dearer
        than its neighbours at every demand is passed over.
        """
        sizes, _, training, per_token = self.curves
        kept, demands = _lower_hull(per_token.tolist(), training.tolist())
        if not demands:
            return np.zeros(1), np.log(sizes[kept or [0]])
        log_sizes = np.log(sizes[kept])
        return np.log(demands), (log_sizes[1:] + log_sizes[:-1]) / 2

    def _is_sound_length(self, params: Numbers, tokens: Numbers) -> Allowed:
        fewest = advice.fewest_tokens(self.scenario, params)
        return (fewest <= tokens) & (tokens <= advice.most_tokens(self.scenario, params))

    @property
    def _largest(self) -> float:
        return advice.size_limit(self.scenario) / self.scenario.sparsity

    def _bill(self, model: Scenario) -> tuple[float, float]:
        """What it takes to train, and to serve one token."""
        if not (bill := self._bills.get(model)):
            in_flops = self.unit is Field.FLOPS
            per_token = (
                SERVING_FLOPS_PER_PARAM * model.params if in_flops else Prices.of(model).mixed / 1e6
            )
            bill = self._bills[model] = float(self._to_train(*model.run)), per_token
        return bill

    def _along(self, sizes: Array) -> Curves:
        hosting = self.scenario.hosting
        with np.errstate(all="ignore"):
            tokens = self._law.tokens_for(sizes, self._loss)
            training = self._to_train(sizes, tokens)
        if self.unit is Field.FLOPS:
            return Curves(sizes, tokens, training, SERVING_FLOPS_PER_PARAM * sizes)
        per_token = hosting.seconds_per_token(sizes) * hosting.per_million(1e-6)
        return Curves(sizes, tokens, training, per_token)

    def _cheapest(
        self, largest: float, allows: Callable[[Array, Array], Allowed]
    ) -> Scenario | None:
        def totals(sizes: Array, tokens: Array, training: Array, per_token: Array) -> Array:
            allowed = (sizes <= largest) & allows(sizes, tokens)
            return np.where(allowed, training + self.served * per_token, np.inf)

        sizes, coarse, found = self.curves.sizes, totals(*self.curves), None
        if coarse[at := int(coarse.argmin())] < math.inf:
            low, high = sizes[max(at - 1, 0)], sizes[min(at + 1, _POINTS - 1)]
            sizes = np.minimum(low + (min(high, largest) - low) * _ACROSS, largest)
            params = _lowest_point(sizes, totals(*self._along(sizes)))
            tokens = params and self._law.tokens_for(params, self._loss)
            found = advice.variant(self.scenario, params, tokens, self.scenario.sparsity)
        # A step in price, or a loss that has all but stopped moving, can hide the run itself.
        return self.scenario if self.fits and not (found and self.saved(found) > 0) else found


@lru_cache(maxsize=8)
def lifetime(scenario: Scenario) -> Lifetime:
    return Lifetime(scenario)


class BuildOrBuy(Struct, frozen=True):
    """The run against an API, in dollars, at the scenario's demand."""

    api: float
    training: float
    serving: float  # no less than one copy costs, running for all the months in service
    is_idle: bool  # the demand does not keep even that copy busy
    break_even: float  # the tokens served at which both cost the same; infinite if never

    @property
    def own(self) -> float:
        return self.training + self.serving


def build_or_buy(scenario: Scenario) -> BuildOrBuy | None:
    asked, training = scenario.serving, scenario.dollars
    if not (asked.api_price and training and (hourly := scenario.hosting.gpu.price)):
        return None
    prices, share = Prices.of(scenario), asked.demand.input_share
    theirs = (share * asked.api_price.input + (1 - share) * asked.api_price.output) / 1e6
    ours, one_copy = prices.mixed / 1e6, prices.gpus * hourly * 24 * asked.days
    crossing = math.inf
    if theirs > ours:
        crossing = max(training / (theirs - ours), (training + one_copy) / theirs)
    busy = ours * asked.tokens
    return BuildOrBuy(
        theirs * asked.tokens, training, max(busy, one_copy), busy < one_copy, crossing
    )


class ServingFigures(Struct, frozen=True):
    """The first three are None if nothing within the size cap reaches the run's loss."""

    params: float | None
    tokens: float | None
    saving: float | None  # as a share of the run's lifetime cost
    served: float
    break_even_tokens: float | None
    payback_days: float | None
    dollars_per_million_tokens: float | None  # from here on, of the run itself
    dollars_per_million_input: float | None
    dollars_per_million_output: float | None
    gpus: float
    api_break_even_tokens: float | None  # None with no API price, or if the API is always cheaper
    assumes_dense: bool

    @classmethod
    def of(cls, scenario: Scenario) -> "ServingFigures":
        life, prices, api = lifetime(scenario), Prices.of(scenario), build_or_buy(scenario)
        best, has_price = life.best, scenario.hosting.gpu.price
        return cls(
            best.params if best else None,
            best.tokens if best else None,
            life.saving(best) if best else None,
            life.served,
            life.break_even(best) if best else None,
            life.payback_days(best) if best else None,
            has_price and prices.mixed,
            has_price and prices.input,
            has_price and prices.output,
            prices.gpus,
            api.break_even if api and api.break_even < math.inf else None,
            rests_on_experts(scenario),
        )


def _common_unit(scenario: Scenario) -> Field:
    """Money if it is asked for. Without prices, whatever is nearest to it."""
    serving = scenario.serving
    both_priced = scenario.cluster.gpu.price and scenario.hosting.gpu.price
    in_money = serving.minimize == "dollars" and (both_priced or not serving.gpu)
    return scenario.expense_unit if in_money else Field.FLOPS


def _lower_hull(xs: list[float], ys: list[float]) -> tuple[list[int], list[float]]:
    """The points that are lowest in y + t·x for some t > 0, and each t at which two of them tie.

    >>> _lower_hull([1, 2, 3, 5, 6], [10, 9, 2, 1, 4])
    ([0, 2, 3], [4.0, 0.5])
    """
    kept: list[int] = []
    ties: list[float] = []
    for at, (x, y) in enumerate(zip(xs, ys, strict=True)):
        if not math.isfinite(x + y) or (kept and y >= ys[kept[-1]]):
            continue
        while kept:
            dearer = x - xs[kept[-1]]
            tie = (ys[kept[-1]] - y) / dearer if dearer > 0 else math.inf
            if tie < (ties[-1] if ties else math.inf):
                ties.append(tie)
                break
            del kept[-1], ties[-1:]
        kept.append(at)
    return kept, ties


def _lowest_point(xs: Array, ys: Array) -> float:
    """The bottom of the cubic through the lowest five points, where the curve is smooth.

    It is zero if no point is finite.
    """
    at = int(ys.argmin())
    if not ys[at] < math.inf:
        return 0.0
    if not 1 < at < len(xs) - 2:
        return float(xs[at])
    first, before, _, after, last = (ys[at - 2 : at + 3] - ys[at]).tolist()
    bend = before + after
    if not (0 < bend < _SMOOTH * ys[at] and abs(first + last - 4 * bend) < bend):
        return float(xs[at])
    slope, twist = (first - last + 8 * (after - before)) / 12, (last - first) / 2 - after + before
    steps = -slope / bend
    return float(xs[at] + (xs[1] - xs[0]) * (steps - twist * steps**2 / (2 * bend)))
