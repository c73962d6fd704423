"""How fast a model is served: its weights and cache against a GPU's memory, bandwidth and peak.

docs/predicted-speed.md gives the method and its errors.
"""

from typing import NamedTuple

import numpy as np

from scalecalc.models.arithmetic import Numbers, anywhere, larger, log, smaller, where
from scalecalc.models.gpu import Gpu
from scalecalc.models.speed import is_measured


class ServingConstants(NamedTuple):
    """What benchmarks/speed_accuracy.py fits. Overheads are in units of the products' time."""

    compute: float = 0.57  # the share of the peak that matrix products reach
    bandwidth: float = 0.84  # the share of the memory's bandwidth that reads reach
    splitting: float = 0.59  # for each doubling of the GPUs that hold one copy
    routing: float = 0.93  # for each factor of e in total over active parameters
    unmeasured: float = 0.54  # other hardware's speed, over what its datasheet implies


FITTED = ServingConstants()

# What a serving engine does, assumed. These limits set the price of a tiny model.
_USABLE_MEMORY = 0.9
_MOST_IN_FLIGHT = 2048.0
_MOST_INPUT_A_STEP = 8192
_SECONDS_A_STEP = 0.002  # to schedule it and launch its kernels

_FLOPS_PER_BYTE = 300  # an H100's peak over its bandwidth, for a GPU whose bandwidth is unknown
_LLAMA_8B_CACHE_A_TOKEN = 32 * 2 * 1024  # layers × a key and a value × their width


def typical_cache_elements(params: Numbers, length: float) -> Numbers:
    """The keys and values of one request of `length` tokens. They grow with a model's depth."""
    depth: Numbers = (params / 8e9) ** (1 / 3)
    return depth * (_LLAMA_8B_CACHE_A_TOKEN * length)


class Roofline:
    """One model, or an array of them, serving requests of one length on one kind of GPU.

    `cache_elements` is for one whole request, and `attention_flops` is the training figure at a
    context of `tokens_in`.
    """

    def __init__(
        self,
        gpu: Gpu,
        bits: int,
        params: Numbers,
        sparsity: Numbers,
        cache_elements: Numbers,
        attention_flops: Numbers,
        tokens_in: float,
        tokens_out: float,
        constants: ServingConstants = FITTED,
    ) -> None:
        flops_a_second, bytes_a_second = _rates(gpu, bits, constants)
        self.params, self._memory = params, _USABLE_MEMORY * gpu.memory_gb * 1e9
        self._weights = params * (sparsity * bits / 8)
        self._cache = larger(cache_elements, 1.0) * (2.0 if bits == 16 else 1.0)
        self._unused = 1 - 1 / sparsity  # the share of the weights that one token leaves alone

        # The rest are seconds. On average, an answer is half written.
        products = params * (2 / flops_a_second)
        cached = (tokens_in + tokens_out / 2) / max(tokens_in + tokens_out, 1)
        self._products = products * (1 + constants.routing * log(sparsity))
        self._for_each_doubling = products * constants.splitting
        self._attention = attention_flops / (3 * flops_a_second)  # the forward pass alone
        self._reading_weights = self._weights / bytes_a_second
        self._reading_cache = self._cache * (cached / bytes_a_second)

    @property
    def gpus_for_one_request(self) -> Numbers:
        """The memory that the weights and one request take, in GPUs."""
        return (self._weights + self._cache) / self._memory

    def gpu_seconds(self, gpus: Numbers) -> tuple[Numbers, Numbers]:
        """For an input token and an output token, with one copy on `gpus` at full load.

        Both are infinite where no request fits beside the weights.
        """
        room = (gpus * self._memory - self._weights) / self._cache
        in_flight = smaller(larger(room, 1.0), _MOST_IN_FLIGHT)
        products = self._products + self._for_each_doubling * np.log2(gpus)
        products, step = where(room < 1, np.inf, products), gpus * _SECONDS_A_STEP
        # A step reads each weight that any request needs once, and every request's cache so far.
        unread = self._unused**in_flight if anywhere(self._unused) else 0.0  # 0ⁿ is slow
        shared = self._reading_weights * (1 - unread) + step
        return (
            products + self._attention + step / _MOST_INPUT_A_STEP,
            products + self._reading_cache + shared / in_flight,
        )


def _rates(gpu: Gpu, bits: int, constants: ServingConstants) -> tuple[float, float]:
    """The FLOPs and the bytes a second that one GPU really reaches."""
    tflops = gpu.fp8_tflops if bits < 16 and gpu.fp8_tflops else gpu.tflops
    gb_s = gpu.bandwidth_gb_s or 1e3 * gpu.tflops / _FLOPS_PER_BYTE
    share = 1.0 if is_measured(gpu) else constants.unmeasured
    return 1e12 * tflops * constants.compute * share, 1e9 * gb_s * constants.bandwidth * share
