"""A row of the GPU table, and what surrounds a run on it."""

from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from scalecalc.errors import InputError
from scalecalc.models.arithmetic import Numbers, elementwise
from scalecalc.models.gpu import Gpu, Precision
from scalecalc.models.law import MAX_SPARSITY
from scalecalc.units import fmt, quantities

Range: TypeAlias = tuple[float, float]

TRAINING_BYTES_PER_PARAM = 16  # weights 2, gradients 2, and Adam's master copy and moments 12


class Cluster(Struct, frozen=True, cache_hash=True):
    """A GPU, with what the user has typed about training on it."""

    gpu: Gpu
    count: float | None = None  # None follows the scenario's
    mfu: float | None = None  # of the peak in `precision`; None is predicted
    precision: Precision = "bf16"
    mfu_range: Range | None = None
    price_range: Range | None = None
    measured_sparsity: float | None = None  # of the model that `mfu` was measured on, if it was

    def __post_init__(self) -> None:
        quantities.GPUS.check_optional(self.count)
        for mfu in (self.mfu, *(self.mfu_range or ())):
            quantities.MFU.check_optional(mfu)
        for price in self.price_range or ():
            quantities.PRICE.check(price)
        if not 1 <= (self.measured_sparsity or 1) <= MAX_SPARSITY:
            raise InputError(f"A model's sparsity lies between 1 and {MAX_SPARSITY:,}.")
        if self.precision == "fp8" and self.gpu.fp8_tflops is None:
            raise InputError(f"{self.gpu.name} has no FP8 peak.")

    @property
    def name(self) -> str:
        return self.gpu.name

    @property
    def tflops(self) -> float:
        return (self.precision == "fp8" and self.gpu.fp8_tflops) or self.gpu.tflops

    def renamed(self, name: str) -> "Cluster":
        return replace(self, gpu=replace(self.gpu, name=name))

    def at_mfu(
        self, mfu: float | None, within: Range | None = None, sparsity: float | None = None
    ) -> "Cluster":
        """With `sparsity`, the speed is one that was measured on such a model."""
        return replace(self, mfu=mfu, mfu_range=within, measured_sparsity=sparsity)

    def mfu_for(self, flops: float, gpu_hours: float) -> float:
        """The MFU at which `flops` takes `gpu_hours`."""
        mfu = flops / (self.tflops * 1e12 * 3600 * gpu_hours)
        if mfu > 1:
            raise InputError(f"That implies {fmt.percent(mfu)} MFU: more than this GPU's peak.")
        return quantities.MFU.check(mfu)

    def in_precision(self, precision: Precision) -> "Cluster":
        """A typed speed stays the same speed: a higher peak alone is no speed-up."""
        renamed = replace(self, precision=precision, mfu_range=None)
        if self.mfu is None:
            return renamed
        mfu = self.mfu * self.tflops / renamed.tflops
        if mfu > 1:
            raise InputError("This speed is above the BF16 peak. Lower the MFU first.")
        return replace(renamed, mfu=fmt.rounded(mfu, 14))

    @property
    def params_per_gpu(self) -> float:
        """How many one GPU holds in training, with their optimizer state, fully sharded."""
        return self.gpu.memory_gb * 1e9 / TRAINING_BYTES_PER_PARAM

    @elementwise
    def gpus_to_hold(self, total_params: Numbers) -> Numbers:
        return whole_gpus(total_params / self.params_per_gpu)


@elementwise
def whole_gpus(needed: Numbers) -> Numbers:
    """Rounded up, though never for rounding error alone."""
    return -(-needed * (1 - 1e-11) // 1)


class Programme(Struct, frozen=True):
    """What surrounds the final run. The energy defaults are those of the LLaMA paper."""

    multiplier: float = 1.0  # for ablations, restarts and post-training
    pue: float = 1.1
    kg_co2e_per_kwh: float = 0.385

    def __post_init__(self) -> None:
        quantities.MULTIPLIER.check(self.multiplier)
        quantities.PUE.check(self.pue)
        quantities.CARBON.check(self.kg_co2e_per_kwh)

    def footprint(self, gpu_hours: float, watts: float) -> tuple[float, float]:
        """MWh, and tonnes of CO2e."""
        mwh = gpu_hours * watts * self.pue / 1e6
        return mwh, mwh * self.kg_co2e_per_kwh
