"""Tries the fit on the user's own runs: the smaller ones predict the largest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scalecalc.errors import InputError
from scalecalc.fitting.diagnosis import require_variety
from scalecalc.fitting.forms import FitForm, fit_forms
from scalecalc.fitting.optimizer import Progress
from scalecalc.fitting.surface import Surface
from scalecalc.models.arithmetic import Array
from scalecalc.models.frontier import nominal_flops
from scalecalc.units import fmt

_GAPS = (10, 3, 1.5)  # largest compute over the cut: the first that leaves enough runs is used


@dataclass(frozen=True, eq=False)
class Backtest:
    held_out: NDArray[np.intp]  # rows of the table
    predicted: dict[FitForm, Array]  # their losses, by each form
    median_error: dict[FitForm, float]  # of |predicted/measured − 1|
    reach: float  # the largest held-out run's compute over the largest fitted run's
    sentence: str


def backtest(
    params: Array, tokens: Array, loss: Array, form: FitForm, progress: Progress
) -> Backtest | None:
    """None when the smaller runs alone cannot be fitted."""
    flops = nominal_flops(params, tokens)
    for gap in _GAPS:
        # Ladders put runs exactly on the cut, where rounding must not pick the side.
        small = flops < flops.max() / gap * (1 - 1e-9)
        try:
            require_variety(params[small], tokens[small])
        except InputError:
            continue
        break
    else:
        return None

    solutions = fit_forms(Surface.of(params[small], tokens[small], loss[small]), progress)
    large = np.flatnonzero(~small)
    predicted = {f: s.law.loss(params[large], tokens[large]) for f, s in solutions.items()}
    errors = {f: float(np.median(np.abs(p / loss[large] - 1))) for f, p in predicted.items()}
    fitted, reach = int(small.sum()), float(flops.max() / flops[small].max())

    target = f"the other {len(large):,}, at up to" if len(large) > 1 else "the largest, at"
    sentence = (
        f"Fitted on your {fitted:,} smaller runs alone, the law predicts {target} "
        f"{fmt.times(reach)} their compute, with {'a median' if len(large) > 1 else 'an'} error "
        f"of {errors[form]:.2%}."
    )
    return Backtest(large, predicted, errors, reach, sentence)
