"""Which recipes a table holds, and how a second table joins it as another."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from scalecalc.analysis.sheet import Sheet
from scalecalc.errors import InputError
from scalecalc.models.arithmetic import Mask
from scalecalc.scenario.scenario import Scenario
from scalecalc.tables.groups import MOST_RECIPES, group_candidates
from scalecalc.tables.headers import RECIPE_WORDS, words
from scalecalc.tables.origin import PASTED
from scalecalc.tables.runs import RunColumns, Runs, labels_of
from scalecalc.tables.table import Row, TextTable
from scalecalc.units.names import unused_name

_MOST_COLUMNS_TESTED = 10
_LEAST_MEAN_RUNS = 3  # for each label; with fewer, the labels name runs and not recipes
_LONGEST_ORIGIN = 100


class Grouping(NamedTuple):
    column: int | None = None  # that names each run's recipe
    alike: tuple[int, ...] = ()  # columns that could, but by which the runs do not differ
    also_differ: tuple[int, ...] = ()  # columns by which the runs differ within a recipe


def grouping(sheet: Sheet, runs: Runs) -> Grouping:
    """The column that the user chose, or else the likeliest by which the runs really differ."""
    if sheet.pooled or sheet.columns.group is not None or not len(runs.rows):
        return Grouping(sheet.columns.group)
    candidates = group_candidates(sheet.table, sheet.columns)[:_MOST_COLUMNS_TESTED]
    for column in dict.fromkeys([*candidates, *_headed_as_recipes(sheet, runs)]):
        if _differ_by(sheet, column, runs):
            recipes = runs_by_recipe(sheet, runs, column).values()
            others = [c for c in candidates if c != column]
            unsplit = (c for c in others if any(_differ_by(sheet, c, each) for each in recipes))
            return Grouping(column, also_differ=tuple(unsplit))
    return Grouping(alike=tuple(candidates))


def _headed_as_recipes(sheet: Sheet, runs: Runs) -> Iterator[int]:
    """Recipes may be too many to compare, or too small to fit. That is no reason to pool them."""
    for column, header in enumerate(sheet.table.header):
        if column not in sheet.roles and (named := words(header)) and named <= RECIPE_WORDS:
            recipes = len(np.unique(labels_of(sheet.table, column, runs.rows)))
            if recipes * _LEAST_MEAN_RUNS <= len(runs.rows):
                yield column


def _differ_by(sheet: Sheet, column: int, runs: Runs) -> bool:
    from scalecalc.fitting.splitting import recipes_differ  # which loads SciPy

    labels = labels_of(sheet.table, column, runs.rows)
    names, counts = np.unique(labels, return_counts=True)
    tested = np.isin(labels, names[np.argsort(-counts)[:MOST_RECIPES]])
    part = _part(runs, tested)
    return len(names) > 1 and recipes_differ(part.params, part.tokens, part.loss, labels[tested])


def can_be_split(sheet: Sheet) -> bool:
    """Whether any spare column has a few values, as a column of recipes would."""
    rows = sheet.table.sample()
    spare = (column for column in range(len(sheet.table.header)) if column not in sheet.roles)
    return any(1 < len({row[c] for row in rows}) <= len(rows) / _LEAST_MEAN_RUNS for c in spare)


def runs_by_recipe(sheet: Sheet, runs: Runs, column: int | None) -> dict[str, Runs]:
    """In the table's order. With no column there is one recipe, with no name."""
    if column is None or not len(runs.rows):
        return {"": runs}
    labels = labels_of(sheet.table, column, runs.rows)
    names = dict.fromkeys(labels.tolist())
    if len(names) > MOST_RECIPES:
        raise InputError(
            f"“{sheet.table.header[column]}” names {len(names):,} recipes, and at most "
            f"{MOST_RECIPES} can be compared: leave some out, choose another column, or pool them."
        )
    return {name: _part(runs, labels == name) for name in names}


def _part(runs: Runs, which: Mask) -> Runs:
    columns = {name: getattr(runs, name) for name in runs.__struct_fields__}
    arrays = {name: each[which] for name, each in columns.items() if isinstance(each, np.ndarray)}
    return replace(runs, **arrays)


def named_as_in(sheet: Sheet, table: TextTable) -> list[str | None]:
    """The headers that the sheet uses, where another table has them too."""
    headers = (None if column is None else sheet.table.header[column] for column in sheet.roles)
    return [header if table.has_header and header in table.header else None for header in headers]


def joined(sheet: Sheet, other: Sheet) -> Sheet:
    """The runs of both, as recipes whose losses are in the first one's unit.

    The two may differ in columns and units, so the new table holds the runs as they were read.
    """
    names: list[str] = []
    rows: list[Row] = []
    lines: list[int] = []
    left_out: list[int] = []
    notes: list[str] = []
    for each in (sheet, other):
        if each.question:
            raise InputError(f"In {each.origin}: {each.question}")
        runs = each.every_run()
        if not len(runs.rows):
            raise InputError(" ".join([f"{each.origin} holds no runs.", *runs.notes]))
        notes += [*each.notes, *(f"In {each.origin}: {note}" for note in runs.notes)]
        for name, part in runs_by_recipe(each, runs, grouping(each, runs).column).items():
            stem = "pasted" if each.origin == PASTED else PurePath(each.origin).stem
            names.append(unused_name(name or stem, names))
            places = part.rows.tolist()
            left_out += [len(rows) + i for i, row in enumerate(places) if row in each.left_out]
            lines += [each.table.lines[row] for row in places]
            rows += _rows(names[-1], part)
    header: Row = ("recipe", "active_params", "tokens", "loss", "total_params")
    if all(row[1] == row[-1] for row in rows):
        header, rows = ("recipe", "params", "tokens", "loss"), [row[:-1] for row in rows]
    return Sheet(
        f"{sheet.origin} and {other.origin}"[:_LONGEST_ORIGIN],
        TextTable(header, tuple(rows), tuple(lines)),
        RunColumns(params=1, tokens=2, loss=3, group=0),
        tuple(dict.fromkeys(notes)),
        left_out=frozenset(left_out),
        form=sheet.form,
        recipe=sheet.recipe,
        data=sheet.data_name(sheet.runs()),
    )


def _rows(name: str, runs: Runs) -> Iterator[Row]:
    totals = runs.params if runs.total_params is None else runs.total_params
    columns = np.column_stack([runs.params, runs.tokens, runs.loss, totals])
    for params, tokens, loss, total in columns.tolist():
        yield name, f"{params:.0f}", f"{tokens:.0f}", f"{loss:.10g}", f"{total:.0f}"


def sharing_loss(scenario: Scenario, data: str, same_as: str) -> Scenario:
    """With its law, and its pins' laws, taken to be measured on `same_as` in place of `data`."""
    law = replace(scenario.law, data=same_as) if scenario.law.data == data else scenario.law
    pins = tuple(sharing_loss(pin, data, same_as) for pin in scenario.pins)
    return replace(scenario, law=law, pins=pins)
