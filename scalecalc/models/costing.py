"""The one costing: what any size and tokens take in FLOPs, GPU-hours and money."""

import math

from msgspec import Struct
from msgspec.structs import replace

from scalecalc.models import roofline, speed
from scalecalc.models.arithmetic import Numbers, elementwise, larger, smaller
from scalecalc.models.hardware import Cluster, Range, whole_gpus
from scalecalc.models.law import FLOPS_PER_PARAM
from scalecalc.models.shape import Shape
from scalecalc.units.quantities import GPUS

DEFAULT_CONTEXT = 8192.0


class Costing(Struct, frozen=True, cache_hash=True):
    """Prices models of one kind on one cluster. A model of another size scales the config's shape.

    Cost is proportional to tokens, but not to FLOPs: small, sparse and long-context models use a
    GPU less well.
    """

    cluster: Cluster
    sparsity: Numbers = 1.0
    context: Numbers = DEFAULT_CONTEXT
    shape: Shape | None = None
    measured: Cluster | None = None  # a row whose typed speed corrects this one's prediction

    @elementwise
    def flops_per_token(self, params: Numbers) -> Numbers:
        """Exact with a model config, and else 6·N."""
        if not self.shape:
            return FLOPS_PER_PARAM * params
        multiplied = self.shape.multiplied_params * (params / self.shape.active_params)
        return FLOPS_PER_PARAM * multiplied + self.attention_flops(params, self.context)

    def attention_flops(self, params: Numbers, context: Numbers) -> Numbers:
        typical = speed.typical_attention_flops(params, context)
        if not self.shape:
            return typical
        of_config = speed.typical_attention_flops(self.shape.active_params, context)
        return self.shape.attention_flops_per_token(context) * (typical / of_config)

    def cache_elements(self, params: Numbers, length: float) -> Numbers:
        """What serving holds for one request of `length` tokens."""
        typical = roofline.typical_cache_elements(params, length)
        if not (self.shape and (exact := self.shape.cache_elements(length))):
            return typical
        return exact * (typical / roofline.typical_cache_elements(self.shape.active_params, length))

    @elementwise
    def hours_per_token(self, params: Numbers) -> Numbers:
        if self.cluster.mfu:
            return self._typed_hours(self.cluster, self.cluster.mfu, params)
        hours = self._predicted_hours(self.cluster, params)
        if not (self.measured and self.measured.mfu):
            return hours
        typed = self._typed_hours(self.measured, self.measured.mfu, params)
        hours = hours * typed / self._predicted_hours(self.measured, params)
        return larger(hours, self._hours_at_peak(self.cluster, params))

    @elementwise
    def expense_per_token(self, params: Numbers) -> Numbers:
        """In dollars; or in GPU-hours, on a GPU with no price."""
        return self.hours_per_token(params) * (self.cluster.gpu.price or 1)

    @elementwise
    def flops(self, params: Numbers, tokens: Numbers) -> Numbers:
        return self.flops_per_token(params) * tokens

    @elementwise
    def gpu_hours(self, params: Numbers, tokens: Numbers) -> Numbers:
        return self.hours_per_token(params) * tokens

    @elementwise
    def expense(self, params: Numbers, tokens: Numbers) -> Numbers:
        return self.expense_per_token(params) * tokens

    @elementwise
    def gpus_for(self, params: Numbers, gpu_hours: Numbers, days: Numbers) -> Numbers:
        """The fewest GPUs that hold the model and finish within `days`."""
        in_time = whole_gpus(gpu_hours / 24 / days)
        return larger(in_time, self.cluster.gpus_to_hold(params * self.sparsity))

    @elementwise
    def most_useful_gpus(self, params: Numbers, tokens: Numbers) -> Numbers:
        """A typed MFU is taken to hold on any cluster; a predicted one does not."""
        busy = math.inf if self.cluster.mfu else speed.most_busy_gpus(params, tokens)
        return larger(busy, self.cluster.gpus_to_hold(params * self.sparsity))

    @elementwise
    def solved_gpus(
        self, params: Numbers, tokens: Numbers, gpu_hours: Numbers, days: Numbers
    ) -> Numbers:
        """As many as end the run in `days`, or as can be of use."""
        most = smaller(self.most_useful_gpus(params, tokens), GPUS.high)
        return smaller(self.gpus_for(params, gpu_hours, days), most)

    def mfu(self, params: float) -> float:
        """Of the peak in the cluster's precision, by the FLOPs that `flops_per_token` counts."""
        at_peak = self._hours_at_peak(self.cluster, params)
        is_as_typed = self.cluster.measured_sparsity in (None, self.sparsity)
        typed = self.cluster.mfu if is_as_typed else None
        return typed or float(at_peak / self.hours_per_token(params))

    def predicted_mfu(self, params: float) -> float:
        """What `mfu` would be if no speed had been typed."""
        at_peak = self._hours_at_peak(self.cluster, params)
        return float(at_peak / self._predicted_hours(self.cluster, params))

    def peak_shares(self, params: float) -> dict[str, float]:
        """Where the prediction has the peak go."""
        cluster, attention = self.cluster, self.attention_flops(params, self.context)
        sparsity = float(self.sparsity)
        shares = speed.peak_shares(cluster.gpu, cluster.precision, params, sparsity, attention)
        return {key: float(share) for key, share in shares.items()}

    @property
    def likely_hours(self) -> Range:
        """Factors on GPU-hours. A typed speed is trusted, as far as the range typed with it."""
        mfu, ends = self.cluster.mfu, self.cluster.mfu_range
        if not mfu:
            return speed.likely_range(self.cluster.gpu)
        return (mfu / ends[1], mfu / ends[0]) if ends else (1.0, 1.0)

    @property
    def likely_expense(self) -> Range:
        """Factors on the expense, over the ranges of speed and price."""
        (fastest, slowest), price = self.likely_hours, self.cluster.gpu.price
        if not (price and self.cluster.price_range):
            return fastest, slowest
        cheapest, dearest = self.cluster.price_range
        return fastest * cheapest / price, slowest * dearest / price

    def _hours_at_peak(self, cluster: Cluster, params: Numbers) -> Numbers:
        return self.flops_per_token(params) / _flops_per_hour(cluster.tflops)

    def _typed_hours(self, cluster: Cluster, mfu: float, params: Numbers) -> Numbers:
        """A typed MFU holds for any model. A measured one slows with sparsity, as predicted."""
        at_peak = self._hours_at_peak(cluster, params)
        if not cluster.measured_sparsity:
            return at_peak / mfu
        as_measured = replace(self, sparsity=cluster.measured_sparsity)
        now, then = (each._predicted_hours(cluster, params) for each in (self, as_measured))
        return larger(at_peak / mfu * now / then, at_peak)

    def _predicted_hours(self, cluster: Cluster, params: Numbers) -> Numbers:
        attention = self.attention_flops(params, self.context)
        mfu = speed.predicted_mfu(cluster.gpu, cluster.precision, params, self.sparsity, attention)
        return FLOPS_PER_PARAM / _flops_per_hour(cluster.gpu.tflops) * params / mfu


def _flops_per_hour(tflops: float) -> float:
    return tflops * 1e12 * 3600
