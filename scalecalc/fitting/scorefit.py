"""Fits a benchmark's scores against compute or loss, and chooses the form by back-test.

`docs/abilities-method.md` explains the constants here, and gives the errors that they lead to.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from scalecalc.errors import InputError
from scalecalc.models.arithmetic import Array
from scalecalc.models.task import (
    AXIS_LIMITS,
    MAX_MARGIN,
    MAX_POINTS,
    CurveForm,
    Task,
    TaskAxis,
    at_progress,
    check_chance,
    log_progress,
    progress,
)
from scalecalc.units import fmt

MIN_POINTS = 5
MAX_FITTED_POINTS = 2000  # more add time and no accuracy
MIN_RISE = 0.05  # benchmarks wander by a few points with no ability behind it
MIN_BLIND_RISE = 0.07  # with no chance level given: the weakest models often score below it

_MIN_SPAN = 0.01  # on the scale of `progress`: 1% of compute or of loss
_MIN_SIGNAL = 2.5  # the fitted trend, over the noise
_CEILING_SPREAD = 0.07  # how far below 100% a ceiling is expected, until the scores show it
_BACKTEST_SHARES = (0.6, 0.75, 0.9)
_BEST_FEW = 3  # the models whose trend must rise above chance: one lucky score is no rise
_FIRST_SCATTER = 1e-4  # so low that the first pass all but ignores the ceiling's prior

# The interval's margins, set so that it holds for 90% of forecasts on public tables.
_MIN_NOISE = 0.002
_BASE_DRIFT = {"flops": 0.02, "loss": 0.3}  # loss moves about a fifteenth as fast as compute
_BACKTEST_DRIFT_SHARE = 0.8
_DOUBT = 0.55

_AXIS_NAMES = {"flops": "compute", "loss": "loss"}


class TaskFit(Struct, frozen=True):
    """The errors are each form's mean absolute miss in the back-test, as fractions."""

    task: Task
    power_error: float
    sigmoid_error: float
    notes: tuple[str, ...]


class _Scores(NamedTuple):
    """Measurements, from the weakest model to the best."""

    x: Array
    score: Array
    axis: TaskAxis

    def at(self, rows: slice | np.ndarray) -> "_Scores":
        return _Scores(self.x[rows], self.score[rows], self.axis)

    def thinned(self, most: int) -> "_Scores":
        count = len(self.x)
        return self.at(np.linspace(0, count - 1, min(count, most)).round().astype(int))

    def levels(self) -> np.ndarray:
        """The row at which each different x first appears."""
        return np.flatnonzero(np.diff(log_progress(self.x, self.axis), prepend=-np.inf))


class _Trial(NamedTuple):
    """One form, fitted and back-tested."""

    curve: Task
    noise: float
    error: float
    drift: float  # the back-test's miss for each factor of e forecast ahead


def fit_task(
    x: ArrayLike, score: ArrayLike, axis: TaskAxis, name: str, chance: float | None = None
) -> TaskFit:
    """Fits scores, as fractions, against `x`: FLOPs or loss, as `axis` says."""
    if chance is not None:
        check_chance(chance := float(chance))
    measured = _checked(x, score, axis)
    scores = measured.thinned(MAX_FITTED_POINTS)
    _require_range(scores)
    _require_rise(scores, chance)

    power, sigmoid = _try(scores, "power", chance), _try(scores, "sigmoid", chance)
    # A sigmoid can lose the back-test only because its bend lies in the scores held out.
    chosen = power if power.error < sigmoid.error and power.noise < sigmoid.noise else sigmoid
    shown = scores.thinned(MAX_POINTS)
    task = structs.replace(
        chosen.curve,
        name=name,
        source=f"fitted on {fmt.whole(len(scores.x))} scores",
        fitted_range=(float(scores.x.min()), float(scores.x.max())),
        points=tuple(zip(shown.x.tolist(), shown.score.tolist(), strict=True)),
        noise=max(chosen.noise, _MIN_NOISE),
        drift=min(math.hypot(_BACKTEST_DRIFT_SHARE * chosen.drift, _BASE_DRIFT[axis]), MAX_MARGIN),
        doubt=_DOUBT,
    )
    notes = [_choice_note(task.form, power.error, sigmoid.error), _chance_note(task, chance)]
    if len(measured.x) > len(scores.x):
        used, given = fmt.whole(len(scores.x)), fmt.whole(len(measured.x))
        notes.append(f"The fit uses an even sample of {used} of the {given} scores.")
    return TaskFit(task, power.error, sigmoid.error, tuple(notes))


def _checked(x: ArrayLike, score: ArrayLike, axis: TaskAxis) -> _Scores:
    if axis not in AXIS_LIMITS:
        raise InputError("Scores are fitted against flops or loss.")
    scores = _Scores(np.asarray(x, dtype=float), np.asarray(score, dtype=float), axis)
    if scores.x.ndim != 1 or scores.x.shape != scores.score.shape:
        raise InputError(f"Each score needs one value of {_AXIS_NAMES[axis]}.")
    if not np.all((scores.score >= 0) & (scores.score <= 1)):
        raise InputError("Every score must lie between 0% and 100%.")
    low, high = AXIS_LIMITS[axis]
    if not np.all((scores.x >= low) & (scores.x <= high)):
        raise InputError(
            f"Every value of {_AXIS_NAMES[axis]} must lie between "
            f"{fmt.number(low)} and {fmt.number(high)}."
        )
    # Ties go by score, so that the order of the rows never matters.
    return scores.at(np.lexsort((scores.score, np.asarray(log_progress(scores.x, axis)))))


def _require_range(scores: _Scores) -> None:
    along, levels = _AXIS_NAMES[scores.axis], len(scores.levels())
    if levels < MIN_POINTS:
        raise InputError(
            f"No forecast is possible: it takes scores at {MIN_POINTS} or more different values "
            f"of {along}, and these have {levels}."
        )
    if np.ptp(np.log(scores.x)) < _MIN_SPAN:
        raise InputError(f"No forecast is possible: the scores all have nearly the same {along}.")


def _require_rise(scores: _Scores, chance: float | None) -> None:
    """Refuses scores that stay near chance, or whose rise could be noise."""
    curve = _fit(scores, "sigmoid", None)
    trend = curve.score(scores.x)
    reached = trend[-_BEST_FEW:].mean()
    if chance is not None and reached < chance + MIN_RISE:
        raise InputError(
            f"No forecast is possible: the scores never rise clearly above chance, "
            f"{fmt.percent(chance)}."
        )
    signal = np.linalg.norm(trend - trend.mean())
    slight = chance is None and reached < trend[0] + MIN_BLIND_RISE
    if slight or signal < _MIN_SIGNAL * max(_noise(curve, scores), _MIN_NOISE):
        better = "compute grows" if scores.axis == "flops" else "loss falls"
        suspicion = ", so they may all be near chance" if chance is None else ""
        raise InputError(
            f"No forecast is possible: the scores average {scores.score.mean():.0%} and do not "
            f"rise clearly as {better}{suspicion}."
        )


def _try(scores: _Scores, form: CurveForm, chance: float | None) -> _Trial:
    """The back-test fits the weaker models and forecasts the rest, at a few cuts."""
    levels, along = scores.levels(), np.asarray(log_progress(scores.x, scores.axis))
    misses, distances = [], []
    for cut in sorted({levels[int(share * len(levels))] for share in _BACKTEST_SHARES}):
        curve = _fit(scores.at(slice(cut)), form, chance)
        misses.append(curve.score(scores.x[cut:]) - scores.score[cut:])
        distances.append(along[cut:] - along[cut - 1])
    miss, distance = np.concatenate(misses), np.concatenate(distances)
    drift = np.linalg.norm(miss) / np.linalg.norm(distance)
    curve = _fit(scores, form, chance)
    noise = _noise(curve, scores, _weights(scores, form))
    return _Trial(curve, noise, float(np.abs(miss).mean()), float(drift))


def _fit(scores: _Scores, form: CurveForm, chance: float | None) -> Task:
    """Weighted least squares, with the ceiling drawn towards 100% in proportion to the noise."""
    family = _power_family if form == "power" else _sigmoid_family
    build, ranges = family(scores, chance)
    low, start, high = np.array(ranges).T
    weights = _weights(scores, form)

    def residuals(unknowns: Array, pull: float) -> Array:
        curve = build(*unknowns.tolist())
        return np.append(weights * (curve.score(scores.x) - scores.score), pull * (1 - curve.a))

    # The first pass only measures the noise.
    unknowns, scatter = np.clip(start, low, high), _FIRST_SCATTER
    for _ in range(2):
        pull = scatter / _CEILING_SPREAD
        best = least_squares(
            residuals, unknowns, bounds=(low, high), args=(pull,), ftol=1e-5, max_nfev=40
        )
        unknowns, scatter = best.x, math.sqrt(2 * best.cost / _spare(scores))
    return build(*unknowns.tolist())


# A way to make a curve from unknowns of about unit size, and each one's least, first and most.
_Family = tuple[Callable[..., Task], list[tuple[float, float, float]]]


def _power_family(scores: _Scores, chance: float | None) -> _Family:
    best, span = _extent(scores, "power")
    floor = chance or 0.0

    def build(height: float, gap: float, rate: float) -> Task:
        gamma = rate / span
        b = gap * math.exp(gamma * best)
        return Task("", _ceiling(floor, height), b, gamma, floor, scores.axis, "power")

    steepest = min(20, 600 * span / max(abs(best), 1))  # any steeper, and b would overflow
    gap = 1 - 0.99 * scores.score[-1]
    return build, [(0.01, 0.99, 1), (1e-6, gap, 2), (1e-3 * span, 0.3, steepest)]


def _sigmoid_family(scores: _Scores, chance: float | None) -> _Family:
    axis = scores.axis
    best, span = _extent(scores, "sigmoid")

    def build(height: float, halfway: float, rate: float, floor: float = chance or 0.0) -> Task:
        b = at_progress(best + halfway * span, axis, "sigmoid")
        return Task("", _ceiling(floor, height), b, rate / span, floor, axis, "sigmoid")

    furthest = 3 if axis == "flops" else min(3, -0.99 * best / span)  # a loss stays positive
    ranges = [(0.01, 0.95, 1), (-3, 0.1, furthest), (0.06, 3.0, 60.0)]
    if chance is None:
        ranges.append((0, 0.9 * scores.score.min() + 1e-4, 0.99))
    return build, ranges


def _ceiling(floor: float, height: float) -> float:
    return 1 - (1 - floor) * (1 - height)


def _extent(scores: _Scores, form: CurveForm) -> tuple[float, float]:
    """The best model's progress, and how far that is from the weakest's."""
    weakest, best = (float(progress(x, scores.axis, form)) for x in scores.x[[0, -1]])
    return best, max(best - weakest, _MIN_SPAN)


def _weights(scores: _Scores, form: CurveForm) -> Array:
    """The best model counts e times as much as the weakest, being nearer to what is forecast."""
    best, span = _extent(scores, form)
    weights: Array = np.exp((progress(scores.x, scores.axis, form) - best) / span)
    return weights / math.sqrt(np.mean(weights**2))


def _spare(scores: _Scores) -> int:
    """The degrees of freedom that a fit leaves."""
    return max(len(scores.x) - 3, 1)


def _noise(curve: Task, scores: _Scores, weights: Array | float = 1.0) -> float:
    """The distance from the curve within which 90% of scores should fall."""
    spare = _spare(scores)
    student_t = 1.645 + 2.5 / spare  # within 6% of the 95th percentile, from 2 degrees of freedom
    residuals = weights * (curve.score(scores.x) - scores.score)
    return student_t * float(np.linalg.norm(residuals)) / math.sqrt(spare)


def _choice_note(form: CurveForm, power_error: float, sigmoid_error: float) -> str:
    if power_error >= sigmoid_error:
        reason = "the sigmoid, which won the back-test"
    elif form == "power":
        reason = "the power law, which won the back-test"
    else:
        reason = "the sigmoid, which lost the back-test but follows the scores more closely"
    return (
        f"Chose {reason}. Fitted on the weaker models, the sigmoid missed the better ones by "
        f"{100 * sigmoid_error:.1f} points on average, and the power law by "
        f"{100 * power_error:.1f}."
    )


def _chance_note(task: Task, given: float | None) -> str:
    if given is not None:
        return f"Chance is {fmt.percent(given)}, as given."
    if task.form == "power":
        return "No chance level was given, so it is taken as 0%."
    return (
        f"No chance level was given, so it is taken as {task.chance:.0%}, where the curve starts."
    )
