"""The run among real models: its MMLU score in words, as a figure and as a plot."""

from functools import cache, lru_cache

import numpy as np

from scalecalc.analysis.quality import Quality, dense_flops, drop, mmlu
from scalecalc.answers import marks
from scalecalc.answers.answer import Figure
from scalecalc.answers.plot import Axis, Band, Curve, Guide, Mark, Plot, Point, Scatter
from scalecalc.library import known_models
from scalecalc.models import quality
from scalecalc.scenario import edits, phrases
from scalecalc.scenario.change import Change
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt

WHAT_MMLU_IS = "MMLU is a test of general knowledge, on which guessing scores 25%."
NEAR_GUESSING = 0.3
_SPAN = (3e21, 2e26)  # of the catalogue's compute
_SCORES = Axis("Knowledge test (MMLU)", "{:.0%}".format, 0.2, 1.0, log=False)


def score_text(score: float) -> str:
    """No forecast is good to a tenth of a point, nor certain enough to print as 100%."""
    return "over 99%" if score >= 0.995 else f"{score:.0%}"


def score_range(ends: tuple[float, float]) -> str:
    return f"{score_text(ends[0]).removesuffix('%')} to {score_text(ends[1])}"


def likeness(score: float, names: list[str]) -> str:
    """`about as good as X`, or `between X and Y`."""
    if score < NEAR_GUESSING:
        return "little better than guessing"
    if not names:
        return "beyond today's models"
    return f"between {' and '.join(names)}" if names[1:] else f"about as good as {names[0]}"


def points(share: float) -> str:
    return fmt.counted(round(100 * share), "point")


def veto(scenario: Scenario, other: Scenario, merit: str) -> str:
    """Why a model that the law prefers is not advised."""
    return (
        f"{phrases.split(other)} {merit}, but by real models it would score "
        f"{points(drop(scenario, other))} lower on MMLU."
    )


def why_no_forecast(scenario: Scenario) -> str:
    fewest, _ = quality.FITTED_TOKENS_PER_PARAMETER
    is_short = scenario.tokens < fewest * scenario.dense_equivalent
    return f"no recent model trains so {'briefly' if is_short else 'long'} for its size"


def figure(scenario: Scenario) -> Figure:
    judged = Quality.of(scenario)
    help = (
        f"A forecast assumes data and a recipe as good as the best recent models'. {WHAT_MMLU_IS}"
    )
    if judged.mmlu is None or judged.mmlu_range is None:
        why = f"There is no forecast: {why_no_forecast(scenario)}."
        return Figure("quality", "Quality", "Unknown", "unlike any recent model", help=why)
    score, like = score_text(judged.mmlu), judged.like
    note = f"test score {score}, likely {score_range(judged.mmlu_range)}"
    if judged.published:
        label, value, note = "Quality", f"{judged.mmlu:.1%}", "its published MMLU test score"
        help = WHAT_MMLU_IS
    elif judged.mmlu < NEAR_GUESSING:
        label, value = "Quality", "Near guessing"
    elif not like:
        label, value = "Quality", "Beyond today's models"
    else:
        label = f"With today's best data, {'between' if like[1:] else 'like'}"
        value = " and ".join(like)
    return Figure("quality", label, value, note, "plain", (judged.mmlu,), "points", help=help)


def plot(scenario: Scenario, *extra: Mark, is_narrow: bool = False) -> Plot:
    flops, score = dense_flops(scenario), mmlu(scenario)
    decade = 10.0 ** round(np.log10(flops))
    low, high = min(_SPAN[0], decade / 10), max(_SPAN[1], decade * 10)
    run = marks.run_point(flops, score) if score else Guide("x", flops, marks.YOUR_RUN, "run")
    known = marks.landmarks(scenario)
    named = tuple(model.name for model in (marks.spaced_out(known) if is_narrow else known))
    ours = scenario.name if known_models.model_of(scenario) else ""
    return Plot(
        "real_models",
        "Where it stands among real models",
        Axis("Computing put into training, in operations", fmt.scientific, low, high),
        _SCORES,
        (run,),
        (*_forecast(), *_models(named, ours), *extra),
        _drag,
    )


def workings() -> list[str]:
    curve = quality.CURVE
    return [
        f"MMLU = {quality.CHANCE} + {quality.CEILING - quality.CHANCE:.2f} / (1 + "
        f"({fmt.scientific(curve.halfway_flops)}/C)^{curve.steepness:.3f}), where C is 6 × the "
        "dense equivalent × tokens. It is fitted on the open base models released since "
        f"{quality.FITTED_SINCE}, less distilled ones, so it assumes data and a recipe as good as "
        f"theirs. {WHAT_MMLU_IS}"
    ]


@cache
def _forecast() -> tuple[Mark, ...]:
    return Band(quality.mmlu_interval, "optimal"), Curve(quality.mmlu, "", "optimal")


@lru_cache(maxsize=8)
def _models(named: tuple[str, ...], ours: str) -> tuple[Mark, ...]:
    scored = [(each.dense_flops, each.mmlu, each) for each in known_models.models() if each.mmlu]
    crowd = [entry for entry in scored if entry[2].name not in (*named, ours)]
    xs, ys, models = zip(*crowd, strict=True)
    return (
        Scatter(np.array(xs), np.array(ys), "faint", names=[model.name for model in models]),
        *(Point(x, y, model.name) for x, y, model in scored if model.name in named),
    )


def _drag(scenario: Scenario, flops: float, _: float) -> Change:
    return edits.slide_budget(scenario, scenario.flops * flops / dense_flops(scenario))
