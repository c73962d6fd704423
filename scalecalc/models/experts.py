"""What a mixture of experts is worth: the size of the dense model that reaches the same loss.

Sparsity is total over active parameters. The rule is our own summary of published comparisons, and
works inside any dense law. `docs/quality.md` gives its evidence.
"""

import math

from scalecalc.models.arithmetic import Numbers, elementwise, log

FIRST_GAIN = 0.85  # the slope of ln k against ln sparsity, at a dense model
SATURATION = 0.2  # how fast further sparsity stops paying
LIKELY_POWERS = (0.7, 1.3)  # k to these powers spans the measured mixtures

# The rule always favours more sparsity, so advice keeps to what released mixtures do.
MIN_TOKENS_PER_TOTAL_PARAM = 15.0
MAX_ADVISED_SPARSITY = 32.0


@elementwise
def dense_factor(sparsity: Numbers) -> Numbers:
    """k: a mixture matches a dense model of k times its active size, on the same tokens.

    >>> dense_factor(1), round(dense_factor(8), 2)
    (1.0, 3.48)
    """
    factor: Numbers = sparsity ** (FIRST_GAIN / (1 + SATURATION * log(sparsity)))
    return factor


def dense_factor_range(sparsity: float) -> tuple[float, float]:
    """The likely range of k. No mixture beats the dense model of its total size."""
    factor = dense_factor(sparsity)
    low, high = LIKELY_POWERS
    return math.pow(factor, low), min(math.pow(factor, high), sparsity)
