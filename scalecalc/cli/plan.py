"""`scalecalc plan`."""

import argparse
import textwrap
from typing import Any

from scalecalc.answers import assumptions
from scalecalc.answers.answer import Answer
from scalecalc.api.plan import plan
from scalecalc.cli.output import Reply, json_text
from scalecalc.export.text import columns, tables
from scalecalc.options.table import GROUPS, Named, flag

WIDTH = 96


def describe(parser: argparse.ArgumentParser) -> Reply:
    parser.usage = "scalecalc plan [FILE | --preset NAME] [two quantities of the run] [options]"
    parser.description = (
        "Give any two quantities, and the rest follows. One alone implies --ratio optimal. "
        "Add --duration to find the GPUs."
    )
    add_plan_options(parser)
    parser.add_argument("--save", metavar="NAME", help="Keep the scenario as a preset.")
    return _answer


def add_plan_options(parser: argparse.ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="A scenario file to start from.")
    for title, options in GROUPS.items():
        group = parser.add_argument_group(title)
        for option in options:
            takes = option.takes if isinstance(option, Named) else ("X",)
            group.add_argument(
                flag(option.key),
                nargs=len(takes) if takes[1:] else nargs,
                metavar=takes if takes[1:] else takes[0],
                help=option.help.replace("%", "%%"),
            )


def _answer(options: dict[str, Any], as_json: bool) -> str:
    result = plan(**options)
    if as_json:
        return json_text(result.to_dict())
    scenario = result.scenario
    given = columns(assumptions.of(scenario).rows)
    blocks = ["\n".join([*filter(None, [scenario.title]), *given, *result.notices])]
    said: set[str] = set()
    blocks += [_block(title, answer, said) for title, answer in result.answers.items()]
    return "\n\n".join(blocks)


def _block(title: str, answer: Answer, said: set[str]) -> str:
    """A tab's answer, less the remarks that another has already made."""
    prose = [text for text in answer.prose if text not in said]
    said.update(prose)
    figures = [line for table in tables(answer) for line in columns(table.rows)]
    lines = [*textwrap.wrap(" ".join(prose), WIDTH), *(f"  {line}" for line in figures)]
    return "\n  ".join([title.upper(), *lines])
