"""Says whose losses a table holds, so that only losses in one unit are ever compared."""

import zlib

import numpy as np

from scalecalc.models.arithmetic import Array

PASTED = "a pasted table"


def data_name(origin: str, losses: Array) -> str:
    """Two files of one name may hold losses on different data, so the losses mark it too."""
    return f"{origin} {_mark(losses)}"


def is_same_table(data: str, origin: str, losses: Array) -> bool:
    """Scores are often known for only some of a file's runs, so its name is enough too."""
    return data.endswith(_mark(losses)) or (origin != PASTED and data.rpartition(" ")[0] == origin)


def _mark(losses: Array) -> str:
    return f"({zlib.crc32(np.sort(losses).round(6).tobytes()) & 0xFFFF:04x})"
