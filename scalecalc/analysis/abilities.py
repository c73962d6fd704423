"""Each task's score for the run, and what a target score takes."""

import math
from functools import lru_cache

from msgspec import Struct

from scalecalc.analysis.quality import Quality, dense_flops, dense_flops_of
from scalecalc.models import emergence
from scalecalc.models.experts import MIN_TOKENS_PER_TOTAL_PARAM, dense_factor
from scalecalc.models.frontier import (
    Run,
    best_for_budget,
    cheapest_for_loss,
    nominal_flops,
    other_factor,
)
from scalecalc.models.hardware import Range
from scalecalc.models.law import LossModel
from scalecalc.models.search import find_root
from scalecalc.models.task import MMLU, Task
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.units.quantities import FLOPS

_OUT_OF_REACH = 10 * FLOPS.high


class Forecast(Struct, frozen=True):
    at: float  # where the run is on the task's axis
    score: float | None  # None where the task cannot say, as when its losses are in another unit
    interval: Range | None

    @classmethod
    def of(cls, scenario: Scenario, task: Task) -> "Forecast":
        if task.key == MMLU:
            quality = Quality.of(scenario)
            return cls(dense_flops(scenario), quality.mmlu, quality.mmlu_range)
        at = compute_as_dense(scenario) if task.axis == "flops" else scenario.loss
        if not shares_unit(scenario, task) and Field.LOSS not in scenario.given:
            return cls(at, None, None)
        ends = task.interval(at)
        return cls(at, float(task.score(at)), ends and (float(ends[0]), float(ends[1])))


class Target(Struct, frozen=True):
    """What the target score takes."""

    score: float
    needed: float | None  # the FLOPs or loss, on the task's own axis; None above its ceiling
    run: Run | None  # None if no budget reaches it

    @classmethod
    def of(cls, scenario: Scenario, task: Task) -> "Target":
        law, score = scenario.effective_law, scenario.abilities.target_or_usual
        needed, run = task.needed(score), None
        if needed in (0, math.inf):  # guessing reaches it
            run = Run(0.0, 0.0)
        elif needed and task.key == MMLU:
            run = _for_mmlu(law, scenario.sparsity, needed)
        elif needed and task.axis == "flops":
            run = best_for_budget(law, needed / dense_factor(scenario.sparsity))
        elif needed and shares_unit(scenario, task):
            run = cheapest_for_loss(law, needed)
        return cls(score, needed, run if run and run.nominal_flops <= FLOPS.high else None)

    def expense(self, scenario: Scenario) -> float | None:
        return self.run and self.run.params and float(scenario.costing.expense(*self.run))


@lru_cache(maxsize=8)
def _for_mmlu(law: LossModel, sparsity: float, needed: float) -> Run:
    """The law's best split, made longer where it is shorter than the forecast's real models."""
    least_ratio = MIN_TOKENS_PER_TOTAL_PARAM * sparsity

    def split(budget: float) -> Run:
        params = min(float(law.optimum(budget)[0]), math.sqrt(other_factor(budget, least_ratio)))
        return Run.of_size(params, budget)

    def excess(budget: float) -> float:
        return math.log(dense_flops_of(law, split(budget)) / needed)

    return split(find_root(excess, FLOPS.low, _OUT_OF_REACH))


def shares_unit(scenario: Scenario, task: Task) -> bool:
    return task.axis == "flops" or task.data == scenario.law.data


def compute_as_dense(scenario: Scenario) -> float:
    return nominal_flops(scenario.dense_equivalent, scenario.tokens)


def gadre_accuracy(scenario: Scenario) -> float | None:
    if scenario.law.id != emergence.GADRE_LAW_ID:
        return None
    return float(emergence.gadre_mean_accuracy(scenario.loss))


class TaskFigures(Struct, frozen=True):
    name: str
    score: float | None
    score_range: Range | None
    target_flops: float | None  # None if the target is out of reach
    target_dollars: float | None

    @classmethod
    def of(cls, scenario: Scenario, task: Task) -> "TaskFigures":
        forecast, target = Forecast.of(scenario, task), Target.of(scenario, task)
        flops = target.run and target.run.nominal_flops
        dollars = scenario.dollars and target.expense(scenario)
        return cls(task.name, forecast.score, forecast.interval, flops, dollars)


class AbilityFigures(Struct, frozen=True):
    target: float
    tasks: list[TaskFigures]  # the chosen one first
    exact_match: float  # of the multiplication illustration
    per_token_accuracy: float
    mean_accuracy: float | None  # under the Gadre law only

    @classmethod
    def of(cls, scenario: Scenario) -> "AbilityFigures":
        asked, flops = scenario.abilities, compute_as_dense(scenario)
        chosen_first = sorted(asked.tasks, key=lambda task: task is not asked.task)
        return cls(
            asked.target_or_usual,
            [TaskFigures.of(scenario, task) for task in chosen_first],
            float(emergence.exact_match(flops, asked.answer_tokens)),
            float(emergence.per_token_accuracy(flops)),
            gadre_accuracy(scenario),
        )
