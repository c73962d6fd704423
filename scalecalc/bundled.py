"""Reads the typed tables that ship in `resources/`."""

from importlib import import_module
from pathlib import Path
from typing import TypeVar

import msgspec
import rtoml  # tomllib takes ten times as long, at every start

T = TypeVar("T")


def folder(package: str = "resources") -> Path:
    """Where `resources/` or `icons/` is, in a checkout, a wheel or a frozen app."""
    return Path(import_module(f"scalecalc.{package}").__path__[0])


def read_table(name: str, row: type[T]) -> tuple[T, ...]:
    """The entries of the one array of tables in `resources/<name>.toml`."""
    (entries,) = rtoml.load(folder() / f"{name}.toml").values()
    return tuple(msgspec.convert(entry, row) for entry in entries)
