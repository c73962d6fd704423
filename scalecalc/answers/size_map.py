"""The map of size against tokens, on which every run is a point."""

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from scalecalc.answers import marks
from scalecalc.answers.plot import Axis, Band, Curve, Mark, Plot, Point, Role
from scalecalc.models import rules
from scalecalc.models.arithmetic import Array
from scalecalc.models.costing import Costing
from scalecalc.models.frontier import Run, best_for_budget, other_factor
from scalecalc.models.law import FittedRange, LossModel
from scalecalc.scenario import edits
from scalecalc.scenario.change import Change
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt
from scalecalc.units.money import Currency
from scalecalc.units.quantities import TOKENS

LOSS_LINES, COST_LINES = 6, 6


def size_map(scenario: Scenario) -> Plot:
    params, tokens = scenario.run
    x = _decades("Parameters", params, 3e8, 3e12)
    y = _decades("Tokens", tokens, 1e10, 3e14)
    known = tuple(Point(*model.run, model.name) for model in marks.landmarks(scenario))
    corners = Run(x.low, y.low), Run(x.high, y.high)
    contours = _contours(scenario.effective_law, scenario.costing, scenario.currency, *corners)
    return Plot(
        "map",
        "Solid lines join equal loss, and dashed ones equal cost; grey is beyond the law's runs",
        x,
        y,
        (marks.run_point(params, tokens),),
        contours + known,
        _drag,
    )


@lru_cache(maxsize=8)
def _best_split(law: LossModel) -> Curve:
    log_params, log_tokens = map(np.log, law.optimum(np.geomspace(1e6, 1e40, 240)))
    return Curve(
        lambda n: np.exp(np.interp(np.log(n), log_params, log_tokens)), "best split", "optimal"
    )


def _decades(label: str, value: float, low: float, high: float) -> Axis:
    decade = 10.0 ** round(math.log10(value))
    return Axis(label, fmt.count, min(low, decade / 10), max(high, decade * 10))


def _drag(scenario: Scenario, params: float, tokens: float) -> Change:
    return edits.set_run(
        scenario, marks.dragged(Field.PARAMS, params), marks.dragged(Field.TOKENS, tokens)
    )


def _beyond(fitted: FittedRange, params: Array) -> tuple[Array, Array]:
    """For each size, the tokens from which on a run is beyond the fitted ones."""
    most = np.minimum(fitted.tokens[1], other_factor(fitted.max_flops, params))
    known = (fitted.params[0] <= params) & (params <= fitted.params[1])
    return np.where(known, most, TOKENS.low), np.full_like(params, TOKENS.high)


def _equal_loss(law: LossModel, loss: float) -> Curve:
    return Curve(lambda params: law.tokens_for(params, loss), f"loss {loss:.2f}", contour=True)


def _bought(amount: float, per_token: Callable[[Array], Array], label: str, role: Role) -> Curve:
    return Curve(lambda n: amount / per_token(n), label, role, dashed=True, contour=True)


@lru_cache(maxsize=8)
def _contours(
    law: LossModel, costing: Costing, currency: Currency, least: Run, most: Run
) -> tuple[Mark, ...]:
    """Lines of equal loss and of equal cost, between two corners of the map."""
    drawn: list[Mark] = [_best_split(law)]
    if fitted := law.plain.fitted:
        drawn.insert(0, Band(partial(_beyond, fitted), "muted"))
    for flops in set(rules.LEGAL_THRESHOLDS.values()):
        label = f"legal threshold, {fmt.scientific(flops)}"
        drawn.append(_bought(flops, costing.flops_per_token, label, "alert"))
    budgets = np.geomspace(least.nominal_flops, most.nominal_flops, LOSS_LINES + 2)[1:-1]
    for loss in sorted({fmt.rounded(law.loss(*best_for_budget(law, flops))) for flops in budgets}):
        drawn.append(_equal_loss(law, loss))
    has_price = costing.cluster.gpu.price
    rate = currency.per_dollar if has_price else 1
    first, last = (math.ceil(math.log10(costing.expense(*run) * rate)) for run in (least, most))
    for exponent in range(first + 1, last - 1, max(1, (last - first) // COST_LINES)):
        amount = 10.0**exponent / rate
        label = currency.format(amount) if has_price else f"{fmt.count(amount)} GPU-hours"
        drawn.append(_bought(amount, costing.expense_per_token, label, "muted"))
    return tuple(drawn)
