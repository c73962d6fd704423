"""What if? One figure, for each value of one or two inputs."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from scalecalc.analysis.grid import Cell, Side, WhatIfs, shades
from scalecalc.analysis.what_if import NUMERIC, what_if
from scalecalc.answers import assumptions
from scalecalc.answers.answer import NO_FIGURE, Answer, Caveat, Table, sentences
from scalecalc.answers.real_models import score_text
from scalecalc.errors import InputError
from scalecalc.library.user import UserLibrary
from scalecalc.models.law import LossModel
from scalecalc.scenario import settings
from scalecalc.scenario.change import Offer
from scalecalc.scenario.givens import OPTIMAL, Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.setting import RunSetting
from scalecalc.units import fmt
from scalecalc.units.money import Currency

MOST_TYPED_VALUES = 30  # for a side in the window, which works every cell out on each edit
YOUR_RUN = "● "


class Shown(NamedTuple):
    """A figure that a grid can show."""

    label: str
    figure: str  # one of `analysis.grid.FIGURES`
    format: Callable[[float], str] | None  # None for money
    unit: str = ""  # of the numbers in a spreadsheet
    in_log: bool = True  # for its tints

    def writer(self, currency: Currency) -> Callable[[float], str]:
        return self.format or (currency.format if self.figure == "dollars" else currency.roughly)


SHOWN = {
    "cost": Shown("Cost", "dollars", None),
    "days": Shown("Time", "days", fmt.duration, "days"),
    "loss": Shown("Loss", "loss", fmt.loss, in_log=False),
    "mmlu": Shown("MMLU score", "mmlu", score_text, in_log=False),
    "serving": Shown("Serving a million tokens", "dollars_per_million_tokens", None),
    "gpus": Shown("GPUs", "gpus", fmt.whole),
    "gpu_hours": Shown("GPU-hours", "gpu_hours", fmt.count),
    "flops": Shown("Compute", "flops", fmt.scientific, "FLOPs"),
    "params": Shown("Active parameters", "params", fmt.count),
    "tokens": Shown("Tokens", "tokens", fmt.count),
    "ratio": Shown("Tokens per parameter", "ratio", fmt.number),
}
# A value as a heading. Any other input's is its key and the value.
_HEADINGS = {
    "params": "{} parameters", "tokens": "{} tokens", "ratio": "{} per parameter",
    "gpu_hours": "{} GPU-hours", "flops": "{} FLOPs", "gpus": "{} GPUs", "price": "{} an hour",
    "mfu": "{} MFU", "context": "{} context", "unique_tokens": "{} unique",
    **dict.fromkeys(("cost", "duration", "gpu", "law", "preset", "precision"), "{}"),
}  # fmt: skip
_WHY_NO_FIGURE = {"mmlu": "No recent model has a split like that, so it has no MMLU forecast."}
_NO_PRICE = "A GPU with no price gives no amount of money."

_BETWEEN_ITEMS = re.compile(r",?\s+(?:and|or)\s+|,\s+|(?<!\d),|,$")
_BETWEEN_FIGURES = re.compile(r",(?!\d{3}(?!\d))|(?<!\bto)(?<!\bper)(?<![A-Z]{3})\s+(?=[$€£¥]?\d)")


def values_in(text: str, key: str) -> tuple[str, ...]:
    """The values in a typed list.

    >>> values_in("7B, 13B and 70B", "params"), values_in("512 1,024", "gpus")
    (('7B', '13B', '70B'), ('512', '1,024'))
    """
    items = text.split(";") if ";" in text else _BETWEEN_ITEMS.split(text)
    if len(items) == 1 and key in NUMERIC:
        items = _BETWEEN_FIGURES.split(text)
    return tuple(filter(None, map(str.strip, items)))


def listed(values: Sequence[str]) -> str:
    """As `values_in` reads them."""
    is_plain = not any(map(_BETWEEN_ITEMS.search, values))
    return ", ".join(values) if is_plain else f"{'; '.join(values)};"


def answer(
    scenario: Scenario, sides: Sequence[Side], show: str, library: UserLibrary, terse: bool = False
) -> Answer:
    """The window's grid, in which a click makes a cell the run. `terse` headings have no nouns."""
    if any(len(side.values) > MOST_TYPED_VALUES for side in sides):
        limit = f"A side takes up to {MOST_TYPED_VALUES} values here; “scalecalc grid” takes more."
        return Answer("That grid is too large to show.", limit)
    unpinned = replace(scenario, pins=())
    cells = WhatIfs(sides, lambda inputs: what_if(unpinned, inputs, library).scenario)
    if not cells.scenarios:
        return Answer("No run in this grid is possible.", cells.reasons[0, 0])

    def offer(line: int, column: int) -> Offer | None:
        if not column:
            return None
        cell = line, column - 1
        label = cells.reasons.get(cell) or f"Make this the run: {_name(cells, cell, scenario)}"
        return Offer(label, partial(what_if, inputs=cells.inputs(cell), library=library))

    described = describe(cells, show, scenario, cells.cell_of(scenario), terse)
    return replace(
        described,
        detail=sentences(described.detail, "Click a cell to make it the run."),
        table=described.table and replace(described.table, cell_offer=offer),
    )


def describe(
    cells: WhatIfs, show: str, scenario: Scenario, run: Cell | None = None, terse: bool = False
) -> Answer:
    """Money is in the currency of `scenario`. The cell at `run` is marked."""
    shown = SHOWN[show]
    is_one_unit = show != "loss" or cells.losses_compare
    sentence = _range(cells, shown, scenario) if is_one_unit else "These losses do not compare."
    table = _table(cells, shown, scenario, run, terse)
    other_data = "The laws were fitted on different data, so each law's loss is its own unit."
    return Answer(
        sentence,
        _held(cells) if is_one_unit else other_data,
        tuple(_gaps(cells, shown, scenario)),
        table=table if is_one_unit else replace(table, tints=()),
        assumptions=lambda: assumptions.shared_by(cells.scenarios, _held_givens(cells)),
    )


def _table(
    cells: WhatIfs, shown: Shown, scenario: Scenario, run: Cell | None, terse: bool
) -> Table:
    currency, figure = scenario.currency, cells.figure(shown.figure)
    write, unit = shown.writer(currency), shown.unit if shown.format else currency.code
    texts = [[NO_FIGURE if math.isnan(v) else write(v) for v in row] for row in figure.tolist()]
    if run:
        texts[run[0]][run[1]] = YOUR_RUN + texts[run[0]][run[1]]
    down, *across = ([_heading(s.key, v, scenario, terse) for v in s.values] for s in cells.sides)
    title = f"{shown.label}, {unit}" if unit else shown.label

    def by_row(numbers: Sequence[Sequence[float]]) -> list[list[float | None]]:
        return [[None, *(None if math.isnan(v) else v for v in row)] for row in numbers]

    return Table(
        (title, *across[0]) if across else ("", title),
        tuple((name, *row) for name, row in zip(down, texts, strict=True)),
        title="Grid",
        values=by_row((figure if shown.format else figure * currency.per_dollar).tolist()),
        tints=by_row(shades(figure, shown.in_log).tolist()),
    )


def _heading(key: str, value: object, scenario: Scenario, terse: bool = False) -> str:
    text = value.plain.name if isinstance(value, LossModel) else str(value).strip()
    if (setting := NUMERIC.get(key)) and re.fullmatch(r"[\d.]+(e[-+]?\d+)?", text):
        with suppress(InputError):  # the cell gives the reason
            kind = setting.kind_in(scenario)
            text = kind.format(kind.parse(text))
    form = _HEADINGS.get(key, f"{key.replace('_', ' ')} {{}}")
    has_its_words = form.startswith("{}") and re.search("[A-Za-z]{3}", text)
    return text if has_its_words or terse else form.format(text)


def _name(cells: WhatIfs, cell: Cell, scenario: Scenario) -> str:
    return " and ".join(_heading(key, v, scenario) for key, v in cells.inputs(cell).items())


def _range(cells: WhatIfs, shown: Shown, scenario: Scenario) -> str:
    figure, write = cells.figure(shown.figure), shown.writer(scenario.currency)
    if np.isnan(figure).all():
        return f"{shown.label}: no run here has a figure."
    low, high = (write(float(end.reduce(figure, axis=None))) for end in (np.fmin, np.fmax))
    if low == high:
        return f"{shown.label}: {low} throughout. Show another figure to see what changes."
    return f"{shown.label}: from {low} to {high}."


def _held_givens(cells: WhatIfs) -> Iterator[RunSetting]:
    """Those that every cell shares. Assumed GPUs follow the model."""
    first, *others = cells.scenarios
    varied = {side.key for side in cells.sides}
    for setting in settings.RUN:
        field = setting.field
        is_held = first.is_typed(field) if field is Field.GPUS else field in first.given
        if not is_held or setting.key in varied:
            continue
        if all(other.given.get(field) == first.given[field] for other in others):
            yield setting


def _held(cells: WhatIfs) -> str:
    first, *others = cells.scenarios
    shared = []
    if all(other.cluster.name == first.cluster.name for other in others):
        price = settings.PRICE.text(first)
        is_shared = price and all(settings.PRICE.text(other) == price for other in others)
        shared.append(
            f"{first.cluster.name} at {price} an hour" if is_shared else first.cluster.name
        )
    for setting in _held_givens(cells):
        text = setting.text(first)
        shared.append("optimal split" if text == OPTIMAL else _heading(setting.key, text, first))
    return f"In every cell: {', '.join(shared)}." if shared else ""


def _gaps(cells: WhatIfs, shown: Shown, scenario: Scenario) -> Iterator[Caveat]:
    if cells.reasons:
        first, others = min(cells.reasons), len(cells.reasons) - 1
        more = f" {fmt.counted(others, 'other cell')} cannot be run either." if others else ""
        yield Caveat(f"{_name(cells, first, scenario)}: {cells.reasons[first]}{more}", warning=True)
    if np.isnan(cells.figure(shown.figure)).sum() > len(cells.reasons):
        why = _WHY_NO_FIGURE.get(shown.figure, _NO_PRICE)
        yield Caveat(f"Some cells are empty. {why}", warning=True)
