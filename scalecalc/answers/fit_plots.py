"""The Fit tab's plots. Marks that do not depend on the run are made once for each fit."""

from functools import lru_cache, partial

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from scalecalc.analysis.fit import Fitted, Matchup, RecipeFit
from scalecalc.analysis.fit_forecast import forecast, under
from scalecalc.answers import marks
from scalecalc.answers.plot import (
    SERIES,
    Axis,
    Band,
    Curve,
    Guide,
    Mark,
    Plot,
    Point,
    Role,
    Scatter,
    around,
)
from scalecalc.models.arithmetic import Array
from scalecalc.models.law import LossModel
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt

MOST_POINTS = 1500  # more only darken a plot
_COMPUTE = "Training compute, FLOPs"
_LEAST_RESIDUAL = 1e-3  # that the axis shows, so that exact runs look exact


def colour(fitted: Fitted, recipe: RecipeFit) -> Role:
    return SERIES[fitted.recipes.index(recipe) % len(SERIES)]


def runs_plot(scenario: Scenario, fitted: Fitted) -> Plot:
    """The runs, each recipe's frontier, and the scenario's run."""
    laws = tuple(under(scenario, each.law).effective_law for each in fitted.recipes)
    flops, planned = scenario.run.nominal_flops, forecast(scenario)
    budgets, losses = _extent(fitted)
    return Plot(
        "fitted_runs",
        "Your runs against the law" if len(laws) == 1 else "Each recipe's runs and law",
        around(_COMPUTE, fmt.scientific, *budgets, flops, margin=3),
        marks.loss_around(*losses, *planned, margin=1.06),
        (marks.run_point(flops, planned.loss),),
        _backdrop(fitted, laws),
        marks.drag_budget,
        in_loss=True,
    )


@lru_cache(maxsize=1)
def _extent(fitted: Fitted) -> tuple[Array, Array]:
    values = np.hstack([(each.flops, each.runs.loss) for each in fitted.recipes])
    budgets, losses = np.column_stack([values.min(axis=1), values.max(axis=1)])
    return budgets, losses


@lru_cache(maxsize=4)
def _backdrop(fitted: Fitted, laws: tuple[LossModel, ...]) -> tuple[Mark, ...]:
    if len(laws) == 1:
        runs = _scatter(fitted, fitted.chosen, fitted.chosen.runs.loss, "plain", "your runs")
        return (*marks.frontier(laws[0], reducible=False), *runs)
    verdict = fitted.verdict
    banded = (verdict.recipe, verdict.against) if verdict else ()  # more bands would be a fog
    drawn: list[Mark] = []
    for recipe, law in zip(fitted.recipes, laws, strict=True):
        role = colour(fitted, recipe)
        for mark in marks.frontier(law, reducible=False):
            if isinstance(mark, Curve):
                drawn.append(replace(mark, label=recipe.name, role=role))
            elif isinstance(mark, Band) and recipe in banded:
                drawn.insert(0, replace(mark, role=role))
        drawn += _scatter(fitted, recipe, recipe.runs.loss, role)
    return (*marks.beyond_fitted_compute(fitted.law), *drawn)


def _scatter(
    fitted: Fitted, recipe: RecipeFit, y: Array, role: Role, label: str = ""
) -> list[Scatter]:
    lines, flops, is_alone = fitted.sheet.table.lines, recipe.flops, len(fitted.recipes) == 1

    def points(which: NDArray[np.intp], role: Role, label: str) -> Scatter:
        names = [f"{recipe.name} line {lines[row]:,}".strip() for row in recipe.runs.rows[which]]
        return Scatter(flops[which], y[which], role, label, names)

    step = -(-len(fitted.runs.loss) // MOST_POINTS)
    shown, odd = [points(np.arange(0, len(y), step), role, label)], recipe.fit.outliers
    if is_alone and len(odd):
        shown.append(points(odd[:MOST_POINTS], "alert", "outlier"))
    return shown


@lru_cache(maxsize=1)
def residuals_plot(fitted: Fitted) -> Plot:
    recipe = fitted.chosen
    residuals = recipe.fit.residuals
    lowest, highest = min(residuals.min(), -_LEAST_RESIDUAL), max(residuals.max(), _LEAST_RESIDUAL)
    spare = (highest - lowest) / 8
    return Plot(
        "residuals",
        "Measured against fitted",
        around(_COMPUTE, fmt.scientific, recipe.flops.min(), recipe.flops.max(), margin=2),
        Axis("Residual", fmt.percent, lowest - spare, highest + spare, log=False),
        (),
        (Guide("y", 0, ""), *_scatter(fitted, recipe, residuals, "plain")),
    )


@lru_cache(maxsize=1)
def gap_plot(fitted: Fitted, matchup: Matchup) -> Plot:
    """The multiplier, only as far as both recipes have runs."""
    if not matchup.gap:
        return residuals_plot(fitted)
    value, low, high, flops = np.array(matchup.gap.curve).T
    role, stated = colour(fitted, matchup.recipe), matchup.gap.stated

    def along(values: Array, x: Array) -> Array:
        return np.exp(np.interp(np.log(x), np.log(flops), np.log(values)))

    return Plot(
        "multiplier",
        "The gap, where both have runs",
        around(_COMPUTE, fmt.scientific, flops[0], flops[-1], margin=1.001),
        around("Compute multiplier", multiple, 1, low.min(), high.max(), margin=1.15),
        (),
        (
            Band(lambda x: (along(low, x), along(high, x)), role),
            Guide("y", 1, "no gap"),
            Curve(partial(along, value), role=role),
            Point(stated.flops, stated.value, multiple(stated.value), role),
        ),
    )


def multiple(factor: float) -> str:
    """With a third digit near 1, where two would hide the gap.

    >>> multiple(1.04), multiple(1.84)
    ('1.04×', '1.8×')
    """
    return f"{fmt.number(round(factor, 2))}×" if 1 < factor < 1.25 else fmt.times(factor)
