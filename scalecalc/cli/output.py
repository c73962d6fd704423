"""What the commands print."""

from collections.abc import Callable
from typing import Any

# What a command's `describe` returns: from its options, and whether --json was given, to its text.
Reply = Callable[[dict[str, Any], bool], str]


def json_text(data: object) -> str:
    import json  # start-up is most of a command's time

    return json.dumps(data, indent=2, allow_nan=False)
