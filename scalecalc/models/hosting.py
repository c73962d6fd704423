"""What serving a model of any size takes: the GPUs for one copy, and the price of a token."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from scalecalc.models.arithmetic import Array, Numbers, elementwise, larger
from scalecalc.models.costing import Costing
from scalecalc.models.gpu import Gpu
from scalecalc.models.roofline import Roofline
from scalecalc.models.serving import Host, Serving

WEIGHTS_SHARE = 0.8  # of the memory: a model fits if its weights take no more
SERVING_FLOPS_PER_PARAM = 2
_MORE_GPUS = np.array([1.0, 2.0, 4.0, 8.0])  # than the fewest that fit; more are never cheaper


class Copy(NamedTuple):
    """One copy of a model in service. Times are GPU-seconds a token, idle time included."""

    gpus: float
    per_input: float
    per_output: float
    per_token: float  # at the demand's mix of the two


class Hosting(Struct, frozen=True):
    """Serves the kind of model that `costing` trains."""

    serving: Serving
    costing: Costing

    @property
    def gpu(self) -> Gpu:
        return self.serving.gpu or self.costing.cluster.gpu

    @property
    def bits(self) -> int:
        return self.serving.bits or (8 if self.gpu.fp8_tflops else 16)

    @property
    def params_per_gpu(self) -> float:
        return self.gpu.memory_gb * 1e9 * WEIGHTS_SHARE / (self.bits / 8)

    @property
    def max_total_params(self) -> float | None:
        limit = self.serving.limit
        return limit.gpus * self.params_per_gpu if isinstance(limit, Host) else limit

    def copy(self, params: float) -> Copy:
        """On the cheapest number of GPUs that fits, unless the user has named one."""
        model = self._roofline(params)
        tried = {gpus: self._seconds(model, gpus) for gpus in self._counts_to_try(model).tolist()}
        gpus = min(tried, key=lambda gpus: tried[gpus][-1])
        return Copy(gpus, *map(float, tried[gpus]))

    def seconds_per_token(self, sizes: Array) -> Array:
        """The `per_token` of each size's `copy`."""
        model = self._roofline(sizes)
        *_, per_token = self._seconds(model, self._counts_to_try(model))
        least: Array = np.minimum.reduce(per_token)
        return least

    @elementwise
    def per_million(self, gpu_seconds: Numbers) -> Numbers:
        """In dollars; or in GPU-hours, on a GPU with no price."""
        return gpu_seconds * (1e6 / 3600 * (self.gpu.price or 1))

    @elementwise
    def seconds_at_peak(self, params: Numbers) -> Numbers:
        """GPU-seconds a token, at an MFU of 100%."""
        return SERVING_FLOPS_PER_PARAM * params / (self.gpu.tflops * 1e12)

    def _roofline(self, params: Numbers) -> Roofline:
        demand, costing = self.serving.demand, self.costing
        tokens_in, tokens_out = demand.tokens_in, demand.tokens_out
        cache = costing.cache_elements(params, tokens_in + tokens_out)
        attention = costing.attention_flops(params, max(tokens_in, 1))
        return Roofline(
            self.gpu, self.bits, params, costing.sparsity, cache, attention, tokens_in, tokens_out
        )

    def _seconds(self, model: Roofline, gpus: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """The times of a `Copy`."""
        serving, share = self.serving, self.serving.demand.input_share
        reading, writing = model.gpu_seconds(gpus)
        per_input = self._in_service(reading, serving.prefill_mfu, model.params)
        per_output = self._in_service(writing, serving.decode_mfu, model.params)
        return per_input, per_output, share * per_input + (1 - share) * per_output

    def _in_service(
        self, at_full_load: Numbers, typed_mfu: float | None, params: Numbers
    ) -> Numbers:
        """GPU-seconds a token. A typed MFU holds on any number of GPUs."""
        if not typed_mfu:
            return at_full_load / self.serving.load
        return np.full(np.shape(at_full_load), self.seconds_at_peak(params) / typed_mfu)

    def _counts_to_try(self, model: Roofline) -> Array:
        """Along a new first axis. Each holds the weights, and at least one request beside them."""
        for_weights = model.params * (self.costing.sparsity / self.params_per_gpu * (1 - 1e-9))
        needed = larger(for_weights, model.gpus_for_one_request)
        fewest = np.exp2(np.ceil(np.log2(larger(needed, 1.0))))
        counts: Array = np.multiply.outer(_MORE_GPUS, fewest)
        if not isinstance(host := self.serving.limit, Host):
            return counts
        within = host.gpus if host.exactly else np.minimum(counts, host.gpus)
        return np.where(needed <= host.gpus, within, counts)
