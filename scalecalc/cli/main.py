"""Parses the command line. Exit status is 0 for an answer, and 2 for bad input."""

import argparse
import os
import re
import sys
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from scalecalc import __version__
from scalecalc.cli import COMMANDS
from scalecalc.cli.output import Reply
from scalecalc.cli.streams import choose_encoding
from scalecalc.errors import InputError

HELP_WIDTH = 78
NEGATIVE_VALUE = re.compile(r"-[$€£¥.\d]")


class Parser(argparse.ArgumentParser):
    def __init__(self, **details: Any) -> None:
        # Without a width, argparse imports much of the standard library to find the terminal's.
        super().__init__(
            formatter_class=partial(argparse.HelpFormatter, width=HELP_WIDTH), **details
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def main(arguments: list[str]) -> int:
    choose_encoding(sys.stdout)
    choose_encoding(sys.stderr)
    return run(arguments)


def run(arguments: list[str]) -> int:
    try:
        print(_reply(arguments), flush=True)
    except InputError as error:
        print("scalecalc:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _reply(arguments: list[str]) -> str:
    name, *words = arguments
    if name not in COMMANDS:
        _overview().parse_args(arguments)  # prints the help or the version, and exits
    parser = Parser(prog=f"scalecalc {name}", allow_abbrev=False)
    # Only the command that runs is imported: start-up time is most of its time.
    reply: Reply = import_module(f"scalecalc.cli.{name}").describe(parser)
    parser.add_argument("--json", action="store_true", help="Print unrounded numbers as JSON.")
    options = vars(parser.parse_args([_shielded(word) for word in words]))
    as_json = options.pop("json")
    return reply(options, as_json)


def _shielded(word: str) -> str:
    """argparse takes `-10%` for an option, but not after a space, which our readers ignore."""
    return f" {word}" if NEGATIVE_VALUE.match(word) else word


def _overview() -> Parser:
    parser = Parser(
        prog="scalecalc",
        usage="scalecalc [FILE | COMMAND ...]",
        description="Plan the training of a language model. With no command, this opens the "
        "window, on a scenario FILE if you name one.",
    )
    parser.add_argument("--version", action="version", version=f"scalecalc {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
