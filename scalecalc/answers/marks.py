"""The axes, marks and drags that several tabs' plots share."""

from collections.abc import Iterable
from functools import lru_cache

from scalecalc.answers.plot import Axis, Band, Curve, Mark, Point, Shade
from scalecalc.library import known_models
from scalecalc.models.forecast import loss_interval
from scalecalc.models.frontier import Run, other_factor
from scalecalc.models.law import Law, LossModel
from scalecalc.scenario import edits
from scalecalc.scenario.change import Change
from scalecalc.scenario.givens import Field, Given
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt

BEYOND_FIT = "beyond fitted runs"
YOUR_RUN = "your run"
_NAMES_APART = 4.0  # a factor in compute
_ALL_SHADED = (Shade(1.0, 1.0, BEYOND_FIT, outside=True),)


def run_point(x: float, y: float) -> Point:
    return Point(x, y, YOUR_RUN, "run")


def compute_axis(*flops: float) -> Axis:
    """The same span for all ordinary budgets, so that it seldom has to move."""
    low, high = min(1e19, min(flops) / 30), max(1e27, max(flops) * 30)
    return Axis("Training compute, FLOPs", fmt.scientific, low, high)


def loss_axis(low: float, high: float, label: str = "Loss") -> Axis:
    return Axis(label, fmt.number, low, high, readout=fmt.loss)


def loss_around(*losses: float, margin: float, label: str = "Loss") -> Axis:
    return loss_axis(min(losses) / margin, max(losses) * margin, label)


def beyond_fit_varying(law: Law, run: Run, varying: Field) -> tuple[Shade, ...]:
    """Shades an axis of size or of tokens, along which the other stays that of `run`."""
    if not (fitted := law.fitted):
        return ()
    if varying is Field.PARAMS:
        (low, high), held, (least, most) = fitted.params, run.tokens, fitted.tokens
    else:
        (low, high), held, (least, most) = fitted.tokens, run.params, fitted.params
    if not least <= held <= most:
        return _ALL_SHADED
    return _shade_outside(low, min(high, other_factor(fitted.max_flops, held)))


def beyond_fit_on_budget(law: Law, flops: float) -> tuple[Shade, ...]:
    """Shades an axis of size, along which the budget stays `flops`."""
    if not (fitted := law.fitted):
        return ()
    if flops > fitted.max_flops:
        return _ALL_SHADED
    on_fewest, on_most = (other_factor(flops, tokens) for tokens in fitted.tokens)
    return _shade_outside(max(fitted.params[0], on_most), min(fitted.params[1], on_fewest))


def _shade_outside(low: float, high: float) -> tuple[Shade, ...]:
    return (Shade(low, high, BEYOND_FIT, outside=True),) if low < high else _ALL_SHADED


def beyond_fitted_compute(law: Law) -> tuple[Shade, ...]:
    return _shade_outside(1.0, law.fitted.max_flops) if law.fitted else ()


@lru_cache(maxsize=16)
def frontier(law: LossModel, reducible: bool) -> tuple[Mark, ...]:
    """The best loss for each budget."""
    measure = law.reducible if reducible else law.loss
    marks: tuple[Mark, ...] = beyond_fitted_compute(law.plain)
    if law.plain.uncertainty and not reducible:
        marks += (Band(lambda flops: loss_interval(law, *law.optimum(flops)) or (0, 0), "optimal"),)
    return (*marks, Curve(lambda flops: measure(*law.optimum(flops)), "best split", "optimal"))


def landmarks(scenario: Scenario) -> list[known_models.Model]:
    """Well-known models, except those already on the plot as the run or a pin."""
    shown = [each.run for each in (scenario, *scenario.pins)]
    return [model for model in known_models.models() if model.landmark and model.run not in shown]


def spaced_out(models: Iterable[known_models.Model]) -> list[known_models.Model]:
    """Those that a narrow plot of compute has room to name."""
    named: list[known_models.Model] = []
    for model in sorted(models, key=lambda model: model.flops, reverse=True):
        if not named or named[-1].flops > _NAMES_APART * model.flops:
            named.append(model)
    return named


def dragged(field: Field, value: float) -> Given:
    """Where the pointer is, as the round figure that the field will show."""
    return Given(field, fmt.rounded(min(max(value, field.kind.low), field.kind.high)))


def drag_budget(scenario: Scenario, nominal_flops: float, _: float) -> Change:
    return edits.slide_budget(scenario, scenario.flops * nominal_flops / scenario.run.nominal_flops)


def drag_params(scenario: Scenario, params: float, _: float) -> Change:
    return edits.set_run(scenario, scenario.present(Field.TOKENS), dragged(Field.PARAMS, params))


def drag_tokens(scenario: Scenario, tokens: float, _: float) -> Change:
    return edits.set_run(scenario, scenario.present(Field.PARAMS), dragged(Field.TOKENS, tokens))
