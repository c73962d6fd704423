"""The run's loss, how sure it is, and how far the run lies from the law's evidence."""

import math

from msgspec import Struct

from scalecalc.models.experts import dense_factor, dense_factor_range
from scalecalc.models.forecast import loss_interval
from scalecalc.models.frontier import Run, cheapest_for_loss
from scalecalc.models.hardware import Range
from scalecalc.models.law import Law
from scalecalc.scenario.scenario import Scenario

REAL_RATIOS = (0.2, 100_000)  # well outside Gopher's 1.07 and the 60,000 of Qwen3 0.6B
FAR_BEYOND = 10  # times a law's most tokens per parameter, it has no advice to give
_USUAL_MAX_RATIO = 1000  # for a law that does not state its own
_SLACK = 1.25  # a factor beyond the fitted runs that is not worth a remark


class RunFigures(Struct, frozen=True):
    params: float
    total_params: float
    tokens: float
    ratio: float
    flops: float  # that remain
    loss: float
    loss_range: Range | None  # 90%, for a law with bands
    perplexity: float
    epochs: float | None
    flops_per_token: float
    attention_share: float | None
    dense_equivalent: float

    @classmethod
    def of(cls, s: Scenario) -> "RunFigures":
        return cls(
            s.params,
            s.total_params,
            s.tokens,
            s.ratio,
            s.flops,
            s.loss,
            likely_loss(s),
            perplexity(s.loss),
            epochs(s),
            s.costing.flops_per_token(s.params),
            attention_share(s),
            s.dense_equivalent,
        )


def perplexity(loss: float) -> float:
    return math.exp(min(loss, 700))


def epochs(scenario: Scenario) -> float | None:
    return scenario.unique_tokens and scenario.tokens / scenario.unique_tokens


def attention_share(scenario: Scenario) -> float | None:
    """Of the FLOPs, where a model config makes them exact."""
    if not scenario.shape:
        return None
    attention = scenario.costing.attention_flops(scenario.params, scenario.context)
    return float(attention / scenario.costing.flops_per_token(scenario.params))


def likely_dense_equivalent(scenario: Scenario) -> Range:
    low, high = dense_factor_range(scenario.sparsity)
    return scenario.params * low, scenario.params * high


def likely_loss(scenario: Scenario) -> Range | None:
    """The law's 90% band, widened for the doubt in what experts are worth."""
    law, loss = scenario.effective_law, scenario.loss
    if not (band := loss_interval(law, *scenario.run)):
        return None
    low, high = float(band[0]), float(band[1])
    if scenario.sparsity == scenario.law.sparsity:
        return low, high
    # Only the step from the law's own sparsity is in doubt.
    ours, its = scenario.sparsity, scenario.law.sparsity
    step = dense_factor(ours) / dense_factor(its)
    best, worst = sorted(
        law.loss(scenario.params * our_end / its_end / step, scenario.tokens)
        for our_end, its_end in zip(dense_factor_range(ours), dense_factor_range(its), strict=True)
    )
    return loss - math.hypot(loss - low, loss - best), loss + math.hypot(high - loss, worst - loss)


class Doubling(Struct, frozen=True):
    amount: float  # the parameters or tokens, doubled
    loss: float
    gain: float


class Gains(Struct, frozen=True):
    """What is left of the loss, and what would lower it."""

    reducible: float
    share_from_size: float
    with_double_size: Doubling
    with_double_tokens: Doubling

    @classmethod
    def of(cls, scenario: Scenario) -> "Gains":
        law, (params, tokens) = scenario.effective_law, scenario.run
        by_size, by_data = law.size_term(params), law.data_term(tokens)
        larger, longer = float(law.loss(2 * params, tokens)), float(law.loss(params, 2 * tokens))
        return cls(
            float(law.reducible(params, tokens)),
            float(by_size / (by_size + by_data)),
            Doubling(2 * params, larger, scenario.loss - larger),
            Doubling(2 * tokens, longer, scenario.loss - longer),
        )


class LossGap(Struct, frozen=True):
    """What the difference between two losses takes, at the best split."""

    compute_factor: float
    expense: float

    @classmethod
    def between(cls, scenario: Scenario, one: float, other: float) -> "LossGap | None":
        worse, better = (
            cheapest_for_loss(scenario.effective_law, loss)
            for loss in sorted((one, other), reverse=True)
        )
        if not better.nominal_flops < 1e40:
            return None
        extra = scenario.costing.expense(*better) - scenario.costing.expense(*worse)
        return cls(better.nominal_flops / worse.nominal_flops, extra)


class Reach(Struct, frozen=True):
    """How far beyond a law's fitted runs a run is. A factor is None while it is within them."""

    compute: float | None = None
    ratio: float | None = None
    is_unlike: bool = False  # in its size and length, if in nothing else

    @classmethod
    def of(cls, law: Law, run: Run) -> "Reach":
        if not (fitted := law.fitted):
            return cls()
        factors = run.nominal_flops / fitted.max_flops, run.ratio / (fitted.max_ratio or math.inf)
        inside = (
            run.tokens <= fitted.tokens[1] * _SLACK
            and fitted.params[0] / _SLACK <= run.params <= fitted.params[1] * _SLACK
        )
        compute, ratio = (factor if factor > _SLACK else None for factor in factors)
        return cls(compute, ratio, not inside)


def longest_advised(law: Law) -> float:
    """The most tokens per parameter on which the law has anything to say."""
    return FAR_BEYOND * ((law.fitted and law.fitted.max_ratio) or _USUAL_MAX_RATIO)


def is_beyond_advice(scenario: Scenario) -> bool:
    """Whether the run is trained so long for its size that the law says little about it."""
    return scenario.ratio > longest_advised(scenario.law) * (1 + 1e-9)


def is_unreal(run: Run) -> bool:
    return not REAL_RATIOS[0] <= run.ratio <= REAL_RATIOS[1]
