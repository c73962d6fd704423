"""From the sizes, tokens and losses of some runs to a law with honest bands."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from scalecalc.errors import InputError
from scalecalc.fitting import diagnosis
from scalecalc.fitting.additions import Additions
from scalecalc.fitting.backtest import Backtest, backtest
from scalecalc.fitting.bands import bands
from scalecalc.fitting.bootstrap import RESAMPLES, central_range, resample
from scalecalc.fitting.forms import FORMS, FitForm, fit_forms
from scalecalc.fitting.optimizer import Progress, ignore_progress, stage
from scalecalc.fitting.surface import Surface
from scalecalc.models.arithmetic import Array
from scalecalc.models.frontier import nominal_flops
from scalecalc.models.law import CONSTANTS, FittedRange, Law

MOST_RUNS = 200_000
_NAMES = tuple(constant.name for constant in CONSTANTS)
_LIMITS = {"size": (1e-6, 1e16), "token count": (1e-6, 1e20), "loss": (1e-6, 100)}


@dataclass(frozen=True, eq=False)
class LawFit:
    """Whatever is not keyed by form belongs to the chosen one."""

    form: FitForm
    laws: dict[FitForm, Law]
    intervals: dict[FitForm, dict[str, tuple[float, float]]]  # 90%, by constant
    standard_errors: dict[FitForm, dict[str, float]]
    objective: float  # the default's includes its weights and prior, so the two do not compare
    residuals: Array  # measured/predicted − 1, in the table's order
    outliers: NDArray[np.intp]
    backtest: Backtest | None
    notes: tuple[str, ...]
    tells_best_size: bool  # if not, only the range of the optimal size means anything

    @property
    def law(self) -> Law:
        return self.laws[self.form]


def fit_law(
    params: ArrayLike,
    tokens: ArrayLike,
    loss: ArrayLike,
    form: FitForm = "default",
    progress: Progress | None = None,
    resamples: int = RESAMPLES,
    listed: tuple[Array, Array] | None = None,
) -> LawFit:
    """Fits both forms. `progress` hears the share that is done, and may raise to cancel.

    `listed` has the sizes and tokens of the whole table, none of which is advised as a run to add.

    >>> params, tokens = np.meshgrid([1e8, 3e8, 1e9, 3e9], [2e9, 1e10, 5e10])
    >>> loss = 1.7 + 400 / params**0.34 + 2000 / tokens**0.37
    >>> round(fit_law(params.ravel(), tokens.ravel(), loss.ravel()).law.beta, 3)
    0.37
    """
    if form not in FORMS:
        raise InputError(f"The form must be {' or '.join(FORMS)}.")
    params, tokens, loss = _checked(params, tokens, loss)
    additions = Additions(params, tokens, listed)
    diagnosis.require_variety(params, tokens, additions)
    progress = _never_back(progress or ignore_progress)

    surface = Surface.of(params, tokens, loss)
    solutions = fit_forms(surface, stage(progress, 0, 0.3))
    diagnosis.require_falling_loss(solutions["chinchilla"], additions)
    points = {
        each: resample(solutions[each], stage(progress, start, start + 0.2), resamples)
        for each, start in zip(FORMS, (0.3, 0.5), strict=True)
    }
    tested = backtest(params, tokens, loss, form, stage(progress, 0.7, 1))

    fitted, spreads = _fitted_range(params, tokens), bands(solutions, points)
    laws, intervals, errors = {}, {}, {}
    for each, solution in solutions.items():
        laws[each] = replace(solution.law, fitted=fitted, uncertainty=spreads[each])
        constants = surface.constants(points[each])
        intervals[each] = _intervals(laws[each], constants)
        errors[each] = dict(zip(_NAMES, constants.std(axis=0).tolist(), strict=True))

    residuals = {each: loss / law.loss(params, tokens) - 1 for each, law in laws.items()}
    notes = tuple(diagnosis.notes(solutions[form], intervals[form]["E"], spreads[form], additions))
    progress(1)
    return LawFit(
        form=form,
        laws=laws,
        intervals=intervals,
        standard_errors=errors,
        objective=solutions[form].value,
        residuals=residuals[form],
        outliers=diagnosis.find_outliers(residuals.values()),
        backtest=tested,
        notes=notes,
        tells_best_size=diagnosis.tells_best_size(spreads[form]),
    )


def _checked(*columns: ArrayLike) -> list[Array]:
    arrays = [np.asarray(column, dtype=float) for column in columns]
    if any(array.shape != (arrays[0].size,) for array in arrays):
        raise InputError("Every run needs one size, one token count and one loss.")
    if len(arrays[0]) > MOST_RUNS:
        raise InputError(f"A fit takes at most {MOST_RUNS:,} runs.")
    for array, (name, (low, high)) in zip(arrays, _LIMITS.items(), strict=True):
        if not np.all((low <= array) & (array <= high)):
            raise InputError(f"Every run's {name} must be a number from {low:g} to {high:g}.")
    return arrays


def _never_back(progress: Progress) -> Progress:
    furthest = 0.0

    def report(share: float) -> None:
        nonlocal furthest
        furthest = max(furthest, share)
        progress(furthest)

    return report


def _fitted_range(params: Array, tokens: Array) -> FittedRange:
    most_flops = nominal_flops(params, tokens).max()
    ends = [params.min(), params.max(), tokens.min(), tokens.max(), most_flops]
    smallest, largest, shortest, longest, flops = np.maximum(ends, 1).tolist()
    return FittedRange(
        (smallest, largest), (shortest, longest), flops, float((tokens / params).max())
    )


def _intervals(law: Law, constants: Array) -> dict[str, tuple[float, float]]:
    """The resamples' central range, stretched where it must be to hold the estimate."""
    return {
        name: (min(low, getattr(law, name)), max(high, getattr(law, name)))
        for name, (low, high) in zip(_NAMES, central_range(constants).T.tolist(), strict=True)
    }
