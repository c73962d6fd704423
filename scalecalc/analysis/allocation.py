"""The law's best split of the run's compute."""

import math

from msgspec import Struct

from scalecalc.models.frontier import Run, best_for_budget, good_sizes
from scalecalc.models.hardware import Range
from scalecalc.models.mixture import WithExperts
from scalecalc.models.rules import TOKENS_PER_PARAM
from scalecalc.scenario.scenario import Scenario

SAME_SPARSITY = 0.01  # a table's sizes are rounded, and so is the sparsity of its law


class Optimal(Struct, frozen=True):
    params: float
    tokens: float
    loss: float
    good_sizes: Range  # the same loss for under 5% more compute
    params_range: Range | None  # what the fit's own error allows
    assumes_dense: bool  # it rests on the dense equivalent of a mixture

    @classmethod
    def of(cls, scenario: Scenario) -> "Optimal":
        law, best = scenario.effective_law, best_split(scenario)
        loss, leeway = float(law.loss(*best)), good_sizes(law, best)
        return cls(*best, loss, leeway, uncertain_sizes(scenario), rests_on_experts(scenario))


def best_split(scenario: Scenario) -> Run:
    return best_for_budget(scenario.effective_law, scenario.run.nominal_flops)


def length_over_best(scenario: Scenario) -> float:
    """The run's tokens per parameter, over those of the best split."""
    return scenario.ratio / best_split(scenario).ratio


def length_over_the_rule(scenario: Scenario) -> float:
    """Likewise, over Chinchilla's 20."""
    return scenario.ratio / TOKENS_PER_PARAM


def rests_on_experts(scenario: Scenario) -> bool:
    return not math.isclose(scenario.sparsity, scenario.law.sparsity, rel_tol=SAME_SPARSITY)


def uncertain_sizes(scenario: Scenario) -> Range | None:
    """Where the fit's own error allows the optimum to lie. The fit knew nothing of limited data."""
    return None if scenario.unique_tokens else sizes_the_fit_allows(scenario)


def sizes_the_fit_allows(scenario: Scenario) -> Range | None:
    bands, law = scenario.law.uncertainty, scenario.effective_law
    if not bands:
        return None
    factor = float(law.factor) if isinstance(law, WithExperts) else 1
    low, high = bands.size_range(scenario.run.nominal_flops * factor)
    return float(low / factor), float(high / factor)
