"""Runs a command, or opens the window."""

import gc
import os
import sys

from scalecalc.cli import COMMANDS

ALLOCATIONS_AT_START_UP = 200_000  # they leave little garbage, so collecting only costs time


def main() -> int:
    gc.set_threshold(ALLOCATIONS_AT_START_UP)
    # Our matrices are too narrow to gain from NumPy's threads, which are slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    first = arguments[0] if arguments else ""
    if first in (*COMMANDS, "-h", "--help", "--version"):
        from scalecalc.cli.main import main as command_line

        status = command_line(arguments)
        gc.freeze()  # or leaving would search it all once more
        return status
    from scalecalc.ui.shell.launch import launch

    return launch(arguments)


if __name__ == "__main__":
    sys.exit(main())
