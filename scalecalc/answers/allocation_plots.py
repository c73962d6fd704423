"""The Allocation tab's two plots."""

from functools import lru_cache

from scalecalc.analysis import advice
from scalecalc.analysis.advice import Advice
from scalecalc.answers import marks
from scalecalc.answers.plot import Curve, Guide, Mark, Plot, Point, Shade, around
from scalecalc.library.known_models import Model
from scalecalc.models.frontier import best_for_budget, good_sizes
from scalecalc.models.law import Law
from scalecalc.models.mixture import at_sparsity
from scalecalc.scenario import edits
from scalecalc.scenario.change import Change
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt


def budget_plot(scenario: Scenario, advised: Advice) -> Plot:
    dense, mixture = advised.dense, advised.mixture
    drawn: list[Mark] = []
    if dense and advised.is_optimum:
        drawn.append(Shade(*good_sizes(dense.effective_law, dense.run), role="optimal"))
    if dense:
        drawn.append(Curve(advice.loss_for_the_money(scenario, 1.0), "dense", "optimal"))
    if mixture:
        curve = advice.loss_for_the_money(scenario, mixture.sparsity, advisable=True)
        drawn.append(Curve(curve, "mixture", "optimal", dashed=True))
    if not dense or scenario.sparsity not in (1, mixture and mixture.sparsity):
        drawn.append(Curve(advice.loss_for_the_money(scenario, scenario.sparsity), role="run"))
    models = {"best dense": dense, "best mixture": mixture}
    for name, model in models.items():
        if model and model.run != scenario.run:
            drawn.append(Point(model.params, model.loss, name, "optimal"))
    shown = [model for model in (scenario, dense, mixture) if model]
    losses = [model.loss for model in shown]
    spare = max(max(losses) - min(losses), (min(losses) - scenario.law.E) / 5, min(losses) * 1e-4)
    cap = scenario.hosting.max_total_params
    beyond = marks.beyond_fit_on_budget(scenario.law, scenario.run.nominal_flops)
    return Plot(
        "budget",
        "Every way to spend this money",
        around("Active parameters", fmt.count, *(model.params for model in shown), margin=15),
        marks.loss_axis(max(min(losses) - spare / 2, min(losses) / 3), max(losses) + 1.5 * spare),
        (*drawn, marks.run_point(scenario.params, scenario.loss)),
        (*beyond, Guide("x", cap, "size cap", "alert")) if cap else beyond,
        _drag_along_budget,
        in_loss=True,
    )


def frontier_plot(scenario: Scenario) -> Plot:
    law, run = scenario.effective_law, scenario.run
    x, height = marks.compute_axis(run.nominal_flops), float(law.reducible(*run))
    ends = [float(law.reducible(*best_for_budget(law, flops))) for flops in (x.low, x.high)]
    return Plot(
        "frontier",
        "The frontier, and real models by this law",
        x,
        marks.loss_around(*ends, height, margin=1.25, label="Loss above the floor"),
        (marks.run_point(run.nominal_flops, height),),
        marks.frontier(law, reducible=True) + _known(scenario.law, *marks.landmarks(scenario)),
        marks.drag_budget,
        in_loss=True,
    )


@lru_cache(maxsize=8)
def _known(law: Law, *models: Model) -> tuple[Mark, ...]:
    named = marks.spaced_out(models)
    return tuple(
        Point(
            model.flops,
            float(at_sparsity(law, model.sparsity).reducible(*model.run)),
            model.name,
            "muted" if model in named else "faint",
            named=model in named,
        )
        for model in models
    )


def _drag_along_budget(scenario: Scenario, params: float, _: float) -> Change:
    return edits.set_run(scenario, edits.money_of(scenario), marks.dragged(Field.PARAMS, params))
