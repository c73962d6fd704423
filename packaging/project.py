"""What every installer says about the app, and where the build puts things."""

import runpy
import tomllib
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
BUILD = ROOT / "build"
DIST = ROOT / "dist"

VERSION: str = runpy.run_path(str(ROOT / "scalecalc/__init__.py"))["__version__"]
SUMMARY: str = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["description"]
PUBLISHER = "The scalecalc authors"


def work_folder(system: str) -> Path:
    """One for each `sys.platform`, as Linux builds for Windows too."""
    return BUILD / system


def frozen_app(system: str) -> Path:
    return work_folder(system) / ("scalecalc.app" if system == "darwin" else "scalecalc")
