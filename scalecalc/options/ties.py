"""Options that `build` ties to others, so that a grid must build each of their values."""

from collections.abc import Collection

from scalecalc.analysis.batch import ASSUMPTIONS
from scalecalc.options.table import MEASURED, OPTIONS, PRESET, WITH_THE_RUN
from scalecalc.scenario import settings
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario

_UNMOVED_BY_ASSUMPTIONS = {Field.PARAMS, Field.TOKENS, Field.GPUS}
# With one of these, a value may be refused, or be copied for serving.
_TIES = {
    settings.MFU.key: {"mfu_range"},
    settings.PRICE.key: {
        "price_range", "serve_gpu", "serve_peak", "serve_price", "serve_memory", "serve_bandwidth",
    },
}  # fmt: skip


def tied(keys: Collection[str], start: Scenario | None) -> Collection[str]:
    """Among the options with these `keys`. `start` is the file or preset, if there is just one."""
    has_start = start is not None or PRESET.key in keys
    # Each run then has a speed or a sparsity of its own, or is solved once more.
    after_the_run = (*MEASURED, *(WITH_THE_RUN if has_start else ()))
    searches_for_sparsity = settings.TOTAL_PARAMS.key in keys and settings.PARAMS.key not in keys
    if searches_for_sparsity or any(option.key in keys for option in after_the_run):
        return OPTIONS.keys()
    if has_start and not (start and start.given.keys() == _UNMOVED_BY_ASSUMPTIONS):
        return {each.key for each in ASSUMPTIONS}
    return {key for key, others in _TIES.items() if not others.isdisjoint(keys)}
