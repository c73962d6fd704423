"""Arithmetic for one number or an array of them.

NumPy's own functions take ten times as long on one number, and a frame needs hundreds of calls.
"""

import math
from collections.abc import Callable
from typing import Any, Protocol, TypeAlias, cast, overload

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Mask: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
Numbers: TypeAlias = float | Array

_ONE = np.float64(1)


class Elementwise(Protocol):
    """A function that gives a float for floats, and an array if any argument is one."""

    @overload
    def __call__(self, *numbers: float, **named: float) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, *numbers: Array | float, **named: Array | float) -> Array: ...


def elementwise(function: Callable[..., Numbers]) -> Elementwise:
    """Tells the type checker what NumPy's own types cannot. It changes nothing when run."""
    return cast(Elementwise, function)


@elementwise
def log(value: Numbers) -> Numbers:
    """One float must be positive."""
    return np.log(value) if isinstance(value, np.ndarray) else math.log(value)


@elementwise
def power(base: Numbers, exponent: Numbers) -> Numbers:
    """Infinite where Python's own would raise an error."""
    return base ** (exponent * _ONE)


@elementwise
def smaller(one: Numbers, other: Numbers) -> Numbers:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.minimum(one, other)
    return other if other < one else one


@elementwise
def larger(one: Numbers, other: Numbers) -> Numbers:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.maximum(one, other)
    return other if other > one else one


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def anywhere(condition: Any) -> bool:
    return bool(condition.any() if isinstance(condition, np.ndarray) else condition)
