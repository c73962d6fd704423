"""`scalecalc.grid`: `plan` for each value of one or two keywords."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from scalecalc.analysis.grid import FIGURES, Side, WhatIfs, check_size
from scalecalc.api.keywords import with_plan_options
from scalecalc.errors import InputError
from scalecalc.library.user import UserLibrary
from scalecalc.models.arithmetic import Array
from scalecalc.models.law import LossModel
from scalecalc.options.builder import build, starting_point
from scalecalc.options.table import API_PRICE, PRESET, flag
from scalecalc.options.ties import tied
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.settings import TOTAL_PARAMS


class Grid:
    """Plans side by side. `grid["dollars"]` is a figure as an array, with an axis for each keyword.

    The figures are params, total_params, tokens, ratio, loss, flops, gpu_hours, dollars, days,
    gpus, mmlu and dollars_per_million_tokens. Each is NaN where a cell has none.
    """

    def __init__(self, cells: WhatIfs) -> None:
        self.cells = cells

    @property
    def axes(self) -> dict[str, Sequence[Any]]:
        """The keywords that vary, with their values."""
        return dict(self.cells.sides)

    def __getitem__(self, figure: str) -> Array:
        if figure not in FIGURES:
            raise InputError(f"There is no figure called {figure}. Try: {', '.join(FIGURES)}.")
        return self.cells.figure(figure).reshape([len(each) for each in self.axes.values()]).copy()

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """A cell each, row by row: its figures, its `inputs`, and the `reason` if it has no run."""
        cells = self.cells
        columns = [_or_none(cells.figure(name)) for name in FIGURES]
        keys, printed = list(self.axes), [map(_printed, each) for each in self.axes.values()]
        inputs = [dict(zip(keys, values, strict=True)) for values in product(*printed)]
        reasons = map(cells.reasons.get, product(range(cells.shape[0]), range(cells.shape[1])))
        names = (*FIGURES, "inputs", "reason")
        return [
            dict(zip(names, row, strict=True))
            for row in zip(*columns, inputs, reasons, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"rows": self.rows}

    def __repr__(self) -> str:
        return f"Grid({' × '.join(f'{len(each)} {key}' for key, each in self.axes.items())})"


@with_plan_options
def grid(file: str | Path | None = None, **options: Any) -> Grid:
    """Plan a run for each value of one or two keywords, given as lists or arrays.

    The keywords are those of `plan`. A grid holds up to 100,000 cells. One that is impossible is
    empty, and its row gives the reason.

    >>> grid(params=["7B", "70B"], tokens=[2e12, 15e12], mfu="40%")["gpu_hours"].round(-3).tolist()
    [[59000.0, 442000.0], [589000.0, 4419000.0]]

    file: A scenario file to start from."""
    several = {key: values for key, values in options.items() if _is_several(key, values)}
    if not 1 <= len(several) <= 2:
        given = f", not {', '.join(map(flag, several))}" if several else ""
        raise InputError(f"Give several values for one or two options{given}.")
    check_size(*map(len, several.values()))
    sides = [Side(key, _plain_values(key, values)) for key, values in several.items()]
    library, fixed = UserLibrary(), {k: value for k, value in options.items() if value is not None}

    def scenario_for(inputs: Mapping[str, Any]) -> Scenario:
        return build(file, {**fixed, **inputs}, library)[0]

    start = None if PRESET.key in several else starting_point(file, fixed, library)
    cells = WhatIfs(sides, scenario_for, tied(fixed, start), TOTAL_PARAMS.key in fixed)
    if not cells.scenarios:
        raise InputError(cells.reasons[0, 0])
    return Grid(cells)


def _is_several(key: str, value: object) -> bool:
    if key == API_PRICE.key:  # one value of it is a pair
        return False
    is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes)
    return is_list or (hasattr(value, "__array__") and np.asarray(value).ndim > 0)


def _plain_values(key: str, values: Any) -> list[Any]:
    plain = [each.item() if isinstance(each, np.generic) else each for each in values]
    if not all(isinstance(each, str | float | Real | Path | LossModel) for each in plain):
        raise InputError(f"{flag(key)} takes a flat list of numbers or text.")
    return plain


def _printed(value: object) -> object:
    if isinstance(value, LossModel):
        return value.plain.name
    return value if isinstance(value, int | float) and math.isfinite(value) else str(value).strip()


def _or_none(figure: Array) -> list[float | None]:
    values = figure.ravel().astype(object)
    values[~np.isfinite(figure.ravel())] = None
    return list(values)
