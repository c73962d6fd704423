"""The one numerical search, for whatever has no closed form."""

import math
from collections.abc import Callable
from typing import Any, overload

import numpy as np

from scalecalc.models.arithmetic import Array, Numbers, anywhere, log, where

_TOLERANCE = 2e-14  # in the logarithm of a root


@overload
def find_root(rising: Callable[[float], float], low: float, high: float) -> float: ...
@overload
def find_root(rising: Callable[[Array], Numbers], low: Numbers, high: Numbers) -> Array: ...
def find_root(rising: Callable[[Any], Any], low: Numbers, high: Numbers) -> Any:
    """Where `rising` crosses zero between positive `low` and `high`, or else the nearer end.

    This is Chandrupatla's method on a log scale, for one root or an array of them. It takes a
    handful of steps where `rising` is the logarithm of something like a power law.

    >>> round(find_root(lambda x: x**2 - 4, 1e-9, 1e9), 12)
    2.0
    """
    with np.errstate(all="ignore"):
        at_new, at_far = rising(low), rising(high)
        # One root is found in plain floats, on which NumPy would spend most of the time.
        is_one = not any(isinstance(each, np.ndarray) for each in (low, high, at_new, at_far))
        exp: Any = math.exp if is_one else np.exp
        plain: Any = float if is_one else np.asarray
        new, far, at_new, at_far = log(low), log(high), plain(at_new), plain(at_far)
        new = where(at_far < 0, far, new)
        far = where(at_new < 0, far, new)
        share = 0.5
        while anywhere(abs(far - new) > 2 * _TOLERANCE):
            trial = new + share * (far - new)
            at_trial = plain(rising(exp(trial)))
            same_side = (at_trial < 0) == (at_new < 0)
            old, at_old = where(same_side, new, far), where(same_side, at_new, at_far)
            far, at_far = where(same_side, far, new), where(same_side, at_far, at_new)
            new, at_new = trial, at_trial
            far = where(at_new == 0, new, far)
            share = _next_share(new, far, old, at_new, at_far, at_old)
        return exp(where(abs(at_far) < abs(at_new), far, new))


def _next_share(new: Any, far: Any, old: Any, at_new: Any, at_far: Any, at_old: Any) -> Any:
    """How far across the bracket to try: by a parabola where one fits, and else halfway."""
    along, risen = (new - far) / (old - far), (at_new - at_far) / (at_old - at_far)
    fits = (risen * risen < along) & ((1 - risen) * (1 - risen) < 1 - along)
    if not anywhere(fits):
        return 0.5
    by_far = at_old / (at_far - at_new)
    by_old = (old - new) / (far - new) * at_far / (at_old - at_new)
    share, least = at_new * (by_old - by_far) / (at_old - at_far), _TOLERANCE / abs(far - new)
    share = where(share < least, least, where(share > 1 - least, 1 - least, share))
    return where(fits & (least < 0.5), share, 0.5)
