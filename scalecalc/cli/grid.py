"""`scalecalc grid`."""

import argparse
from typing import Any

from scalecalc.answers import grid as grid_answer
from scalecalc.api.grid import grid
from scalecalc.cli.output import Reply, json_text
from scalecalc.cli.plan import add_plan_options
from scalecalc.errors import InputError
from scalecalc.export import spreadsheet
from scalecalc.export.text import columns, remarks


def describe(parser: argparse.ArgumentParser) -> Reply:
    parser.usage = "scalecalc grid [FILE] --params 7B 13B --tokens 2T 5T [--show FIGURE] [options]"
    parser.description = (
        "The options are those of “scalecalc plan”. Give one or two of them several values."
    )
    add_plan_options(parser, nargs="+")
    parser.add_argument(
        "--show",
        choices=grid_answer.SHOWN,
        metavar="FIGURE",
        help=f"The figure in the cells: {', '.join(grid_answer.SHOWN)}. The default is cost, or "
        "loss if the cost is given.",
    )
    parser.add_argument("--csv", action="store_true", help="Print the table for a spreadsheet.")
    return _answer


def _answer(options: dict[str, Any], as_json: bool) -> str:
    show, as_csv = options.pop("show"), options.pop("csv")
    if as_csv and as_json:
        raise InputError("Give --csv or --json, not both.")
    result = grid(**{key: _one_or_several(values) for key, values in options.items()})
    if as_json:
        return json_text(result.to_dict())
    scenario = next(iter(result.cells.scenarios))
    answer = grid_answer.describe(
        result.cells, show or ("loss" if options["cost"] else "cost"), scenario
    )
    assert answer.table
    if as_csv:
        return spreadsheet.delimited(answer.table, line_end="\n").removesuffix("\n")
    lines = columns([answer.table.header, *answer.table.rows])
    return "\n".join([answer.sentence, "", *lines, "", *remarks(answer)]).rstrip()


def _one_or_several(values: Any) -> Any:
    return values[0] if isinstance(values, list) and len(values) == 1 else values
