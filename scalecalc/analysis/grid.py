"""A grid of what-ifs: the run, and every figure of it, for each value of one or two inputs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain, product
from math import isclose, isnan, prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scalecalc.analysis.batch import ASSUMPTIONS, Batch
from scalecalc.analysis.lifetime import Prices
from scalecalc.analysis.quality import mmlu
from scalecalc.errors import InputError
from scalecalc.library import catalogue
from scalecalc.models.arithmetic import Array, Mask
from scalecalc.scenario import settings
from scalecalc.scenario.givens import OPTIMAL
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.setting import Amount, RunSetting, Setting
from scalecalc.units.quantities import is_relative

MAX_CELLS = 100_000
FIGURES = (
    "params", "total_params", "tokens", "ratio", "loss", "flops", "gpu_hours", "dollars", "days",
    "gpus", "mmlu", "dollars_per_million_tokens",
)  # fmt: skip

Cell: TypeAlias = tuple[int, int]  # its row and column

_BATCHED = {each.key: each for each in (*settings.RUN, *ASSUMPTIONS)}


class Side(NamedTuple):
    """An input, and the values that it takes down the rows or across the columns."""

    key: str
    values: Sequence[Any]


def check_size(*lengths: int) -> None:
    if not all(lengths):
        raise InputError("A side of a grid needs at least one value.")
    if (cells := prod(lengths)) > MAX_CELLS:
        raise InputError(f"A grid holds up to {MAX_CELLS:,} cells, not {cells:,}.")


class WhatIfs:
    """Each cell is the scenario that `scenario_for` makes of its inputs, or the reason for none.

    Cells that differ only in the amounts of givens and of some assumptions are solved together, as
    a `Batch`; but not along a side whose key is `tied`. With `holds_total`, `scenario_for` sets the
    total parameters, so that the sparsity follows the active ones.
    """

    def __init__(
        self,
        sides: Sequence[Side],
        scenario_for: Callable[[Mapping[str, Any]], Scenario],
        tied: Collection[str] = (),
        holds_total: bool = False,
    ) -> None:
        check_size(*(len(side.values) for side in sides))
        self.sides, self._scenario_for, self._holds_total = sides, scenario_for, holds_total
        self.shape = len(sides[0].values), len(sides[1].values) if sides[1:] else 1
        self._reasons: dict[Cell, str] = {}
        self._is_unexplained = np.full(self.shape, False)  # impossible, for a reason not yet found
        self._singles: dict[Cell, Scenario] = {}
        self._batches: list[tuple[Any, Batch, Mask]] = []
        self._figures: dict[str, Array] = {}
        self._readings: dict[Hashable, Array] = {}
        groups = [_groups(side, side.key in tied) for side in sides]
        with np.errstate(all="ignore"):
            for lines, places in product(groups[0], groups[1] if sides[1:] else [[0]]):
                self._solve(lines, places)

    @property
    def scenarios(self) -> Collection[Scenario]:
        """Some of the cells: at least one for each set of assumptions, if any cell is possible."""
        return self._singles.values()

    @cached_property
    def reasons(self) -> dict[Cell, str]:
        """Why each impossible cell is so. That takes far longer to find than any figure."""
        for line, place in np.argwhere(self._is_unexplained).tolist():
            self._solve_one((line, place))
        return self._reasons

    @cached_property
    def losses_compare(self) -> bool:
        laws = [scenario.law for scenario in self.scenarios]
        return all(law.compares_with(laws[0]) for law in laws)

    def inputs(self, cell: Cell) -> dict[str, Any]:
        return {side.key: side.values[at] for side, at in zip(self.sides, cell, strict=False)}

    def figure(self, name: str) -> Array:
        """One of `FIGURES`, by row and column. It is NaN where a cell has none."""
        if name not in self._figures:
            self._figures[name] = values = np.full(self.shape, np.nan)
            with np.errstate(all="ignore"):
                for block, batch, is_plain in self._batches:
                    values[block] = np.where(is_plain, getattr(batch, name), np.nan)
            for cell, scenario in self._singles.items():
                values[cell] = _figure_of(scenario, name)
        return self._figures[name]

    def cell_of(self, scenario: Scenario) -> Cell | None:
        """The cell that is this very run, if just one is."""
        same = np.full(self.shape, True)
        for name in ("params", "tokens", "loss", "gpus", "gpu_hours", scenario.expense_unit):
            same &= abs(self.figure(name) / getattr(scenario, name) - 1) < 1e-9
            if not same.any():
                return None
        (line, place), *others = np.argwhere(same).tolist()
        return None if others else (line, place)

    def _solve(self, lines: list[int], places: list[int]) -> None:
        corners = product((lines[0], lines[-1]), (places[0], places[-1]))
        cells = chain(corners, product(lines, places))
        template = next(filter(None, map(self._solve_one, cells)), None)
        if not template or len(lines) == len(places) == 1:
            return
        left = np.full((len(lines), len(places)), True)
        if batch := self._batch(template, lines, places):
            block, is_plain = np.ix_(lines, places), batch.is_plain
            self._batches.append((block, batch, is_plain))
            if is_plain.all():
                return
            self._is_unexplained[block] = is_impossible = batch.is_impossible
            left = ~(is_plain | is_impossible)
        for line, place in np.argwhere(left).tolist():
            self._solve_one((lines[line], places[place]))

    def _solve_one(self, cell: Cell) -> Scenario | None:
        if cell not in self._singles and cell not in self._reasons:
            try:
                self._singles[cell] = self._scenario_for(self.inputs(cell))
            except InputError as error:
                self._reasons[cell] = str(error)
        return self._singles.get(cell)

    def _batch(self, template: Scenario, *indices: list[int]) -> Batch | None:
        """A block of cells, if its template holds whatever varies in it."""
        varied: dict[Setting, Array] = {}
        if self._holds_total and template.total_over_active:
            varied[settings.TOTAL_PARAMS] = np.array(template.total_params)
        for side, chosen, shape in zip(self.sides, indices, ((-1, 1), (1, -1)), strict=False):
            if len(chosen) == 1:
                continue
            if not Batch.can_vary(template, setting := _BATCHED[side.key]):
                return None
            if (key := (side.key, template.currency)) not in self._readings:
                self._readings[key] = np.array(
                    [_read(setting, v, template)[0] for v in side.values]
                )
            varied[setting] = self._readings[key][chosen].reshape(shape)
        return Batch(template, varied)


def _groups(side: Side, is_tied: bool) -> list[list[int]]:
    """The places of values that differ in nothing but one amount."""
    setting = None if is_tied else _BATCHED.get(side.key)
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index, value in enumerate(side.values):
        company = _company(setting, value) if setting else None
        groups[index if company is None else company].append(index)
    return list(groups.values())


@lru_cache(maxsize=256, typed=True)
def _company(setting: Setting, value: object) -> tuple[object, ...] | None:
    """What a value sets besides its amount, such as a currency. None if it must stand alone."""
    if not isinstance(value, str):
        return () if type(value) in (int, float) else None
    amount, besides = _read(setting, value, catalogue.default_scenario())
    return None if isnan(amount) or is_relative(value) else tuple(filter(None, besides))


def _read(setting: Setting, value: Any, scenario: Scenario) -> tuple[float, Iterable[object]]:
    """A value's amount, or NaN if it has none, and what else it sets."""
    try:
        if isinstance(setting, RunSetting):
            given, changes = setting.read(scenario, value)
            return np.nan if given.value == OPTIMAL else given.value, changes.values()
        if setting is settings.PRICE:
            price = Amount.read(scenario, value, per_gpu=True)
            return price.dollars(setting.kind), [price.scenario.chosen_currency]
        return setting.kind.parse(value), ()
    except (InputError, TypeError):
        return np.nan, ()


def _figure_of(scenario: Scenario, name: str) -> float | None:
    if name == "mmlu":
        return mmlu(scenario)
    if name == "dollars_per_million_tokens":
        return scenario.hosting.gpu.price and Prices.of(scenario).mixed
    value: float | None = getattr(scenario, name)
    return value


def shades(values: Array, in_log: bool) -> Array:
    """Where each value lies between the least, 0, and the most, 1."""
    scale = np.log(values) if in_log else values
    low, high = np.fmin.reduce(scale, axis=None), np.fmax.reduce(scale, axis=None)
    return scale * 0 if isclose(low, high, abs_tol=1e-9) else (scale - low) / (high - low)
