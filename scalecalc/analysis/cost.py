"""What remains of the run in hours, money, days and energy, and how far it is from legal limits."""

import math
from datetime import date, timedelta

from msgspec import Struct

from scalecalc.library import known_models, published
from scalecalc.models.arithmetic import Array
from scalecalc.models.hardware import Range
from scalecalc.models.rules import LEGAL_THRESHOLDS
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt

USUAL_DEADLINE = 30.0
NEAR_A_THRESHOLD = 0.1  # the share of it from which a legal threshold is worth a mention
_LATEST_DAYS = 36_500


class Cost(Struct, frozen=True):
    gpu_hours: float
    dollars: float | None
    days: float
    mfu: float
    gpus: float
    likely_gpu_hours: Range
    gpus_for_deadline: float
    dollars_range: Range | None  # over the ranges of MFU and price, if any was typed
    days_range: Range | None
    published_gpu_hours: tuple[float, float, float]  # fewest, typical and most, at real runs' MFUs
    programme_dollars: float | None
    mwh: float | None
    tonnes_co2e: float | None
    tokens_to_threshold: dict[str, float]

    @classmethod
    def of(cls, s: Scenario) -> "Cost":
        mwh, tonnes = footprint(s) or (None, None)
        cluster, record, at_peak = s.cluster, published.record_for(s), s.gpu_hours * s.mfu
        has_range = s.dollars and (cluster.mfu_range or cluster.price_range)
        return cls(
            s.gpu_hours,
            s.dollars,
            s.days,
            s.mfu,
            s.gpus,
            _scaled(s.gpu_hours, s.costing.likely_hours),
            gpus_for_deadline(s),
            likely_expense(s) if has_range else None,
            likely_days(s) if cluster.mfu_range else None,
            (at_peak / record.highest, at_peak / record.median, at_peak / record.lowest),
            s.dollars and programme_expense(s),
            mwh,
            tonnes,
            headroom(s),
        )


def likely_expense(scenario: Scenario) -> Range:
    """For a closed model, the doubt in its compute adds in quadrature."""
    low, high = scenario.costing.likely_expense
    if (closed := known_models.closed_model_of(scenario)) and closed.range:
        least, most = (math.log(flops / closed.flops) for flops in closed.range)
        low = math.exp(-math.hypot(math.log(low), least))
        high = math.exp(math.hypot(math.log(high), most))
    return _scaled(scenario.expense, (low, high))


def likely_days(scenario: Scenario) -> Range:
    return _scaled(scenario.days, scenario.costing.likely_hours)


def deadline(scenario: Scenario) -> float:
    return scenario.deadline_days or USUAL_DEADLINE


def gpus_for_deadline(scenario: Scenario) -> float:
    return scenario.gpus_for(deadline(scenario))


def in_days(days: float) -> date | None:
    """The date so many days from today, if that is within a century."""
    return date.today() + timedelta(round(days)) if days < _LATEST_DAYS else None


def programme_expense(scenario: Scenario) -> float:
    return scenario.expense * scenario.programme.multiplier


def footprint(scenario: Scenario) -> tuple[float, float] | None:
    """The run's MWh and tonnes of CO2e, if its GPU's power is known."""
    watts = scenario.cluster.gpu.watts
    return scenario.programme.footprint(scenario.gpu_hours, watts) if watts else None


def threshold_shares(scenario: Scenario) -> dict[str, float]:
    """The whole run's compute, with what is already trained, over each legal threshold."""
    flops = scenario.costing.flops(*scenario.run)
    return {name: fmt.rounded(flops / most, 10) for name, most in LEGAL_THRESHOLDS.items()}


def headroom(scenario: Scenario) -> dict[str, float]:
    """The tokens left before each threshold; negative once it is passed, and 0 right on it."""
    tokens = scenario.tokens
    return {name: tokens / share - tokens for name, share in threshold_shares(scenario).items()}


def published_expense(scenario: Scenario, real: published.PublishedRun) -> float | None:
    """A real run's hours at the table's price for its GPU, or else at the built-in one."""
    rows = (scenario.cluster, *scenario.rows)
    gpu = next((row.gpu for row in rows if row.gpu.key == real.gpu), real.hardware)
    return gpu.price and gpu.price * real.gpu_hours


def days_on(scenario: Scenario, gpus: Array) -> Array:
    return scenario.gpu_hours / 24 / gpus


def _scaled(value: float, factors: Range) -> Range:
    return value * factors[0], value * factors[1]
