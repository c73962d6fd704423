"""Plans a ladder: the small runs to train, so that a law fitted on them forecasts a large one.

It is a plain template. Half of the budget buys a grid, five rungs by four ratios of tokens to
parameters: twenty runs are the fewest from which the fit can tell whether runs follow the law's
form. The other half buys one run like the planned one, which shortens the forecast's reach and
gives the back-test something to predict. No run is very short or very cheap, since those mislead.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from scalecalc.errors import InputError
from scalecalc.models.arithmetic import Array, Numbers, log
from scalecalc.models.frontier import Run
from scalecalc.models.search import find_root
from scalecalc.units import fmt

Price: TypeAlias = Callable[[Numbers, Numbers], Numbers]  # of (params, tokens), in any one unit

SMALLEST_MODEL = 1e6  # below it, a model is little but its embeddings
LOWEST_RATIO = 5.0

_RUNGS, _RATIOS = 5, 4
_RUNG_STEP = 2.0  # in price. The cheapest runs take 1/248 of the budget, and over 1/300 if rounded
_RATIO_STEP = 3.0
_USUAL_RATIO = 20.0  # however long the planned run, some runs stay near the best split
_SIZES = (1e3, 1e16)  # the search's bracket
_SIZE_DIGITS, _TOKEN_DIGITS = 2, 3


def plan_ladder(target: Run, budget: float, price: Price) -> tuple[Run, ...]:
    """Twenty-one runs, cheapest rung first, whose prices add up to just under `budget`.

    The budget can be at most the price of the target itself.

    >>> from scalecalc.models.frontier import nominal_flops
    >>> runs = plan_ladder(Run(70e9, 1.4e12), 1e22, nominal_flops)
    >>> [fmt.split(*run) for run in (runs[0], runs[1], runs[-1])]
    ['1B on 6.67B', '580M on 11.6B', '6.4B on 131B']
    """
    if not 0 < budget <= price(*target):
        raise InputError("A ladder's budget must be above 0, and at most that of the planned run.")
    planned = max(target.ratio, LOWEST_RATIO)
    ratios = np.tile(_ratios(planned), _RUNGS)
    shares = np.repeat(_RUNG_STEP ** np.arange(_RUNGS), _RATIOS)
    shares /= 2 * shares.sum()
    sizes = _sizes_for(budget * shares, ratios, price)
    if sizes.min() < SMALLEST_MODEL:
        smallest = np.full_like(ratios, SMALLEST_MODEL)
        needed = np.max(price(smallest, smallest * ratios) / shares)
        factor = math.ceil(10 * needed / budget) / 10  # up, so that it never reads 1×
        raise InputError(
            f"This budget is too small for a ladder, whose models have {fmt.count(SMALLEST_MODEL)} "
            f"parameters or more. It needs {fmt.times(factor)} as much."
        )

    params = np.array([fmt.rounded(size, _SIZE_DIGITS) for size in sizes])
    tokens = np.array([fmt.rounded(count, _TOKEN_DIGITS) for count in params * ratios])
    left = budget - float(np.sum(price(params, tokens)))
    return (*map(Run, params.tolist(), tokens.tolist()), _run_for(left, planned, price))


def _ratios(planned: float) -> Array:
    """Rising ratios of tokens to parameters, of which the planned run's is one."""
    lowest = min(max(planned / _RATIO_STEP, LOWEST_RATIO), _USUAL_RATIO)
    highest = max(lowest * _RATIO_STEP ** (_RATIOS - 1), planned)
    ratios: Array = np.geomspace(lowest, highest, _RATIOS)
    ratios[np.abs(np.log(ratios / planned)).argmin()] = planned
    return ratios


def _sizes_for(budgets: Numbers, ratios: Numbers, price: Price) -> Array:
    low, high = (np.full(np.shape(budgets), end) for end in _SIZES)
    return find_root(lambda params: log(price(params, params * ratios) / budgets), low, high)


def _run_for(budget: float, ratio: float, price: Price) -> Run:
    """The round run, at this ratio or a little above, that spends nearly all of `budget`."""
    params = fmt.rounded_down(float(_sizes_for(budget, ratio, price)), _SIZE_DIGITS)
    tokens = find_root(
        lambda tokens: log(price(params, tokens) / budget), params, 2 * params * ratio
    )
    return Run(params, fmt.rounded_down(float(tokens), _TOKEN_DIGITS))
