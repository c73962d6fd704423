"""An answer as Markdown, HTML or CSV. In each of them, users' names stay plain text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape

import numpy as np

from scalecalc.answers import assumptions
from scalecalc.answers.answer import Answer, Table
from scalecalc.answers.plot import SERIES, Band, Bars, Curve, Guide, Plot, Point, Role, Scatter
from scalecalc.export.text import remarks, tables
from scalecalc.scenario import phrases, settings
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt

CSV_POINTS = 121

_UNLABELLED: dict[Role, str] = {
    "run": "your run's curve",
    **dict.fromkeys(SERIES, "the pinned run's curve"),
}
_FORMULA = re.compile(r"\s*(?![-+][\d.]+(e[-+]?\d+)?$)[=+@-]", re.IGNORECASE)


def caption_of(scenario: Scenario) -> str:
    """What a plot assumes, in one line."""
    cluster, price = scenario.cluster, settings.PRICE.text(scenario)
    parts = (
        f"Your run: {phrases.split(scenario)} tokens",
        scenario.law.name,
        f"{fmt.whole(scenario.gpus)} × {cluster.name} at {fmt.percent(scenario.mfu)} MFU",
        price and f"{price} an hour",
    )
    return " · ".join(filter(None, parts))


def markdown(answer: Answer, scenario: Scenario) -> str:
    def literal(text: str) -> str:
        text = re.sub(r"[\\`*_\[\]<>|#~&]|(?<=:)/|^[-+](?= )", r"\\\g<0>", text)
        return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # or “1. Plan” would start a list

    def table(table: Table) -> str:
        rows = [
            map(literal, table.header),
            ["---"] * len(table.header),
            *(map(literal, row) for row in table.rows),
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    blocks = (
        f"**{literal(answer.sentence)}**",
        *map(literal, remarks(answer)),
        *map(table, tables(answer)),
        *map(literal, answer.lines),
        table(_assumptions(answer, scenario)),
    )
    return "\n\n".join(blocks) + "\n"


def html_table(table: Table) -> str:
    def row(cells: Iterable[str], tag: str, style: str) -> str:
        opening = f'<{tag} align="left" style="padding: 2px 8px 2px 4px; {style}">'
        return "<tr>" + "".join(f"{opening}{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    header = row(table.header, "th", "background-color: #eef0f4; color: #1b2130")
    body = "".join(row(cells, "td", "border-bottom: 1px solid #dde0e6") for cells in table.rows)
    return f'<table style="border-collapse: collapse; margin-top: 6px">{header}{body}</table>'


def html_answer(answer: Answer) -> str:
    paragraphs = "".join(f"<p>{escape(text)}</p>" for text in remarks(answer))
    figures = "<p></p>".join(map(html_table, tables(answer)))
    lines = "".join(f"<p>{escape(text)}</p>" for text in answer.lines)
    return f"<h3>{escape(answer.sentence)}</h3>{paragraphs}{figures}{lines}"


def html(answer: Answer, scenario: Scenario) -> str:
    return f"{html_answer(answer)}<p></p>{html_table(_assumptions(answer, scenario))}"


def _assumptions(answer: Answer, scenario: Scenario) -> Table:
    return answer.assumptions() if answer.assumptions else assumptions.of(scenario)


def inert(cell: str) -> str:
    """A cell that a spreadsheet would run as a formula is marked as text."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def table_csv(rows: Iterable[Sequence[str]]) -> str:
    output = io.StringIO()
    csv.writer(output).writerows(map(inert, row) for row in rows)
    return output.getvalue()


def plot_csv(plot: Plot) -> str:
    """A row for each point of each curve."""
    with np.errstate(all="ignore"):
        points = [
            (name, f"{x:.8g}", f"{y:.8g}")
            for name, xs, ys in _series(plot)
            for x, y in zip(xs, ys, strict=True)
            if math.isfinite(y)
        ]
    return table_csv([("Series", plot.x.label, plot.y.label), *points])


def _series(plot: Plot) -> Iterator[tuple[str, Iterable[float], Iterable[float]]]:
    xs = plot.x.sample(CSV_POINTS)
    for mark in (*plot.backdrop, *plot.marks):
        match mark:
            case Curve():
                yield (
                    mark.label or _UNLABELLED.get(mark.role, plot.title),
                    xs,
                    mark.y(xs),
                )
            case Band():
                for end, ys in zip(("low", "high"), mark.bounds(xs), strict=True):
                    yield f"band, {end}", xs, np.broadcast_to(ys, xs.shape)
            case Scatter():
                yield mark.label or "measured", mark.x, mark.y
            case Bars():
                yield from ((bar.label, [bar.value], [0]) for bar in mark.bars)
            case Point():
                yield mark.label, [mark.x], [mark.y]
            case Guide(axis="y") if mark.label:
                yield mark.label, xs[[0, -1]], [mark.at] * 2
