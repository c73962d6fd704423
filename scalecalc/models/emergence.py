"""What is known about abilities without the user's own scores.

The emergence curves follow Schaeffer et al. 2023 (arXiv 2304.15004): a task's per-token loss falls
as a smooth power of scale, and asking for every token of the answer turns that into a cliff. They
are an illustration, drawn through two scores for 3-digit multiplication with no primary source.
"""

import math
from functools import cache

import numpy as np
from msgspec import Struct

from scalecalc.bundled import read_table
from scalecalc.errors import InputError
from scalecalc.models.arithmetic import Numbers, elementwise, power

DEFAULT_ANSWER_TOKENS = 6  # most products of two 3-digit numbers have six digits, a token each
GADRE_LAW_ID = "gadre-redpajama"

# Exact match is 40% at 50B parameters and 80% at 175B, on 20 tokens per parameter: C = 120·N².
_SMALL_FLOPS, _SMALL_ANSWER_LOSS = 120 * 50e9**2, -math.log(0.4)
_LARGE_FLOPS, _LARGE_ANSWER_LOSS = 120 * 175e9**2, -math.log(0.8)
_EXPONENT = math.log(_SMALL_ANSWER_LOSS / _LARGE_ANSWER_LOSS, _LARGE_FLOPS / _SMALL_FLOPS)


class Threshold(Struct, frozen=True):
    """The smallest tested model that had shown an ability by `year`: an observation, not a law."""

    ability: str
    flops: float
    params: float
    model: str
    year: int
    marker: str = ""  # a short label, on those that the plot marks


@cache
def thresholds() -> tuple[Threshold, ...]:
    """Table 1 of Wei et al. 2022, arXiv 2206.07682, in part."""
    return read_table("thresholds", Threshold)


@elementwise
def per_token_accuracy(flops: Numbers) -> Numbers:
    """The chance that any one token of the answer is right."""
    return exact_match(flops, 1)


@elementwise
def exact_match(flops: Numbers, answer_tokens: Numbers = DEFAULT_ANSWER_TOKENS) -> Numbers:
    """The chance that every token of the answer is right.

    >>> float(exact_match(120 * 175e9**2).round(3))
    0.8
    """
    if not np.all(answer_tokens >= 1):
        raise InputError("An answer must be at least one token long.")
    answer_loss = _SMALL_ANSWER_LOSS * power(flops / _SMALL_FLOPS, -_EXPONENT)
    return np.exp(-answer_loss * answer_tokens / DEFAULT_ANSWER_TOKENS)


@elementwise
def gadre_mean_accuracy(loss: Numbers) -> Numbers:
    """Mean accuracy on 17 tasks, refitted from Gadre et al. 2024, arXiv 2403.08540.

    It holds only for a loss under the law `GADRE_LAW_ID`.
    """
    error = 0.8570 - 2.2065 * np.exp(-0.7146 * loss)
    return np.clip(1 - error, 0, 1)
