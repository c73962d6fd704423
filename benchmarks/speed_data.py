"""The measurements that speed_accuracy.py judges, each able to ask the product for its speed."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np

from scalecalc.library import catalogue, published
from scalecalc.models import roofline, speed
from scalecalc.models.frontier import nominal_flops
from scalecalc.models.gpu import Gpu

T = TypeVar("T")
Line = dict[str, str]

FLAT_MFU, FLAT_DECODE_MFU = 0.4, 0.1
BITS = {"bf16": 16, "fp8": 8, "fp4": 4}
LEVELLED_OFF = 1.25  # a sweep is at full load if its last doubling of requests gained less

PRICED_REQUEST = (4000.0, 1000.0)
PRICED_LOAD = 0.7


class Trained(NamedTuple):
    """A training benchmark or a whole run. Speeds are MFUs by 6·A·D against the BF16 peak."""

    source: str
    model: str
    gpu: Gpu
    gpus: str
    precision: str
    params: float
    sparsity: float
    context: float
    measured: float

    @property
    def flat(self) -> float:
        return FLAT_MFU

    def predicted(self, constants: speed.TrainingConstants) -> float:
        attention = speed.typical_attention_flops(self.params, self.context)
        precision = "bf16" if self.precision == "bf16" else "fp8"  # the product has no FP4
        return speed.predicted_mfu(
            self.gpu, precision, self.params, self.sparsity, attention, constants
        )


class Served(NamedTuple):
    """A serving benchmark at full load. Speeds are output tokens a GPU-second."""

    source: str
    gpu: Gpu
    bits: int
    gpus: float
    params: float
    total_params: float
    cache_a_token: float
    tokens_in: float
    tokens_out: float
    measured: float
    knows_cache: bool = False

    @property
    def repository(self) -> str:
        return self.source.partition("-")[0]

    @property
    def flat(self) -> float:
        slowdown = self.tokens_in / self.tokens_out / FLAT_MFU + 1 / FLAT_DECODE_MFU
        return self.gpu.tflops * 1e12 / (2 * self.params * slowdown)

    def predicted(self, constants: roofline.ServingConstants) -> float:
        length = self.tokens_in + self.tokens_out
        typical = roofline.typical_cache_elements(self.params, length)
        cache = self.cache_a_token * length if self.knows_cache else typical
        attention = speed.typical_attention_flops(self.params, self.tokens_in)
        per_input, per_output = roofline.Roofline(
            self.gpu, self.bits, self.params, self.total_params / self.params, cache, attention,
            self.tokens_in, self.tokens_out, constants,
        ).gpu_seconds(self.gpus)  # fmt: skip
        return 1 / (per_output + per_input * self.tokens_in / self.tokens_out)


def read(path: Path) -> list[Line]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def grouped(items: Iterable[T], key: Callable[[T], Iterable[object]]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[tuple(key(item))].append(item)
    return list(groups.values())


def by_setting(lines: Iterable[Line], *columns: str) -> list[list[Line]]:
    setting = ("family", "model", "accelerator", "gpu_count", "precision", *columns)
    return grouped(lines, lambda line: map(line.get, setting))


def training_benchmarks(folder: Path) -> list[Trained]:
    """The newest release and best layout of each setting."""
    rows = []
    for tried in by_setting(read(folder / "training.csv"), "seq_len"):
        line = max(tried, key=lambda one: (one["version"], float(one["tokens_per_s_per_gpu"])))
        gpu, params = catalogue.gpu_by_key(line["accelerator"]), float(line["active_params"])
        mfu = nominal_flops(params, float(line["tokens_per_s_per_gpu"])) / (gpu.tflops * 1e12)
        setting = line["family"], line["model"], gpu, line["gpu_count"], line["precision"]
        sparsity = float(line["total_params"]) / params
        rows.append(Trained(*setting, params, sparsity, float(line["seq_len"]), mfu))
    return rows


def whole_runs() -> list[Trained]:
    """The published runs on measured GPUs. A series of models, such as Llama, is one source."""
    return [
        Trained(
            re.match("[a-z]+", run.name.lower())[0], run.name, run.hardware, "", run.precision,
            run.params, run.sparsity, run.context, run.mfu,
        )
        for run in published.runs()
        if speed.is_measured(run.hardware) and not run.distilled
    ]  # fmt: skip


def serving_benchmarks(folder: Path) -> list[Served]:
    """The rows published as full load, and the top of each sweep that had levelled off."""
    lines = [
        line for line in read(folder / "serving.csv") if catalogue.gpu_by_key(line["accelerator"])
    ]
    full = [line for line in lines if line["regime"] == "max"]
    swept = [line for line in lines if line["regime"] == "concurrency"]
    for sweep in by_setting(swept, "input_len", "output_len"):
        most = max(float(line["concurrency"]) for line in sweep)
        at_half = [throughput(line) for line in sweep if float(line["concurrency"]) <= most / 2]
        top = max(sweep, key=throughput)
        if throughput(top) < LEVELLED_OFF * max(at_half, default=0):
            full.append(top)
    return [served(line) for line in full]


def throughput(line: Line) -> float:
    return float(line["output_tokens_per_s_per_gpu"])


def served(line: Line) -> Served:
    sizes = "gpu_count active_params total_params kv_elements_per_token input_len output_len"
    setting = line["family"], catalogue.gpu_by_key(line["accelerator"]), BITS[line["precision"]]
    return Served(*setting, *(float(line[size]) for size in sizes.split()), throughput(line))


def price_lines(folder: Path) -> Iterator[list[str]]:
    """Dollars a million tokens on the cheapest count of H100s, beside APIs' list prices."""
    sizes = {
        line["model"]: (float(line["active_params"]), float(line["total_params"]))
        for line in read(folder / "serving.csv")
    }
    sizes["llama3-405b"] = (405.85e9, 405.85e9)
    gpu, counts = catalogue.gpu_by_key("h100-sxm"), 2.0 ** np.arange(7)
    for offers in grouped(read(folder / "api_prices.csv"), lambda line: [line["model"]]):
        model = offers[0]["model"]
        params, total_params = sizes[model]
        cache = roofline.typical_cache_elements(params, sum(PRICED_REQUEST))
        attention = speed.typical_attention_flops(params, PRICED_REQUEST[0])
        model_on_gpu = roofline.Roofline(
            gpu, 8, params, total_params / params, cache, attention, *PRICED_REQUEST
        )
        seconds = model_on_gpu.gpu_seconds(counts)
        best = np.argmin(np.dot(PRICED_REQUEST, seconds))
        cells = [model, f"{counts[best]:g}"]
        for per_token, column in zip(seconds, ("usd_per_m_in", "usd_per_m_out"), strict=True):
            ours = 1e6 * per_token[best] / PRICED_LOAD * gpu.price / 3600
            cells += [f"${ours:.2f}", f"${median(float(offer[column]) for offer in offers):.2f}"]
        yield cells
