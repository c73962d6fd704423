"""`scalecalc fit`."""

import argparse
from collections.abc import Iterator
from typing import Any

from scalecalc.analysis.fit import FORM_NAMES
from scalecalc.answers import fit_recipes
from scalecalc.answers.about_law import formula
from scalecalc.answers.answer import Table
from scalecalc.answers.fit_notes import constants_table
from scalecalc.api.fit import POOLED, Fit, Group, fit
from scalecalc.cli.output import Reply, json_text
from scalecalc.export.text import columns
from scalecalc.units import fmt


def describe(parser: argparse.ArgumentParser) -> Reply:
    parser.description = "Fit a scaling law to a table with a row for each training run."
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="A table. Each further one is another recipe."
    )
    for role, holds in (
        ("params", "parameters"),
        ("tokens", "tokens or FLOPs"),
        ("loss", "loss or perplexity"),
        ("group", f"recipes, such as datasets or optimizers; or {POOLED}, to pool them"),
    ):
        parser.add_argument(f"--{role}-column", metavar="C", help=f"The column of {holds}.")
    parser.add_argument(
        "--group",
        metavar="NAME",
        help="The recipe to describe, save and compare against. The default is the first.",
    )
    parser.add_argument(
        "--form",
        choices=FORM_NAMES,
        default="default",
        help="The default forecasts best; chinchilla is the published recipe.",
    )
    parser.add_argument(
        "--predict",
        nargs=2,
        action="append",
        default=[],
        metavar=("N", "D"),
        help="Forecast the loss of N parameters on D tokens. Repeatable.",
    )
    parser.add_argument(
        "--same-loss-as",
        metavar="LAW",
        help="A saved law of yours whose losses were measured on the same data.",
    )
    parser.add_argument(
        "--save", metavar="NAME", help="Keep the law, for --law NAME and the window."
    )
    return _reply


def _reply(options: dict[str, Any], as_json: bool) -> str:
    result = fit(*options.pop("files"), **options)
    if as_json:
        return json_text(result.to_dict())
    return "\n\n".join("\n".join(block) for block in _blocks(result) if block)


def _blocks(result: Fit) -> Iterator[list[str]]:
    if verdict := result.fitted.verdict:
        yield [fit_recipes.headline(verdict), fit_recipes.detail(verdict), fit_recipes.SAME_LOSS]
        yield _lines(fit_recipes.recipes_table(result.fitted))
    groups = result.groups or [Group("", result.law, result.runs_used, result.predictions)]
    described = [(f"{group.name}: " if group.name else "", group) for group in groups]
    yield [f"{name}{formula(each.law)}, from {each.runs_used:,} runs" for name, each in described]
    yield [f"The constants and notes are those of {result.fitted.chosen.name}."] if verdict else []
    yield _lines(constants_table(result.details))
    yield [
        f"{name}{fmt.split(p.params, p.tokens, p.total_params)}: loss {fmt.loss(p.loss)}, 90% from "
        f"{fmt.loss(p.low)} to {fmt.loss(p.high)}"
        for name, each in described
        for p in each.predictions
    ]
    yield result.notes


def _lines(table: Table) -> list[str]:
    return columns([table.header, *table.rows])
