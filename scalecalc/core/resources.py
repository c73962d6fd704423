"""Reads the typed tables that ship in `resources/`."""

import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

import scalecalc.resources

T = TypeVar("T")

FOLDER = Path(scalecalc.resources.__file__).parent


def read_table(name: str, row: type[T]) -> tuple[T, ...]:
    """The entries of the one array of tables in `resources/<name>.toml`."""
    (entries,) = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8")).values()
    return tuple(msgspec.convert(entry, row) for entry in entries)
