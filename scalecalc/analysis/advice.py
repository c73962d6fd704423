"""The best model for the run's money, dense or sparse, within every limit that the user has set.

The same money on the same GPUs takes the same time, so a held duration is kept too.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from scalecalc.analysis import quality
from scalecalc.analysis.loss import is_beyond_advice, longest_advised
from scalecalc.models.arithmetic import Array, Numbers, elementwise, larger, smaller
from scalecalc.models.experts import MAX_ADVISED_SPARSITY, MIN_TOKENS_PER_TOTAL_PARAM, dense_factor
from scalecalc.models.frontier import LARGEST
from scalecalc.models.mixture import at_sparsity
from scalecalc.models.search import find_root
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.solver import Budget, intersect
from scalecalc.units import fmt, quantities

WORTHWHILE = 0.05  # of the money: an idea that is worth less is not shown
MOST_TOKENS_TRAINED = 40e12  # by any model in the catalogue

_SPARSITIES = np.geomspace(2, MAX_ADVISED_SPARSITY, 25)
_GAINS = dense_factor(_SPARSITIES)
_BELOW_THE_LARGEST = np.geomspace(0.997, 0.01, 14)[:, None]  # the best size is among these
_STARVED = MIN_TOKENS_PER_TOTAL_PARAM / 3  # tokens for each total parameter
LEAST_GAIN = 1e-6  # a share of the loss, which is all that is left once the data has run out
_HAIR = 1e-9  # by which rounding may pass a limit
_STEPS_TO_THE_LARGEST = 3  # each leaves a tenth of the error, as speed varies slowly with size


class Advice(Struct, frozen=True):
    """Each model here is the scenario with another run, so that it is priced like any other."""

    dense: Scenario | None  # None if the limits leave no model to plan for
    mixture: Scenario | None
    best: Scenario  # of those two and the run itself
    is_optimum: bool = False  # no limit has moved the dense model off the law's best split


@lru_cache(maxsize=8)
def advice(scenario: Scenario) -> Advice:
    cap = size_limit(scenario)
    dense, is_optimum = _best_dense(scenario, cap)
    mixture = _best_mixture(scenario, cap)
    models = [model for model in (dense, mixture) if model]
    if scenario.trained:  # its size is settled
        models = []
    elif is_advisable(scenario):
        gain = scenario.loss * LEAST_GAIN
        better = (model for model in models if model.loss < scenario.loss - gain)
        models = [] if is_beyond_advice(scenario) else [m for m in better if is_sound(scenario, m)]
    best = min(models, key=lambda model: model.loss, default=scenario)
    return Advice(dense, mixture, best, is_optimum)


def is_advisable(scenario: Scenario) -> bool:
    """Whether the run itself could be the advice."""
    return fits(scenario) and not is_starved(scenario)


def is_starved(scenario: Scenario) -> bool:
    """Whether it is a mixture on far fewer tokens than released ones, which a law overrates."""
    return scenario.is_moe and scenario.tokens < _STARVED * scenario.total_params


def is_sound(scenario: Scenario, other: Scenario) -> bool:
    """Loss chooses between models, and the MMLU forecast vetoes."""
    return quality.drop(scenario, other) <= quality.AS_GOOD


def holds_gpus(scenario: Scenario) -> bool:
    """Whether their number is the user's, so that it will not follow the model."""
    return scenario.has_own_gpus or scenario.budget_field is Field.DAYS


def size_limit(scenario: Scenario) -> float:
    """The most total parameters that can be served, and that the GPUs held can train."""
    held = scenario.gpus if holds_gpus(scenario) else math.inf
    served = scenario.hosting.max_total_params or math.inf
    return min(served, held * scenario.cluster.params_per_gpu, quantities.PARAMS.high)


def fits(scenario: Scenario) -> bool:
    return oversize(scenario) <= 1 + _HAIR


def oversize(scenario: Scenario) -> float:
    """The model's size over `size_limit`."""
    return scenario.total_params / size_limit(scenario)


def tokens_to_be_had(scenario: Scenario) -> float:
    """The most that advice counts on. Given the unique tokens, the law prices repeats instead."""
    return math.inf if scenario.unique_tokens else max(MOST_TOKENS_TRAINED, scenario.tokens)


def most_tokens(scenario: Scenario, params: Numbers) -> Numbers:
    """The most that a model is advised to train on: they exist, and the law reaches that far."""
    return smaller(tokens_to_be_had(scenario), longest_advised(scenario.law) * params)


def fewest_tokens(scenario: Scenario, params: Numbers) -> Numbers:
    """The fewest that another size of this mixture is advised to train on, unless it has fewer."""
    floor = MIN_TOKENS_PER_TOTAL_PARAM * scenario.sparsity if scenario.is_moe else 0.0
    return min(floor, scenario.ratio) * params


def ends_in_time(model: Scenario) -> bool:
    """Whether it can keep enough GPUs busy, where they are solved for a held duration."""
    if Field.GPUS in model.given:
        return True
    return model.gpus_for(float(model.given[Field.DAYS])) <= model.most_useful_gpus


def held_budget(scenario: Scenario) -> Field | None:
    """The budget that the user typed, which is a limit as an assumed one is not."""
    unit = scenario.budget_field
    return unit if unit and scenario.is_typed(unit) else None


def overspend(scenario: Scenario, other: Scenario) -> float:
    """By how much training the other would break the `held_budget`, in that budget's unit."""
    if not (unit := held_budget(scenario)):
        return 0.0
    ours: float = getattr(scenario, unit)
    theirs: float = getattr(other, unit)
    return theirs - ours if theirs > ours * (1 + _HAIR) else 0.0


def spends_all(scenario: Scenario, other: Scenario) -> Field | None:
    """What of the run's the other model uses up: its GPU-hours, or else its compute."""
    for unit in (Field.GPU_HOURS, Field.FLOPS):
        if math.isclose(getattr(other, unit), getattr(scenario, unit), rel_tol=_HAIR):
            return unit
    return None


def variant(scenario: Scenario, params: float, tokens: float, sparsity: float) -> Scenario | None:
    """The scenario with another model, trained from the start; None if it cannot be planned."""
    smallest, largest = quantities.PARAMS.low, quantities.PARAMS.high / sparsity
    fewest, most = quantities.TOKENS.low, quantities.TOKENS.high
    if not (smallest <= params <= largest and fewest <= tokens <= most):
        return None
    needed = 1 if holds_gpus(scenario) else scenario.cluster.gpus_to_hold(params * sparsity)
    return replace(
        scenario,
        params=float(params),
        tokens=float(tokens),
        total_over_active=sparsity,
        gpus=min(max(scenario.gpus, needed), quantities.GPUS.high),
        trained=0.0,
        modified=True,
    )


def same_money(scenario: Scenario, sparsity: Numbers, trained: float = 0.0) -> Budget:
    """The run's money, for models of this sparsity. A faster one still keeps to typed FLOPs."""
    costing = replace(scenario.costing, sparsity=sparsity)
    if held_budget(scenario) is not Field.FLOPS:
        return Budget(scenario.gpu_hours, costing.hours_per_token, trained)
    hours_a_flop = scenario.gpu_hours / scenario.flops

    @elementwise
    def hours(params: Numbers) -> Numbers:
        by_flops = costing.flops_per_token(params) * hours_a_flop
        return larger(costing.hours_per_token(params), by_flops)

    return Budget(scenario.gpu_hours, hours, trained)


def for_the_same_money(scenario: Scenario, params: float, sparsity: float) -> Scenario | None:
    """Or for less, where that would buy more than `most_tokens`."""
    bought = float(same_money(scenario, sparsity).tokens(params))
    most = float(most_tokens(scenario, params))
    return variant(scenario, params, bought if bought <= most * (1 + _HAIR) else most, sparsity)


def loss_for_the_money(
    scenario: Scenario, sparsity: float, advisable: bool = False
) -> Callable[[Array], Array]:
    """By active size. With `advisable`, only where a mixture gets the tokens that it needs."""
    law = at_sparsity(scenario.data_law, sparsity)
    budget = same_money(scenario, sparsity, scenario.trained)
    fewest = MIN_TOKENS_PER_TOTAL_PARAM * sparsity if advisable else 0

    def loss(params: Array) -> Array:
        tokens = budget.tokens(params)
        return np.where(tokens >= fewest * params, law.loss(params, tokens), np.nan)

    return loss


@lru_cache(maxsize=16)
def cost_to_match(scenario: Scenario, loss: float) -> float:
    """What reaching `loss` would cost by scaling this run as it is."""
    known = {Field.RATIO: scenario.ratio, Field.LOSS: loss}
    return float(scenario.costing.expense(*intersect(scenario.effective_law, known, None)))


def worth(scenario: Scenario, loss: float) -> float:
    """`cost_to_match`, over what the run costs."""
    return cost_to_match(scenario, loss) / float(scenario.costing.expense(*scenario.run))


def _best_dense(scenario: Scenario, cap: float) -> tuple[Scenario | None, bool]:
    if scenario.is_optimal and not (scenario.is_moe or scenario.trained) and fits(scenario):
        return scenario, True
    budget = same_money(scenario, 1.0)
    params = optimum = float(intersect(at_sparsity(scenario.data_law, 1.0), {}, budget)[0])

    def tokens_to_spare(size: float) -> float:
        return float(np.log(most_tokens(scenario, size) / budget.tokens(size)))

    if scenario.law.sparsity > 1:  # it was fitted on mixtures, so their floor on tokens holds
        at_the_floor = {Field.RATIO: MIN_TOKENS_PER_TOTAL_PARAM}
        params = min(params, float(intersect(scenario.law, at_the_floor, budget)[0]))
    if tokens_to_spare(params) < 0:
        params = find_root(tokens_to_spare, params, LARGEST)
    if params > cap:
        params = fmt.rounded_down(cap, 3)
    return for_the_same_money(scenario, params, 1.0), params == optimum


def _best_mixture(scenario: Scenario, cap: float) -> Scenario | None:
    """The law always favours more sparsity, so the floor on tokens decides, or the cap."""
    law, budget = scenario.data_law, same_money(scenario, _SPARSITIES)
    least_ratio = MIN_TOKENS_PER_TOTAL_PARAM * _SPARSITIES
    largest = np.sqrt(scenario.params * scenario.remaining_tokens / least_ratio)
    with np.errstate(all="ignore"):
        for _ in range(_STEPS_TO_THE_LARGEST):
            fresh = law.effective_tokens(budget.tokens(largest))
            largest = np.sqrt(largest * fresh / least_ratio)
        sizes = _BELOW_THE_LARGEST * np.minimum(largest, cap / _SPARSITIES)
        tokens = budget.tokens(sizes)
        losses = law.loss(sizes * (_GAINS / dense_factor(scenario.law.sparsity)), tokens)
    allowed = (least_ratio * sizes <= tokens) & (tokens <= most_tokens(scenario, sizes))
    losses = np.where(allowed, losses, np.inf)
    best = np.unravel_index(losses.argmin(), losses.shape)
    if not np.isfinite(losses[best]):
        return None
    model = _in_round_figures(scenario, float(sizes[best]), float(_SPARSITIES[best[1]]))
    return model if model and ends_in_time(model) else None


def _in_round_figures(scenario: Scenario, size: float, sparsity: float) -> Scenario | None:
    """As round as still uses the money up, since a smaller model buys more tokens."""
    for digits in (2, 3):
        params = fmt.rounded_down(size, digits)
        total = fmt.rounded_down(min(size * sparsity, params * MAX_ADVISED_SPARSITY), 3)
        model = for_the_same_money(scenario, params, total / params)
        if model and spends_all(scenario, model):
            return model
    return for_the_same_money(scenario, size, sparsity)
