"""Everything that can be typed about serving."""

import re
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from scalecalc.models.gpu import Gpu
from scalecalc.models.serving import ApiPrice, Host, Requests, Tokens
from scalecalc.scenario.assumptions import edit_serving
from scalecalc.scenario.change import Change
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.setting import (
    AUTO,
    Getter,
    MoneySetting,
    Putter,
    Selection,
    Setting,
    Typed,
    at,
)
from scalecalc.units import fmt
from scalecalc.units import quantities as q


def _set_served(scenario: Scenario, total: float | None) -> Change:
    share = scenario.serving.demand.input_share
    demand = Tokens(total, share) if total else Tokens(input_share=share)
    return _set_demand(scenario, demand, stated=bool(total))


def _request(name: str) -> tuple[Getter, Putter]:
    """One figure of a demand in requests. Typing it restates the demand in that form."""

    def put(scenario: Scenario, value: float) -> Change:
        demand = scenario.serving.demand
        requests = replace(demand if isinstance(demand, Requests) else Requests(), **{name: value})
        return _set_demand(scenario, requests, stated=True)

    return lambda s: getattr(s.serving.demand, name) if _in_requests(s) else None, put


def _set_demand(scenario: Scenario, demand: Tokens | Requests, stated: bool) -> Change:
    change, old = edit_serving(scenario, demand=demand, demand_is_stated=stated), scenario.serving
    if isinstance(old.demand, type(demand)):
        return change
    was, now = (
        f"{fmt.whole(each.tokens_in)} tokens in and {fmt.whole(each.tokens_out)} out"
        for each in (old.demand, demand)
    )
    if was != now:
        change = change.noting(f"Serving is repriced for {now} a request, not {was}.")
    if not (stated and old.demand_is_stated):
        return change
    before, after = fmt.count(old.tokens), fmt.count(change.scenario.serving.tokens)
    form = type(demand).__name__.lower()
    return change.noting(f"Demand is now in {form}: {before} → {after} tokens served.")


def _in_requests(scenario: Scenario) -> bool:
    return isinstance(scenario.serving.demand, Requests)


def _serving_mfu(key: str, label: str, speed: str, help: str) -> Setting:
    typed, put = at(f"serving.{key}")

    def get(s: Scenario) -> float:
        seconds = getattr(s.hosting.copy(s.params), speed)
        return float(typed(s) or s.hosting.seconds_at_peak(s.params) / seconds)

    return Setting(key, label, help, q.MFU, get, put, AUTO, typed)


def _serving_gpu(edit: Callable[[Gpu, Any], Gpu]) -> Putter:
    return lambda s, value: edit_serving(s, gpu=edit(s.hosting.gpu, value))


def _set_serving_price(scenario: Scenario, price: float | None, currency: str = "") -> Change:
    return edit_serving(scenario, gpu=scenario.hosting.gpu.priced(price, currency))


def _has_own_gpu(scenario: Scenario) -> bool:
    return scenario.serving.gpu is not None


def _host(scenario: Scenario) -> Host | None:
    return limit if isinstance(limit := scenario.serving.limit, Host) else None


def _typed_copy(scenario: Scenario) -> float | None:
    host = _host(scenario)
    return host.gpus if host and host.exactly else None


def _set_host(scenario: Scenario, gpus: float | None) -> Change:
    old = scenario.serving.limit
    if not gpus:
        return edit_serving(scenario, limit=None if isinstance(old, Host) else old)
    change = edit_serving(scenario, limit=Host(gpus))
    notice = f"It must now fit in {fmt.counted(gpus, 'GPU')}, not in {MAX_PARAMS.text(scenario)}."
    return change.noting(notice) if isinstance(old, float) else change


class SizeCap(Setting, frozen=True):
    """Total parameters, or the serving GPUs that they must fit on."""

    def text(self, scenario: Scenario) -> str:
        host = _host(scenario)
        return fmt.counted(host.gpus, "GPU") if host else super().text(scenario)

    def take(self, scenario: Scenario, text: Typed) -> Change:
        if isinstance(text, str) and re.search("gpu|node", text, re.IGNORECASE):
            count = re.sub(r"^\s*(one|an?)\b", "1", text, flags=re.IGNORECASE)
            return edit_serving(scenario, limit=Host(q.GPUS.parse(count), exactly=False))
        return super().take(scenario, text)

    def written(self, scenario: Scenario) -> str | None:
        if host := _host(scenario):
            return None if host.exactly else f"{host.gpus:.0f}GPUs"
        return super().written(scenario)


def _api_price(side: str) -> tuple[Getter, Putter]:
    """Until the other side is typed, it costs the same."""

    def put(scenario: Scenario, price: float | None, currency: str = "") -> Change:
        if price is None:
            return edit_serving(scenario, api_price=None)
        old = scenario.serving.api_price or ApiPrice(price, price)
        new = replace(old, currency=currency, **{side: price})
        return edit_serving(scenario, api_price=new)

    return at(f"serving.api_price.{side}")[0], put


# fmt: off
MINIMIZE = Selection("minimize", "Minimize",
    "What to minimize over the model's life. Money counts that serving uses a GPU less well.",
    {"dollars": "Least money", "flops": "Fewest FLOPs"}, *at("serving.minimize"))
MONTHS = Setting("months", "Months in service", "How long the model is served.",
    q.MONTHS, *at("serving.months"))
SERVED = Setting("served", "Tokens served",
    "All the tokens that the model reads and writes for users over its life.",
    q.SERVED, lambda s: s.serving.tokens if s.serving.demand_is_stated else None, _set_served,
    "unknown", lambda s: not _in_requests(s))
INPUT_SHARE = Setting("input_share", "Share that is input",
    "The share of served tokens that are prompts, which are cheaper than answers.",
    q.SHARE, lambda s: s.serving.demand.input_share,
    lambda s, share: _set_demand(s, Tokens(s.serving.tokens, share), s.serving.demand_is_stated),
    is_stated=lambda s: not _in_requests(s))
REQUESTS = Setting("requests", "Requests a day", "Demand as requests, in place of tokens served.",
    q.REQUESTS, *_request("per_day"))
TOKENS_IN = Setting("tokens_in", "Tokens in", "The tokens in a typical prompt.",
    q.REQUEST_TOKENS, *_request("tokens_in"))
TOKENS_OUT = Setting("tokens_out", "Tokens out", "The tokens in a typical answer.",
    q.REQUEST_TOKENS, *_request("tokens_out"))
SERVE_LOAD = Setting("serve_load", "Average load",
    "How busy the serving GPUs are, over nights and weekends too.", q.LOAD, *at("serving.load"))
SERVE_PEAK = Setting("serve_peak", "Serving TFLOPS", "The serving GPU's top speed in BF16.",
    q.TFLOPS, lambda s: s.hosting.gpu.tflops,
    _serving_gpu(lambda gpu, tflops: gpu.with_peak(tflops)), is_stated=_has_own_gpu)
SERVE_PRICE = MoneySetting("serve_price", "Serving price",
    "What one serving GPU costs for one hour.",
    q.PRICE, lambda s: s.hosting.gpu.price, _set_serving_price, "unknown")
SERVE_MEMORY = Setting("serve_memory", "Serving memory, GB", "The memory of one serving GPU.",
    q.MEMORY, lambda s: s.hosting.gpu.memory_gb,
    _serving_gpu(lambda gpu, memory: replace(gpu, memory_gb=memory)), is_stated=_has_own_gpu)
SERVE_BANDWIDTH = Setting("serve_bandwidth", "Bandwidth, GB/s",
    "How fast the serving GPU reads its memory.",
    q.BANDWIDTH, lambda s: s.hosting.gpu.bandwidth_gb_s,
    _serving_gpu(lambda gpu, speed: replace(gpu, bandwidth_gb_s=speed)), "unknown")
PREFILL_MFU = _serving_mfu("prefill_mfu", "Prefill MFU", "per_input",
    "The share of the serving GPU's top speed that reading prompts achieves, idle time included.")
DECODE_MFU = _serving_mfu("decode_mfu", "Decode MFU", "per_output",
    "The share of the serving GPU's top speed that writing answers achieves, idle time included.")
MAX_PARAMS = SizeCap("max_params", "Must fit in",
    "The largest model that you can serve: total parameters, as in 30B, or as in 8 GPUs.",
    q.PARAMS, lambda s: s.hosting.max_total_params, at("serving.limit")[1], "any size")
SERVE_GPUS = Setting("serve_gpus", "GPUs for one copy",
    "The serving GPUs that one copy of the model runs on. It sets the largest size too.",
    q.GPUS, lambda s: _typed_copy(s) or s.hosting.copy(s.params).gpus, _set_host,
    AUTO, _typed_copy)
WEIGHT_BITS = Setting("weight_bits", "Bits per weight",
    "The precision of the served weights: 16, 8 or 4. “auto” is 8 where the GPU has FP8.",
    q.BITS, lambda s: s.hosting.bits, lambda s, bits: edit_serving(s, bits=bits and int(bits)),
    AUTO, lambda s: s.serving.bits)
API_INPUT = MoneySetting("api_input", "API price, input",
    "What an API charges for a million tokens in, to compare with serving your own.",
    q.API_PRICE, *_api_price("input"), "none")
API_OUTPUT = MoneySetting("api_output", "API price, output",
    "What that API charges for a million tokens out.", q.API_PRICE, *_api_price("output"), "none")

# fmt: on
