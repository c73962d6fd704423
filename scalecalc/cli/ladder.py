"""`scalecalc ladder`."""

import argparse
from typing import Any

from scalecalc.answers.ladder import runs_table
from scalecalc.api.ladder import ladder
from scalecalc.cli.output import Reply, json_text
from scalecalc.cli.plan import add_plan_options
from scalecalc.errors import InputError
from scalecalc.export.text import columns


def describe(parser: argparse.ArgumentParser) -> Reply:
    parser.usage = "scalecalc ladder [FILE | --preset NAME] [two quantities of the run] [options]"
    parser.description = "Plan the small runs from which `scalecalc fit` forecasts a large one."
    add_plan_options(parser)
    parser.add_argument(
        "--share", metavar="X", help="Of the run's cost, to spend on them. The default is 2%%."
    )
    parser.add_argument(
        "--csv", action="store_true", help="Print the runs with an empty loss column, to fill in."
    )
    return _reply


def _reply(options: dict[str, Any], as_json: bool) -> str:
    as_csv = options.pop("csv")
    if as_csv and as_json:
        raise InputError("Choose one of --csv and --json.")
    result = ladder(**options)
    if as_json:
        return json_text(result.to_dict())
    if as_csv:
        return "\n".join(result.to_csv().splitlines())  # printing adds the system's line ends
    table = runs_table(result.scenario, result.details)
    without_loss = [row[:-1] for row in (table.header, *table.rows)]
    return "\n".join([*result.notes, "", *columns(without_loss)])
