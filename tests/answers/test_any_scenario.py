"""Whatever the scenario, every tab has a whole answer, and every button in it works."""

import math
import os
import re
from contextlib import suppress

import numpy as np
import pytest

from scalecalc.analysis.fit import fit_sheet
from scalecalc.analysis.recipes import joined
from scalecalc.analysis.sheet import Sheet
from scalecalc.answers import (
    abilities,
    allocation,
    compare,
    cost,
    fit,
    gpu_rows,
    loss,
    overtraining,
    summary,
)
from scalecalc.answers.pinned import against_pins
from scalecalc.answers.plot import Curve, Point
from scalecalc.bundled import folder
from scalecalc.errors import InputError
from scalecalc.export import documents
from scalecalc.export.text import remarks, tables
from scalecalc.tables.table import read_table

SEEDS = range(int(os.environ.get("SCALECALC_SCENARIOS", "60")))
VIEWS = [
    (summary.answer, {}),
    (loss.answer, {}),
    (loss.answer, {"reducible": True}),
    (allocation.answer, {}),
    (allocation.answer, {"as_map": True}),
    (cost.answer, {}),
    (overtraining.answer, {}),
    (abilities.answer, {}),
    (compare.answer, {}),
]


def check_text(*texts):
    for text in texts:
        assert not re.search(r"∞|\b(nan|inf|None)[kMBT]?\b", text), text


def check_plot(plot, scenario):
    for axis in (plot.x, plot.y):
        assert (0 if axis.log else -math.inf) < axis.low < axis.high < math.inf, (plot.title, axis)
        check_text(axis.format(axis.low), axis.format(axis.high))
    marks = (*plot.marks, *plot.backdrop)
    check_text(plot.title, *(getattr(mark, "label", "") for mark in marks))
    assert all(math.isfinite(m.x + m.y) for m in marks if isinstance(m, Point)), plot.title
    with np.errstate(all="ignore"):  # a contour may run off to infinity
        curves = [mark.y(plot.x.sample(9)) for mark in marks if isinstance(mark, Curve)]
    assert not curves or np.isfinite(curves).any(), plot.title
    if run := plot.run:
        assert plot.x.low <= run.x <= plot.x.high, plot.title
        assert plot.y.low <= run.y <= plot.y.high, plot.title
    if plot.drag:
        with suppress(InputError):
            plot.drag(scenario, plot.x.high, plot.y.low)


def check_answer(answer, scenario):
    check_text(answer.sentence, *remarks(answer), *answer.lines)
    for table in tables(answer):
        check_text(*(cell for row in table.rows for cell in row))
    for plot in answer.plots:
        check_plot(plot, scenario)
    check_text(*(figure.help for figure in answer.figures))
    offers = [idea.offer for idea in answer.ideas]
    offers += [offer for caveat in answer.caveats for offer in caveat.offers]
    offers += answer.table.offers if answer.table else []
    for offer in filter(None, offers):
        # A pin's loss may be out of this run's reach, and the refusal says what is possible.
        if not offer.label.startswith("Match its") or offer.works_on(scenario):
            check_text(offer.label, offer.edit(scenario).notice)
    for fold in answer.folds:
        check_text(fold.title, *(setting.text(scenario) for setting in fold.settings))
        check_answer(fold.build(), scenario)


def check_every_tab(scenario):
    for question, view in VIEWS:
        answer = against_pins(question, scenario, **view)
        assert answer.sentence
        assert answer.plots or question is compare.answer
        assert len(answer.figures) <= 4
        assert len(answer.ideas) <= 3
        check_answer(answer, scenario)
    check_text(documents.markdown(answer, scenario))
    check_text(*(cell for row in gpu_rows.table(scenario).rows for cell in row))


@pytest.mark.parametrize("seed", SEEDS)
def test_every_tab_answers_after_any_edits(wander, seed):
    check_every_tab(wander(seed))


def test_the_fit_tab_forecasts_any_run(wander):
    sheet = Sheet.of(read_table(folder() / "example_runs.csv"), "example")
    for each in (sheet, joined(sheet, sheet)):
        fitted = fit_sheet(each, each.runs())
        for scenario in map(wander, SEEDS):
            check_answer(fit.answer(scenario, fitted), scenario)


@pytest.mark.parametrize("unique_tokens", [None, 1e4])
@pytest.mark.parametrize("law", ["epoch", "kaplan"])
@pytest.mark.parametrize("tokens", [1e4, 1e19])
@pytest.mark.parametrize("params", [1e4, 1e15])
def test_every_tab_answers_at_the_corners(typed, params, tokens, law, unique_tokens):
    check_every_tab(typed(params=params, tokens=tokens, law=law, unique_tokens=unique_tokens))


@pytest.mark.parametrize(
    "constants",
    [
        "0,482,2085,0.35,0.37",  # no floor
        "18,482,2085,0.35,0.37",  # a slipped decimal point, in each place
        "1.8,482,2085,3.5,0.37",
        "1.8,482,2085,0.35,3.7",
        "1.8,482,2085,3.5,3.7",
        "1.8,482,2085,0.035,0.37",
        "1.8,482,2085,0.35,0.037",
        "1.8,482,2085,0.35,0.37,10",
        "1.8,482,2085,0.35,0.37,0.01",
        "0,8.8e13,5.4e13,0.076,0.095",  # Kaplan's scales, without their powers
        "1.8,1e150,1e-150,0.001,5",  # the stated limits
    ],
)
def test_a_mistyped_law_is_refused_or_answered(typed, constants):
    try:
        scenario = typed(params="70B", tokens="15T", constants=constants)
    except InputError:
        return
    check_every_tab(scenario)
