import json
import shlex

import pytest

from scalecalc.cli.main import run


@pytest.fixture
def printed(capsys):
    """What a command line prints. Paths follow it as they are."""

    def printed(line, *paths, status=0):
        actual = run([*shlex.split(line), *map(str, paths)])
        output, error = capsys.readouterr()
        assert actual == status, error
        assert not (output if status else error)
        return output or error

    return printed


@pytest.fixture
def answered(printed):
    return lambda line, *paths: json.loads(printed(line, *paths, "--json"))


@pytest.fixture
def refused(printed):
    def refused(line, *paths):
        (message,) = printed(line, *paths, status=2).splitlines()
        return message

    return refused
