"""How good the run will be: its MMLU score, and the real models that it is like."""

import math
from functools import lru_cache

from msgspec import Struct

from scalecalc.library import known_models
from scalecalc.models import quality
from scalecalc.models.arithmetic import Numbers, where
from scalecalc.models.experts import dense_factor
from scalecalc.models.frontier import Run, nominal_flops
from scalecalc.models.hardware import Range
from scalecalc.models.law import LossModel
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario

A_STEP_UP = 10.0
AS_GOOD = 0.02  # a model whose forecast is further below another's is not called as good


class Quality(Struct, frozen=True):
    """The first two are None for a run whose split is unlike any real model's."""

    mmlu: float | None
    mmlu_range: Range | None
    like: list[str]  # one model that is about as good, or the two that it lies between
    published: bool = False  # the score is the real model's own

    @classmethod
    def of(cls, scenario: Scenario) -> "Quality":
        if score := published_score(scenario):
            return cls(score, (score, score), _like(score), published=True)
        if (score := forecast(scenario)) is None:
            return cls(None, None, [])
        return cls(score, likely_score(scenario), _like(score))


def published_score(scenario: Scenario) -> float | None:
    real = known_models.model_of(scenario) or known_models.closed_model_of(scenario)
    return real.mmlu if real else None


def mmlu(scenario: Scenario) -> float | None:
    return published_score(scenario) or forecast(scenario)


def dense_flops(scenario: Scenario) -> float:
    return dense_flops_of(scenario.effective_law, scenario.run)


def dense_flops_of(law: LossModel, run: Run) -> float:
    return float(_dense_flops(law, *run))


def _dense_flops(law: LossModel, params: Numbers, tokens: Numbers) -> Numbers:
    """The compute of the dense model that is as good, less what limited data leaves unused."""
    dense = law.effective_params(params) * dense_factor(law.plain.sparsity)
    return nominal_flops(dense, law.effective_tokens(tokens))


@lru_cache(maxsize=16)
def forecast(scenario: Scenario) -> float | None:
    score = float(forecast_for(scenario.effective_law, scenario.sparsity, *scenario.run))
    return None if math.isnan(score) else score


def forecast_for(law: LossModel, sparsity: Numbers, params: Numbers, tokens: Numbers) -> Numbers:
    """It is undefined where the split is unlike real models'."""
    score = quality.mmlu(_dense_flops(law, params, tokens))
    split = tokens / (params * dense_factor(sparsity))
    known: Numbers = where(quality.can_forecast(split), score, math.nan)
    return known


def likely_score(scenario: Scenario) -> Range:
    low, high = quality.mmlu_interval(dense_flops(scenario))
    return float(low), float(high)


def with_more_compute(scenario: Scenario) -> float:
    """The forecast at `A_STEP_UP` times the compute."""
    return quality.mmlu(A_STEP_UP * dense_flops(scenario))


def size_is_guessed(scenario: Scenario) -> bool:
    """Whether the run is a closed model, whose split of its compute is only the law's best."""
    is_assumed = scenario.is_optimal and not scenario.is_typed(Field.RATIO)
    return is_assumed and known_models.closed_model_of(scenario) is not None


def drop(scenario: Scenario, other: Scenario) -> float:
    """How much lower the other's forecast is, or 0 where either has none."""
    ours, theirs = forecast(scenario), forecast(other)
    return ours - theirs if ours and theirs else 0.0


def _like(score: float) -> list[str]:
    return [model.name for model in known_models.like(score)]
