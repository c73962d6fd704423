"""The Overtraining tab's two plots."""

from collections.abc import Callable
from functools import partial

import numpy as np

from scalecalc.analysis.lifetime import Lifetime
from scalecalc.answers import marks
from scalecalc.answers.plot import Axis, Curve, Guide, Mark, Plot, Point, around
from scalecalc.models.arithmetic import Array
from scalecalc.scenario import edits
from scalecalc.scenario.change import Change
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt


def lifetime_plot(life: Lifetime, rival: Scenario | None) -> Plot:
    scenario, (sizes, _, training, _), (serving, total) = life.scenario, life.curves, life.totals
    is_money = life.unit is Field.DOLLARS
    rate = scenario.currency.per_dollar if is_money else 1
    drawn: list[Mark] = [
        Curve(_through(sizes, training * rate), "training"),
        Curve(_through(sizes, serving * rate), "serving", dashed=True),
        Curve(_through(sizes, total * rate), "total", "optimal"),
    ]
    if rival:
        drawn.append(Point(rival.params, life.total(rival) * rate, "cheapest", "optimal"))
    shown = scenario, rival or scenario
    smallest, largest = sorted(model.params for model in shown)
    least, most = sorted(life.total(model) * rate for model in shown)
    return Plot(
        f"lifetime in {scenario.currency.code if is_money else life.unit}",
        "Every model that reaches this loss",
        Axis(_size_label(scenario), fmt.count, max(smallest / 4, sizes[0] * 0.8), largest * 2.5),
        Axis(
            f"Lifetime {'cost' if is_money else life.unit.kind.noun}",
            partial(fmt.money, sign=scenario.currency.sign) if is_money else life.unit.kind.format,
            least / 6,
            most * 2.5,
        ),
        (*drawn, marks.run_point(scenario.params, life.total(scenario) * rate)),
        (Guide("x", life.cap, "size cap", "alert"),) if life.cap else (),
        _drag_at_equal_loss,
    )


def demand_plot(life: Lifetime, rival: Scenario | None) -> Plot:
    scenario = life.scenario
    x = around("Tokens served", fmt.count, life.served, margin=300)
    curve = Curve(life.best_sizes, "best size", "optimal")
    points: list[Mark] = [marks.run_point(life.served, scenario.params)]
    if rival:
        points.insert(0, Point(life.served, rival.params, "cheapest", "optimal"))
    sizes = *curve.y(np.array([x.low, x.high])), scenario.params, (rival or scenario).params
    return Plot(
        "demand",
        "The more you serve, the smaller the model",
        x,
        around(_size_label(scenario), fmt.count, *sizes, margin=1.3),
        (curve, *points),
        (Guide("y", life.cap, "size cap", "alert"),) if life.cap else (),
        lambda present, served, params: _drag_at_equal_loss(present, params, served),
    )


def _size_label(scenario: Scenario) -> str:
    return "Active parameters" if scenario.is_moe else "Parameters"


def _through(xs: Array, ys: Array) -> Callable[[Array], Array]:
    """The curve through known points, with straight lines between them on log axes."""
    with np.errstate(all="ignore"):
        between = partial(np.interp, xp=np.log(xs), fp=np.log(ys), left=np.nan, right=np.nan)
    return lambda x: np.exp(between(np.log(x)))


def _drag_at_equal_loss(scenario: Scenario, params: float, _: float) -> Change:
    size = marks.dragged(Field.PARAMS, params)
    return edits.set_run(scenario, scenario.present(Field.LOSS), size)
