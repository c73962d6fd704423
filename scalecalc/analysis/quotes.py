"""The same run on each row of the GPU table, and which row is cheapest."""

import math
from functools import lru_cache

from msgspec import Struct

from scalecalc.models import speed
from scalecalc.models.costing import Costing
from scalecalc.models.hardware import Cluster, Range
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario

_SAME_TIME = 0.02  # a share of the duration
_SAME_COST = 0.005  # closer than this, even rows of one chip show the same figure


def speed_is_measured(row: Cluster) -> bool:
    """By published benchmarks, or by the user."""
    return bool(row.mfu) or speed.is_measured(row.gpu)


def speed_error(one: Cluster, other: Cluster) -> float:
    """The |ln ratio| of two rows' costs under which they are too close to call."""
    return 0.0 if one.mfu and other.mfu else speed.error_between(one.gpu, other.gpu)


class Quote(Struct, frozen=True):
    place: int  # in the table
    costing: Costing
    gpus: float
    gpu_hours: float
    dollars: float | None
    days: float

    @property
    def row(self) -> Cluster:
        return self.costing.cluster

    @property
    def is_measured(self) -> bool:
        return speed_is_measured(self.row)

    @property
    def likely_dollars(self) -> Range:
        low, high = self.costing.likely_expense
        return (self.dollars or 0) * low, (self.dollars or 0) * high

    def break_even_price(self, dollars: float) -> float:
        """The price per GPU-hour at which this row would cost `dollars`."""
        return dollars / self.gpu_hours

    def is_close_to(self, other: "Quote") -> bool:
        """Whether their costs differ by less than our error between their GPUs."""
        error = speed_error(self.row, other.row)
        return abs(math.log((self.dollars or 1) / (other.dollars or 1))) < max(error, _SAME_COST)


class Ranking(Struct, frozen=True):
    cheapest: Quote
    runner_up: Quote  # of those too close to call, the soonest; or else the next cheapest
    is_close: bool

    @property
    def extra_dollars(self) -> float:
        return (self.runner_up.dollars or 0) - (self.cheapest.dollars or 0)

    @property
    def by_time(self) -> tuple[Quote, Quote]:
        sooner, later = sorted((self.cheapest, self.runner_up), key=lambda each: each.days)
        return sooner, later

    @property
    def days_apart(self) -> float:
        """0 where the difference is not worth a remark."""
        sooner, later = self.by_time
        return later.days - sooner.days if sooner.days < later.days * (1 - _SAME_TIME) else 0.0


@lru_cache(maxsize=8)
def quotes(scenario: Scenario) -> tuple[Quote, ...]:
    held = scenario.given.get(Field.GPUS)
    shared = float(held) if held and scenario.cluster.count else scenario.gpus

    def quote(place: int, row: Cluster) -> Quote:
        costing = scenario.costing_on(row)
        hours = float(costing.gpu_hours(scenario.params, scenario.remaining_tokens))
        gpus = scenario.gpus if place == scenario.row_index else row.count or shared
        dollars = row.gpu.price and hours * row.gpu.price
        return Quote(place, costing, gpus, hours, dollars, hours / gpus / 24)

    return tuple(quote(place, row) for place, row in enumerate(scenario.rows))


def by_cost(scenario: Scenario) -> list[Quote]:
    """The rows that have a price, cheapest first."""
    return sorted((each for each in quotes(scenario) if each.dollars), key=lambda q: q.dollars or 0)


def ranking(scenario: Scenario) -> Ranking | None:
    """Among the rows that may lead: those with a price and with measurements behind them."""
    contenders = [each for each in by_cost(scenario) if each.is_measured]
    if len(contenders) < 2:
        return None
    cheapest, *others = contenders
    close = [each for each in others if each.is_close_to(cheapest)]
    return Ranking(cheapest, min(close or others[:1], key=lambda each: each.days), bool(close))
