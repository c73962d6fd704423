"""The 90% interval around a law's loss."""

from functools import lru_cache

import numpy as np

from scalecalc.models.arithmetic import Numbers, smaller
from scalecalc.models.frontier import Run
from scalecalc.models.law import LossModel
from scalecalc.models.uncertainty import Uncertainty


def loss_interval(
    law: LossModel, params: Numbers, tokens: Numbers
) -> tuple[Numbers, Numbers] | None:
    """None for a law with no bands.

    Far from the fitted runs, doubt grows faster than loss falls. But more size and data never make
    a run worse, so its upper end is held to that of a smaller run.
    """
    if not (bands := law.plain.uncertainty):
        return None
    loss, factor = law.loss(params, tokens), np.exp(bands.relative_spread(params, tokens))
    surest = _surest_run(law, bands)
    lesser = smaller(params, surest.params), smaller(tokens, surest.tokens)
    return loss / factor, smaller(loss * factor, _upper_end(law, bands, *lesser))


def _upper_end(law: LossModel, bands: Uncertainty, params: Numbers, tokens: Numbers) -> Numbers:
    factor: Numbers = np.exp(bands.relative_spread(params, tokens))
    return law.loss(params, tokens) * factor


@lru_cache(maxsize=16)
def _surest_run(law: LossModel, bands: Uncertainty) -> Run:
    """The run on the frontier whose interval has the lowest upper end."""
    params, tokens = law.optimum(bands.flops[1] * np.geomspace(1, 1e12, 121))
    best = np.argmin(_upper_end(law, bands, params, tokens))
    return Run(float(np.take(params, best)), float(np.take(tokens, best)))
