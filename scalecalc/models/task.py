"""A benchmark's score as a curve in compute C or loss L, with its inverse and its interval.

                 in compute                                in loss
    power        a − b·C^−γ                                a − b·L^γ
    sigmoid      chance + (a − chance) / (1 + (b/C)^γ)     chance + (a − chance) / (1 + e^γ(L − b))

Scores are fractions. In every form `a` is the ceiling and `gamma` the steepness; a sigmoid's `b`
is where it is halfway up.
"""

import math
from functools import cache
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct

from scalecalc.bundled import read_table
from scalecalc.errors import InputError
from scalecalc.models import quality
from scalecalc.models.arithmetic import Numbers, elementwise, larger, smaller
from scalecalc.units import fmt

TaskAxis: TypeAlias = Literal["flops", "loss"]
CurveForm: TypeAlias = Literal["power", "sigmoid"]

AXIS_LIMITS = {"flops": (1.0, 1e60), "loss": (1e-3, 500.0)}
LIMITS = {"b": (1e-300, 1e300), "gamma": (1e-4, 1e6)}
MAX_POINTS = 100
MAX_MARGIN = 1000.0

MMLU = "mmlu"

_STEEPEST_EXPONENT = 700  # e^710 overflows


class Task(Struct, frozen=True, cache_hash=True):
    """
    >>> task = Task("Sentiment", a=1, b=377.8, gamma=0.1505, chance=0.5)
    >>> float(task.score(5.88e23).round(3)), fmt.scientific(task.needed(0.95))
    (0.9, '5.88e25')
    """

    name: str
    a: float
    b: float
    gamma: float
    chance: float = 0.0
    axis: TaskAxis = "flops"
    form: CurveForm = "power"
    source: str = ""
    key: str = ""  # built-in tasks only
    data: str = ""  # on the loss axis: the data that the loss is measured on, as in `Law.data`
    # The rest is for fitted tasks only.
    fitted_range: tuple[float, float] | None = None  # the least and the most flops or loss
    points: tuple[tuple[float, float], ...] = ()  # flops or loss, and the measured score
    # Three margins, which add in quadrature to half the interval's width:
    noise: float = 0.0  # everywhere
    drift: float = 0.0  # for each factor of e beyond the fitted range
    doubt: float = 0.0  # as a share of the change in score forecast beyond that range

    def __post_init__(self) -> None:
        if self.axis not in AXIS_LIMITS or self.form not in ("power", "sigmoid"):
            raise InputError("A task is a power law or a sigmoid, in flops or in loss.")
        check_chance(self.chance)
        if not self.chance < self.a <= 1:
            raise InputError(
                f"A task's ceiling, a, must be above chance ({fmt.percent(self.chance)}) "
                "and at most 100%."
            )
        for constant, (low, high) in LIMITS.items():
            if not low <= getattr(self, constant) <= high:
                raise InputError(f"A task's {constant} must lie between {low:g} and {high:g}.")
        if not all(0 <= margin <= MAX_MARGIN for margin in (self.noise, self.drift, self.doubt)):
            raise InputError("A task's noise, drift and doubt must lie between 0 and 1,000.")
        low, high = AXIS_LIMITS[self.axis]
        if self.fitted_range and not low <= self.fitted_range[0] < self.fitted_range[1] <= high:
            raise InputError(f"A task's fitted range must rise, between {low:g} and {high:g}.")
        if len(self.points) > MAX_POINTS:
            raise InputError(f"A task keeps at most {MAX_POINTS} measured points.")
        if not all(low <= x <= high and 0 <= score <= 1 for x, score in self.points):
            raise InputError(f"One of a task's points has an impossible score or {self.axis}.")

    @property
    def is_illustration(self) -> bool:
        return self.key not in ("", MMLU)

    @property
    def ceiling(self) -> float:
        """The score that the curve approaches and never reaches."""
        return self.a

    @elementwise
    def score(self, x: Numbers) -> Numbers:
        """The score at these flops or this loss, held between chance and the ceiling."""
        along = progress(x, self.axis, self.form)
        gap: Numbers = np.exp(smaller(self._log_scale - self.gamma * along, _STEEPEST_EXPONENT))
        if self.form == "power":
            return larger(self.a - gap, self.chance)
        return smaller(self.chance + (self.a - self.chance) / (1 + gap), self.a)

    def interval(self, x: Numbers) -> tuple[Numbers, Numbers] | None:
        """Where 90% of measured scores should fall, or None if the task was not fitted.

        It widens with distance from the fitted range. It stays within 0 and 100%, and takes it
        that, noise aside, a better model never scores less and none scores below chance.
        """
        if self.key == MMLU:
            return quality.mmlu_interval(x)
        if self.fitted_range is None:
            return None
        nearest = np.clip(x, *self.fitted_range)
        ahead = log_progress(x, self.axis) - log_progress(nearest, self.axis)
        score, known = self.score(x), self.score(nearest)
        margin = np.hypot(self.noise, np.hypot(self.drift * ahead, self.doubt * (score - known)))
        lowest = np.maximum(np.where(ahead > 0, known, self.chance) - self.noise, 0)
        highest = np.minimum(np.where(ahead < 0, known + self.noise, 1), 1)
        return np.maximum(score - margin, lowest), np.minimum(score + margin, highest)

    def needed(self, target: float) -> float | None:
        """The least flops, or the highest loss, that reaches the score `target`.

        None if it is out of reach: at or above the ceiling, or past the end of `AXIS_LIMITS`.
        A target at or below chance needs no training, and gives 0 flops or an infinite loss.
        """
        if target <= self.chance:
            return 0.0 if self.axis == "flops" else math.inf
        if not target < self.a:
            return None
        log_gap = math.log(self.a - target)
        if self.form == "sigmoid":
            log_gap -= math.log(target - self.chance)
        along = (self._log_scale - log_gap) / self.gamma
        x = at_progress(along, self.axis, self.form)
        low, high = AXIS_LIMITS[self.axis]
        if self.axis == "flops":
            return max(x, low) if x <= high else None
        return min(x, high) if x >= low else None

    def formula(self) -> str:
        """
        >>> builtin_tasks()[0].formula()
        'accuracy = 1 − 378·C^−0.1505'
        """
        a, b = fmt.number(self.a), fmt.number(self.b)
        gamma = f"{self.gamma:.4g}"  # C is so large that the fourth digit moves the score
        if self.form == "power":
            return f"accuracy = {a} − {b}·{'C^−' if self.axis == 'flops' else 'L^'}{gamma}"
        odds = f"({b}/C)^{gamma}" if self.axis == "flops" else f"exp({gamma}·(L − {b}))"
        floor, rise = fmt.number(self.chance), fmt.number(self.a - self.chance)
        return f"accuracy = {floor} + {rise} / (1 + {odds})"

    @property
    def _log_scale(self) -> float:
        """Every form is a function of exp(this − γ·progress)."""
        if self.form == "power":
            return math.log(self.b)
        return self.gamma * float(progress(self.b, self.axis, self.form))


def log_progress(x: Numbers, axis: TaskAxis) -> Numbers:
    """The logarithm of flops or loss, signed so that it rises as models get better."""
    return np.log(x) if axis == "flops" else -np.log(x)


def progress(x: Numbers, axis: TaskAxis, form: CurveForm) -> Numbers:
    """The scale on which a form is drawn. It rises as models get better."""
    return np.negative(x) if axis == "loss" and form == "sigmoid" else log_progress(x, axis)


def at_progress(along: float, axis: TaskAxis, form: CurveForm) -> float:
    """The inverse of `progress`."""
    if axis == "loss" and form == "sigmoid":
        return -along
    return math.exp(min(along if axis == "flops" else -along, _STEEPEST_EXPONENT))


def check_chance(chance: float) -> None:
    if not 0 <= chance < 1:
        raise InputError("The chance level must be at least 0% and below 100%.")


@cache
def builtin_tasks() -> tuple[Task, ...]:
    """An easy task and a hard one, which are illustrations; and last the default, MMLU."""
    curve = quality.CURVE
    mmlu = Task(
        "MMLU", quality.CEILING, curve.halfway_flops, curve.steepness, quality.CHANCE,
        form="sigmoid", key=MMLU,
        source=f"fitted on the scores of open models released since {quality.FITTED_SINCE}",
    )  # fmt: skip
    return (*read_table("tasks", Task), mmlu)
