"""A grid of 100 × 100 beside 10,000 calls of `plan` that read the same figures, in CPU time."""

import time
from functools import partial
from itertools import product

import numpy as np

import scalecalc
from benchmarks.speed import report

SIDE, TARGET = 100, 0.01
SIZES, TOKENS = np.geomspace(1e9, 1e12, SIDE), np.geomspace(1e11, 1e14, SIDE)
BUDGETS, PRICES = np.geomspace(1e5, 1e9, SIDE), np.linspace(1, 6, SIDE)
CASES = {  # the two sides, and the other options
    "size × tokens": ({"params": SIZES, "tokens": TOKENS}, {}),
    "cost × duration, in euros, on limited data": (
        {"cost": BUDGETS, "duration": np.linspace(20, 200, SIDE)},
        {"currency": "EUR", "unique_tokens": "5T"},
    ),
    "cost × tokens per parameter": (
        {"cost": BUDGETS, "ratio": np.geomspace(5, 2000, SIDE)},
        {},
    ),
    "size × price": ({"params": SIZES, "price": PRICES}, {"tokens": "15T"}),
    "price × MFU": ({"price": PRICES, "mfu": np.linspace(0.2, 0.6, SIDE)}, {"cost": "$5M"}),
    "MFU × context": (
        {"mfu": np.linspace(0.2, 0.6, SIDE), "context": np.arange(1, SIDE + 1) * 1024},
        {"cost": "$5M"},
    ),
    "cost × unique tokens": ({"cost": BUDGETS, "unique_tokens": TOKENS}, {}),
    "active × total size, half of them impossible": (
        {"params": SIZES, "total_params": SIZES},
        {"tokens": "15T"},
    ),
    "size × loss": ({"params": SIZES, "loss": np.linspace(1.8, 2.4, SIDE)}, {}),
    "price × MFU, of a well-known model": (
        {"price": PRICES, "mfu": np.linspace(0.2, 0.6, SIDE)},
        {"preset": "Llama 3 70B"},
    ),
    "peak × price, a row at a time": (
        {"peak": np.linspace(500, 5000, SIDE), "price": PRICES},
        {"params": "70B", "tokens": "15T"},
    ),
    "peak × memory, a cell at a time": (
        {"peak": np.linspace(500, 5000, SIDE), "memory": np.linspace(40, 400, SIDE)},
        {"params": "70B", "tokens": "15T"},
    ),
}


def by_grid(sides, options):
    grid = scalecalc.grid(**sides, **options)
    return np.stack([grid[name].ravel() for name in ("loss", "dollars", "days")], axis=1)


def by_plans(sides, options):
    cells = product(*(values.tolist() for values in sides.values()))
    return np.array([by_plan(dict(zip(sides, cell, strict=True)) | options) for cell in cells])


def by_plan(options):
    try:
        plan = scalecalc.plan(**options)
    except scalecalc.InputError:
        return np.nan, np.nan, np.nan
    return plan.run.loss, plan.cost.dollars, plan.cost.days


def timed(work, repeats):
    """The least time that it takes, and what it gives."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def rows():
    for name, (sides, options) in CASES.items():
        ours, figures = timed(partial(by_grid, sides, options), 3)
        baseline, expected = timed(partial(by_plans, sides, options), 1)
        np.testing.assert_allclose(figures, expected, rtol=1e-9)
        yield f"Grid of 100 × 100: {name}", ours, baseline, TARGET


if __name__ == "__main__":
    report(rows())
