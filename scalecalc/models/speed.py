"""How fast a model trains on a GPU. docs/predicted-speed.md gives the method and its errors.

Floats in give floats out with no NumPy call, since these run many times in every frame.
"""

import math
from typing import NamedTuple

from scalecalc.models.arithmetic import Numbers, elementwise, larger, log, smaller
from scalecalc.models.frontier import nominal_flops
from scalecalc.models.gpu import Gpu, Precision
from scalecalc.models.law import FLOPS_PER_PARAM
from scalecalc.models.training import STEP_LAW


class TrainingConstants(NamedTuple):
    """What benchmarks/speed_accuracy.py fits. Overheads are in units of BF16 products' time."""

    efficiency: float = 0.51  # the share of the peak that matrix products reach on Hopper and later
    ampere_tpu_efficiency: float = 0.66  # lower peaks are easier to keep fed
    fp8_speed_up: float = 1.64  # of the matrix products alone
    attention: float = 3.4  # a FLOP of attention takes as long as this many in products
    small_model: float = 0.21  # norms, activations and the like, at 1B parameters
    routing: float = 0.26  # for each factor of e in total over active parameters
    goodput: float = 0.77  # a whole run's speed over a benchmark's


FITTED = TrainingConstants()

_HOPPER_AND_LATER = ("hopper", "blackwell")
_AMPERE_AND_TPU = ("ampere", "tpu")
_UNMEASURED_SHARE = 0.5  # of Hopper's efficiency, assumed for slower links or younger software

_LIKELY_FACTOR = 1.5  # four in five published runs are within it
_UNMEASURED_FACTOR = 2.0  # reaches up to Hopper's efficiency
_ERROR_BETWEEN_CHIPS = 0.15

_LLAMA_7B_LAYERS_BY_WIDTH = 32 * 4096

# The least that a GPU must get of each step: a little under the thinnest published runs'.
_FEWEST_TOKENS_A_STEP = 128
_FEWEST_FLOPS_A_STEP = 2e13


def typical_attention_flops(params: Numbers, context: Numbers) -> Numbers:
    """Training FLOPs a token in attention, for a model of the usual depth and width.

    >>> typical_attention_flops(7e9, 4096) == 6 * 32 * 4096 * 4096
    True
    """
    over_llama: Numbers = (params / 7e9) ** (2 / 3)
    return over_llama * (6 * _LLAMA_7B_LAYERS_BY_WIDTH * context)


def predicted_mfu(
    gpu: Gpu,
    precision: Precision,
    params: Numbers,
    sparsity: Numbers,
    attention_flops: Numbers,
    constants: TrainingConstants = FITTED,
) -> Numbers:
    """The MFU of a whole run with its restarts, by 6·A·D, against the BF16 peak."""
    attention, small_model, routing = _overheads(params, sparsity, attention_flops, constants)
    time = _products(gpu, precision, constants) + routing + attention + small_model
    return constants.goodput * _efficiency(gpu, constants) / time


def peak_shares(
    gpu: Gpu, precision: Precision, params: Numbers, sparsity: float, attention_flops: Numbers
) -> dict[str, Numbers]:
    """Where the peak in `precision` goes. `useful` is the MFU against it, and all add up to 1."""
    mfu = predicted_mfu(gpu, precision, params, sparsity, attention_flops)
    useful = mfu / _peak_ratio(gpu, precision)
    bf16_products = mfu / _efficiency(gpu, FITTED)  # the unit of time, as a share of the run
    attention, small_model, routing = _overheads(params, sparsity, attention_flops, FITTED)
    return {
        "useful": useful,
        "attention": bf16_products * attention,
        "small_model": bf16_products * small_model,
        "routing": bf16_products * routing,
        "kernels": bf16_products * _products(gpu, precision, FITTED) - useful,
        "restarts": 1 - FITTED.goodput,
    }


def is_measured(gpu: Gpu) -> bool:
    """Whether training benchmarks on its family stand behind a GPU's predicted speed."""
    return gpu.family in _HOPPER_AND_LATER or gpu.family in _AMPERE_AND_TPU


def likely_range(gpu: Gpu) -> tuple[float, float]:
    """Factors on the predicted GPU-hours, between which most real runs fall."""
    factor = _LIKELY_FACTOR if is_measured(gpu) else _UNMEASURED_FACTOR
    return 1 / factor, factor


def error_between(gpu: Gpu, other: Gpu) -> float:
    """The |ln ratio| of two GPUs' costs under which they are too close to call."""
    measured = is_measured(gpu) and is_measured(other)
    related = gpu.family == other.family if measured else gpu.key == other.key
    if related and math.isclose(gpu.tflops, other.tflops, rel_tol=0.01):
        return 0.0
    return _ERROR_BETWEEN_CHIPS if measured else math.log(_UNMEASURED_FACTOR)


@elementwise
def most_busy_gpus(params: Numbers, tokens: Numbers) -> Numbers:
    """The most GPUs that a run can keep busy.

    Steps follow one another, and a larger batch than the run's length supports wastes tokens.
    So all the GPUs share one batch, and each needs enough of it to outweigh a step's overhead.
    """
    batch = STEP_LAW.batch_tokens.at(params, params, tokens)
    most = smaller(
        batch / _FEWEST_TOKENS_A_STEP, nominal_flops(params, batch) / _FEWEST_FLOPS_A_STEP
    )
    return larger(most // 1, 1.0)


def _efficiency(gpu: Gpu, constants: TrainingConstants) -> float:
    if gpu.family in _HOPPER_AND_LATER:
        return constants.efficiency
    if gpu.family in _AMPERE_AND_TPU:
        return constants.ampere_tpu_efficiency
    return constants.efficiency * _UNMEASURED_SHARE


def _peak_ratio(gpu: Gpu, precision: Precision) -> float:
    """The peak in `precision` over the BF16 peak."""
    return gpu.fp8_tflops / gpu.tflops if precision == "fp8" and gpu.fp8_tflops else 1.0


def _products(gpu: Gpu, precision: Precision, constants: TrainingConstants) -> float:
    """The time in matrix products, where BF16's is 1."""
    return 1 / min(_peak_ratio(gpu, precision), constants.fp8_speed_up)


def _overheads(
    params: Numbers, sparsity: Numbers, attention_flops: Numbers, constants: TrainingConstants
) -> tuple[Numbers, Numbers, Numbers]:
    """The time in attention, in work that grows only with width and depth, and in routing."""
    return (
        constants.attention / FLOPS_PER_PARAM * attention_flops / params,
        constants.small_model * (1e9 / params) ** (1 / 3),
        constants.routing * log(sparsity),
    )
