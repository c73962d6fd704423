"""Well-known models: open ones by size, tokens and score, and closed ones by estimated compute."""

import csv
from functools import cache, lru_cache
from typing import ClassVar, TypeVar

import msgspec

from scalecalc.bundled import folder
from scalecalc.library.catalogue import squashed
from scalecalc.models.experts import dense_factor
from scalecalc.models.frontier import Run, nominal_flops
from scalecalc.scenario import edits
from scalecalc.scenario.change import Change
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario

T = TypeVar("T")

ABOUT_AS_GOOD = 0.02  # in MMLU


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A base model whose maker published its size and tokens."""

    name: str
    maker: str
    params: float  # the active ones, at their nominal size
    tokens: float
    source: str
    total_params: float | None = None  # of a mixture of experts
    released: str = ""  # such as 2024-07; empty if no source confirmed it
    mmlu: float | None = None  # as published, as a fraction
    distilled: bool = False  # in pre-training, so its score owes something to its teacher's compute
    landmark: bool = False  # widely known, so others are described by it

    @property
    def run(self) -> Run:
        return Run(self.params, self.tokens)

    @property
    def flops(self) -> float:
        return nominal_flops(self.params, self.tokens)

    @property
    def sparsity(self) -> float:
        return (self.total_params or self.params) / self.params

    @property
    def dense_equivalent(self) -> float:
        return self.params * dense_factor(self.sparsity)

    @property
    def dense_flops(self) -> float:
        return nominal_flops(self.dense_equivalent, self.tokens)

    def use(self, scenario: Scenario) -> Change:
        return edits.use_model(scenario, self.name, self.run, self.total_params or self.params)


class ClosedModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model whose size and tokens are secret. Its compute is a third party's estimate."""

    label: ClassVar[str] = "Epoch AI's estimate"

    name: str
    maker: str
    released: str
    flops: float
    note: str  # how sure the estimate is, ready to show
    low: float | None = None
    high: float | None = None
    mmlu: float | None = None

    @property
    def range(self) -> tuple[float, float] | None:
        """The likely FLOPs, where the estimate gives bounds."""
        return (self.low, self.high) if self.low and self.high else None

    def use(self, scenario: Scenario) -> Change:
        return edits.use_compute(scenario, self.name, self.flops)


@cache
def models() -> tuple[Model, ...]:
    return _read("models", Model)


@cache
def closed_models() -> tuple[ClosedModel, ...]:
    return _read("closed_models", ClosedModel)


def every_model() -> tuple[Model | ClosedModel, ...]:
    return *models(), *closed_models()


@lru_cache(maxsize=64)
def named(name: str) -> Model | ClosedModel | None:
    """By its name; which needs no size where there is only one, as with “Chinchilla”."""
    wanted = squashed(name)
    exact = [model for model in every_model() if squashed(model.name) == wanted]
    sized = [model for model in models() if squashed(model.name.rpartition(" ")[0]) == wanted != ""]
    matches = exact or sized
    return matches[0] if len(matches) == 1 else None


def model_of(scenario: Scenario) -> Model | None:
    """The open model that a scenario's run is, if it was picked and has not been changed."""
    if not scenario.is_model or scenario.modified:
        return None
    return next((model for model in models() if model.name == scenario.name), None)


def closed_model_of(scenario: Scenario) -> ClosedModel | None:
    """Likewise. Its size is only our guess, so any run of its compute is that model."""
    if not scenario.is_model:
        return None
    picked = scenario.name, scenario.given.get(Field.FLOPS)
    return next((model for model in closed_models() if (model.name, model.flops) == picked), None)


def like(mmlu: float) -> tuple[Model, ...]:
    """The landmark that is about as good, or else the two that `mmlu` lies between, worse first.

    There are none for a score well beyond every landmark's.

    >>> [model.name for model in like(0.66)], [model.name for model in like(0.715)]
    (['Llama 3 8B'], ['Llama 2 70B', 'Qwen2.5 7B'])
    """
    landmarks = _landmarks_by_score()
    nearest = min(landmarks, key=lambda score: abs(score - mmlu))
    if abs(nearest - mmlu) <= ABOUT_AS_GOOD:
        return (landmarks[nearest],)
    worse = [score for score in landmarks if score < mmlu]
    better = [score for score in landmarks if score > mmlu]
    return (landmarks[max(worse)], landmarks[min(better)]) if worse and better else ()


@cache
def _landmarks_by_score() -> dict[float, Model]:
    return {model.mmlu: model for model in models() if model.landmark and model.mmlu}


def _read(name: str, row: type[T]) -> tuple[T, ...]:
    """The rows of `resources/<name>.csv`. At this length, TOML would slow every launch."""
    with (folder() / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        lines = [{key: cell for key, cell in line.items() if cell} for line in csv.DictReader(file)]
    return tuple(msgspec.convert(line, row, strict=False) for line in lines)
