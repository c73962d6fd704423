"""Launches, commands, the API and memory, each against its baseline.

python -m benchmarks.processes
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import scalecalc
from scalecalc.library import catalogue
from scalecalc.library.user import UserLibrary
from scalecalc.ui.tabs import TABS

REPEATS = 9
LAUNCHED = ("-m", "benchmarks.launched")


def python(*arguments, home=None):
    environment = os.environ | {"SCALECALC_HOME": home or tempfile.mkdtemp()}
    command = [sys.executable, *map(str, arguments)]
    return lambda: (
        subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout
    )


def in_turn(*jobs):
    """Each job's median seconds. They alternate, so that a busy moment falls on all alike."""

    def seconds(job):
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    rounds = [[seconds(job) for job in jobs] for _ in range(REPEATS + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def crowded_home():
    library, scenario = UserLibrary(Path(tempfile.mkdtemp())), catalogue.default_scenario()
    for number in range(1000):
        library.save_preset(scenario, f"Plan {number}")
    library.gpus.merge((), [scenario.cluster.renamed(f"GPU {number}") for number in range(100)])
    return str(library.folder)


def table_of_runs(count):
    chance = np.random.default_rng(count)
    params = 10 ** chance.uniform(7.5, 10, count)
    tokens = params * 10 ** chance.uniform(0.3, 2.5, count)
    loss = (1.7 + 380 / params**0.33 + 1500 / tokens**0.35) * np.exp(chance.normal(0, 0.006, count))
    path = Path(tempfile.mkdtemp()) / "runs.csv"
    np.savetxt(
        path,
        np.column_stack([params, tokens, loss]),
        "%.8g",
        ",",
        header="params,tokens,loss",
        comments="",
    )
    return path


def table_of_scores(count):
    flops = np.geomspace(1e18, 1e22, count)
    scores = (
        0.25
        + 0.7 / (1 + (1e21 / flops) ** 0.5)
        + np.random.default_rng(count).normal(0, 0.005, count)
    )
    path = Path(tempfile.mkdtemp()) / "scores.csv"
    np.savetxt(
        path, np.column_stack([flops, scores]), "%.6g", ",", header="flops,accuracy", comments=""
    )
    return path


def launches():
    home = crowded_home()
    crowded = python(*LAUNCHED, "ours", home=home)
    bare, ours, full = in_turn(python(*LAUNCHED, "bare"), python(*LAUNCHED, "ours"), crowded)
    yield "Launch to first answer: against a bare window with one plot", ours, bare, 1.2
    yield "Launch with 1,000 presets and 100 GPUs: against none", full, ours, 1.2
    for title in TABS:
        if title != "Summary":  # which the window opens on
            seconds = statistics.median(
                float(python(*LAUNCHED, "visit", title)()) for _ in range(5)
            )
            yield f"First visit to {title}: against that bare launch", seconds, bare, 0.25
    chores = python(*LAUNCHED, "chores", table_of_runs(240), table_of_runs(100_000), home=home)
    for line in chores().splitlines():
        what, _, seconds = line.rpartition(" ")
        yield f"{what}: against that bare launch", float(seconds), bare, None


def commands():
    plan = ("-m", "scalecalc", "plan", "--params", "41B", "--cost", "$7M")
    config = Path(tempfile.mkdtemp()) / "config.json"
    config.write_text('{"model_type": "deepseek_v3", "hidden_size": 7168, "num_hidden_layers": 61}')
    numpy, simple, limited, exact = in_turn(
        python("-c", "import numpy"),
        python(*plan),
        python(*plan, "--unique-tokens", "1T", "--json"),
        python("-m", "scalecalc", "plan", "--config", config, "--tokens", "9T"),
    )
    yield "`plan`: against importing NumPy", simple, numpy, 1.5
    yield "`plan` with limited data, as JSON: likewise", limited, numpy, 1.5
    yield "`plan --config`: likewise", exact, numpy, 1.5
    fits = (python("-m", "scalecalc", "fit", table_of_runs(count)) for count in (240, 100_000))
    scores = (python(*plan, "--scores", table_of_scores(count)) for count in (30, 100_000))
    scipy, small, large, few, many = in_turn(python("-c", "import scipy.optimize"), *fits, *scores)
    yield "`fit` on 240 runs: against importing scipy.optimize", small, scipy, 3
    yield "`fit` on 100,000 runs: likewise", large, scipy, None
    yield "`plan --scores` on 30 scores: likewise", few, scipy, None
    yield "`plan --scores` on 100,000 scores: likewise", many, scipy, None


def api():
    law, chance = scalecalc.find_law("epoch"), np.random.default_rng(0)
    n, d = 10 ** chance.uniform(7, 12, 10**6), 10 ** chance.uniform(9, 14, 10**6)
    c, scale = 6 * n * d, (law.alpha * law.A / law.beta / law.B) ** (1 / (law.alpha + law.beta))

    def bare():
        size = scale * (c / 6) ** (law.beta / (law.alpha + law.beta))
        return law.E + law.A / n**law.alpha + law.B / d**law.beta, size, c / 6 / size

    times = in_turn(lambda: (law.loss(n, d), law.optimum(c)), bare)
    yield "Loss and optimum for a million points: against bare NumPy", *times, 1.5
    sizes, (small, large) = iter(n), map(table_of_runs, (240, 100_000))
    calls = {
        "`scalecalc.plan()`": lambda: scalecalc.plan(params=float(next(sizes)), cost="$7M"),
        "`scalecalc.fit()` on 240 runs": lambda: scalecalc.fit(small),
        "`scalecalc.fit()` on 100,000 runs": lambda: scalecalc.fit(large),
    }
    numpy, *times = in_turn(python("-c", "import numpy"), *calls.values())
    for what, seconds in zip(calls, times, strict=True):
        yield f"{what}: against importing NumPy", seconds, numpy, None


def memory():
    early, late, idle = map(float, python(*LAUNCHED, "memory")().split())
    yield "Memory after 10,000 edits: against 100", late, early, 1.1
    yield "CPU time while idle: against the time that passed", idle, 2.0, None


def rows():
    compileall.compile_dir(Path(scalecalc.__file__).parent, quiet=1)  # as any install does
    for part in (launches, commands, api, memory):
        yield from part()


if __name__ == "__main__":
    from benchmarks.speed import report

    report(rows())
