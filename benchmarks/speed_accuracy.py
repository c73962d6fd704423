"""How well training and serving speeds are predicted, with each source left out in turn.

    SCALECALC_REFERENCE_DATA=FOLDER python -m benchmarks.speed_accuracy

Prints the tables of docs/predicted-speed.md, which says what FOLDER holds. Fails if a target is
missed, or if the product's constants are not the fitted ones.
"""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from operator import attrgetter
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from benchmarks import speed_data
from benchmarks.score_accuracy import print_table
from benchmarks.speed_data import Served, Trained, grouped
from scalecalc.models import roofline, speed
from scalecalc.models.arithmetic import Array
from scalecalc.models.roofline import ServingConstants
from scalecalc.models.speed import TrainingConstants

Row = Trained | Served
Constants = TrainingConstants | ServingConstants

TARGETS = {"Training benchmarks": 0.15, "Whole Hopper runs": 0.2, "Serving at full load": 0.33}
FEWEST_INSIDE = 10
LIKELY_SHARE = 0.8
OUTLIER = 0.1  # a miss beyond this counts by its size, not its square
REFUSED = 0.01  # a row that ran, and that we say cannot fit, counts as this ratio
ROUNDING = 0.03  # how far the product's constants may be from the fitted ones

# Every fit starts from these guesses, so no left-out source reaches it through the product's.
TRAINING_START = TrainingConstants(0.5, 0.5, 1.5, 1.0, 0.5, 0.5, goodput=1.0)
SERVING_START = ServingConstants(0.5, 0.5, 0.5, 0.5, 0.5)


def misses(rows: Sequence[Row], constants: Constants) -> Array:
    """ln(predicted ÷ measured) speed."""
    return np.log([row.predicted(constants) / row.measured or REFUSED for row in rows])


def flat_misses(rows: Sequence[Row]) -> Array:
    return np.log([row.flat / row.measured for row in rows])


def fit(rows: Sequence[Row], start: Constants, free: int, pairs: Array | None = None) -> Constants:
    """The first `free` constants. The misses within each of `pairs` should also be equal."""
    # A source's rows share their software, so a hundred of them count as ten.
    sizes = Counter(row.source for row in rows)
    weights = np.array([sizes[row.source] ** -0.5 for row in rows])

    def constants(logs: Array) -> Constants:
        return type(start)(*np.exp(logs).tolist(), *start[free:])

    def residuals(logs: Array) -> Array:
        missed, weight = misses(rows, constants(logs)), weights
        if pairs is not None:
            missed = np.append(missed, missed[pairs[:, 0]] - missed[pairs[:, 1]])
            weight = np.append(weight, weight[pairs[:, 0]])
        return missed * np.sqrt(weight / (1 + np.hypot(1, missed / OUTLIER)))

    return constants(least_squares(residuals, np.log(start[:free]), ftol=1e-6).x)


def twins(rows: Sequence[Trained], *same: str) -> Array:
    """The places of each two rows that one source measured with the `same` fields."""
    groups = grouped(range(len(rows)), lambda i: [getattr(rows[i], f) for f in ("source", *same)])
    return np.array([pair for group in groups for pair in combinations(group, 2)])


def fit_training(rows: Sequence[Trained]) -> TrainingConstants:
    # FP8 rows come mostly from the fastest software. Twins tell the two apart.
    pairs = twins(rows, "model", "context", "gpu", "gpus")
    return fit(rows, TRAINING_START, len(TRAINING_START) - 1, pairs)


def fit_goodput(runs: Sequence[Trained], benchmark: TrainingConstants) -> TrainingConstants:
    hopper = [run for run in runs if run.gpu.family == "hopper"]
    return benchmark._replace(goodput=float(np.exp(-np.median(misses(hopper, benchmark)))))


def fit_serving(rows: Sequence[Served]) -> ServingConstants:
    return fit(rows, SERVING_START, len(SERVING_START))


def folds(rows: Sequence[Row], fitter: Callable, by: str = "source") -> dict[str, Constants]:
    """For each source, the constants fitted without it."""
    sources = dict.fromkeys(getattr(row, by) for row in rows)
    return {out: fitter([row for row in rows if getattr(row, by) != out]) for out in sources}


def held_out(rows: Sequence[Row], fitted: dict[str, Constants], by: str = "source") -> Array:
    return np.concatenate([misses([row], fitted[getattr(row, by)]) for row in rows])


def likely_miss(runs: Sequence[Trained], constants: TrainingConstants) -> float:
    return float(np.quantile(abs(misses(runs, constants)), LIKELY_SHARE))


def errors(missed: Array) -> str:
    return "{:.2f}, {:.2f}".format(*np.quantile(abs(missed), [0.5, 0.9]))


def lines(rows: Sequence[Row], missed: Array, parts: dict[str, Callable]) -> Iterator[list[str]]:
    for name, belongs in parts.items():
        part = np.array([belongs(row) for row in rows])
        flat, bias = errors(flat_misses(rows)[part]), f"{np.median(missed[part]):+.2f}"
        yield [name, str(part.sum()), flat, errors(missed[part]), bias]


def report_training(rows: list[Trained]) -> tuple[TrainingConstants, Array]:
    missed = held_out(rows, folds(rows, fit_training))
    parts = {
        "All": lambda row: True,
        "Mixtures of experts": lambda row: row.sparsity > 1,
        "Context over 8,192": lambda row: row.context > 8192,
        "Dense, FP8 or FP4": lambda row: row.sparsity == 1 and row.precision != "bf16",
        "Dense BF16 on H100, up to 8,192": lambda row: (
            (row.sparsity, row.precision, row.gpu.family) == (1, "bf16", "hopper")
            and row.context <= 8192
        ),
        "Dense FP8 on Blackwell": lambda row: bridge_dense_fp8(row, "blackwell"),
        "Dense FP8 on H100, by the same source": lambda row: bridge_dense_fp8(row, "hopper"),
    }
    heads = "Training benchmarks | Rows | Flat 40% | Predicted | Bias"
    print_table(heads, lines(rows, missed, parts))
    print_table("Twins | Pairs | Error in their ratio | Bias", twin_lines(rows, missed))
    return fit_training(rows), missed


def bridge_dense_fp8(row: Trained, family: str) -> bool:
    wanted = ("megatron-bridge", 1, "fp8", family)
    return (row.source, row.sparsity, row.precision, row.gpu.family) == wanted


def twin_lines(rows: Sequence[Trained], missed: Array) -> Iterator[list[str]]:
    """How well the gain from changing one thing is predicted."""
    by_chip = twins(rows, "model", "context", "precision")
    by_precision = twins(rows, "model", "context", "gpu", "gpus")
    for name, pairs, field, new, old in (
        ("FP8 over BF16", by_precision, "precision", "fp8", "bf16"),
        ("Hopper over A100", by_chip, "gpu.family", "hopper", "ampere"),
        ("Blackwell over Hopper", by_chip, "gpu.family", "blackwell", "hopper"),
    ):
        kind = attrgetter(field)
        apart = [
            missed[a] - missed[b]
            for a, b in (*pairs, *pairs[:, ::-1])
            if (kind(rows[a]), kind(rows[b])) == (new, old)
        ]
        yield [name, str(len(apart)), errors(np.array(apart)), f"{np.median(apart):+.2f}"]


def report_whole_runs(runs: list[Trained], benchmark: TrainingConstants) -> tuple[Array, int]:
    """The misses on Hopper, and how many of them fall inside a range set by the other sources."""
    fitted = folds(runs, lambda others: fit_goodput(others, benchmark))
    missed = held_out(runs, fitted)
    reach = {
        source: likely_miss([run for run in runs if run.source != source], constants)
        for source, constants in fitted.items()
    }
    inside = abs(missed) <= [reach[run.source] for run in runs]
    hopper = np.array([run.gpu.family == "hopper" for run in runs])
    parts = {
        "H100 and H800": lambda run: run.gpu.family == "hopper",
        "A100 and TPU v4": lambda run: run.gpu.family != "hopper",
    }
    counts = inside[hopper].sum(), inside[~hopper].sum()
    print_table(
        "Whole runs | Runs | Flat 40% | Predicted | Bias | Inside the likely range",
        ([*cells, str(n)] for cells, n in zip(lines(runs, missed, parts), counts, strict=True)),
    )
    return missed[hopper], int(counts[0])


def report_serving(rows: list[Served]) -> tuple[ServingConstants, Array]:
    fitted = folds(rows, fit_serving)
    missed = held_out(rows, fitted)
    parts = {
        "All": lambda row: True,
        "Dense": lambda row: row.total_params == row.params,
        "Mixtures of experts": lambda row: row.total_params > row.params,
        "MI300X and L40S": lambda row: not speed.is_measured(row.gpu),
    }
    real_cache = held_out([row._replace(knows_cache=True) for row in rows], fitted)
    strict = held_out(rows, folds(rows, fit_serving, "repository"), "repository")
    print_table(
        "Serving at full load | Rows | Flat 40% and 10% | Predicted | Bias",
        [
            *lines(rows, missed, parts),
            *lines(rows, real_cache, {"All, given the real cache size": parts["All"]}),
            *lines(rows, strict, {"All, a whole repository left out": parts["All"]}),
        ],
    )
    return fit_serving(rows), missed


def drifted(fitted: Constants, shipped: Constants) -> list[str]:
    print(", ".join(f"{name} {value:.3f}" for name, value in fitted._asdict().items()), end="\n\n")
    apart = abs(np.log(np.divide(fitted, shipped))) > ROUNDING
    return [f"{name} is not as fitted" for name in np.array(fitted._fields)[apart]]


def main() -> None:
    if "SCALECALC_REFERENCE_DATA" not in os.environ:
        sys.exit(__doc__)
    folder = Path(os.environ["SCALECALC_REFERENCE_DATA"]) / "speed"
    runs = speed_data.whole_runs()

    benchmark, training_misses = report_training(speed_data.training_benchmarks(folder))
    run_misses, inside = report_whole_runs(runs, benchmark)
    serving, serving_misses = report_serving(speed_data.serving_benchmarks(folder))
    print_table(
        "Model | H100s | Input | APIs' median | Output | APIs' median",
        speed_data.price_lines(folder),
    )

    training = fit_goodput(runs, benchmark)
    faults = drifted(training, speed.FITTED) + drifted(serving, roofline.FITTED)
    reach = likely_miss(runs, training)
    print(f"Four in five whole runs are within a factor of {np.exp(reach):.2f}.")
    if abs(reach - np.log(speed.likely_range(runs[0].gpu)[1])) > ROUNDING:
        faults.append("the likely range is not as fitted")
    for (name, target), missed in zip(
        TARGETS.items(), (training_misses, run_misses, serving_misses), strict=True
    ):
        print(f"{name}: {np.median(abs(missed)):.3f}, against a target of {target}")
        if np.median(abs(missed)) > target:
            faults.append(f"{name} miss the target")
    if inside < FEWEST_INSIDE:
        faults.append(f"only {inside} whole runs are inside the likely range")
    sys.exit("; ".join(faults) or None)


if __name__ == "__main__":
    main()
