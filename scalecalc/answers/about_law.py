"""What several tabs say about the law: its formula, its reach and its caveats."""

from collections.abc import Iterator
from functools import partial

from scalecalc.analysis import allocation, loss
from scalecalc.analysis.advice import MOST_TOKENS_TRAINED
from scalecalc.analysis.loss import Reach, is_unreal
from scalecalc.analysis.quality import size_is_guessed
from scalecalc.answers.answer import Caveat, possible
from scalecalc.models import experts
from scalecalc.models.frontier import Run
from scalecalc.models.law import Law
from scalecalc.models.limited_data import DECAYS_FITTED_FOR, PARAM_DECAY, TOKEN_DECAY, LimitedData
from scalecalc.models.rules import TOKENS_PER_PARAM
from scalecalc.scenario import edits, phrases
from scalecalc.scenario.change import Offer
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt


def caveats(scenario: Scenario) -> Iterator[Caveat]:
    """What makes the law's loss mean less than it seems to."""
    if is_unreal(scenario.run):
        way_out = Offer("Find the optimal split", edits.use_optimal_split)
        if is_unreal(allocation.best_split(scenario)):
            way_out = Offer("Use the 20 : 1 rule", partial(edits.use_ratio, ratio=TOKENS_PER_PARAM))
        text = f"{fmt.number(scenario.ratio)} tokens per parameter is far outside any real run."
        yield Caveat(text, possible(scenario, way_out), warning=True)
    if scenario.is_moe and not scenario.total_over_active:
        yield Caveat(
            f"This law is for mixtures with {fmt.number(scenario.sparsity)}× their active "
            f"parameters in total, so the model is {phrases.size(scenario)}."
        )
    if limited := limited_data(scenario):
        yield Caveat(limited)
    elif scenario.tokens > MOST_TOKENS_TRAINED and not scenario.unique_tokens:
        yield Caveat(
            f"No released model has trained on over {fmt.count(MOST_TOKENS_TRAINED)} tokens. Type "
            "your unique tokens to allow for repeating them."
        )


def guessed_size(scenario: Scenario) -> Iterator[Caveat]:
    if size_is_guessed(scenario):
        yield Caveat(
            f"{scenario.name}'s size is secret. {phrases.split(scenario)} tokens is only this "
            "law's best split of its estimated compute.",
            warning=True,
        )


def unreal_optimum(best: Run) -> Iterator[Caveat]:
    if is_unreal(best):
        yield Caveat(
            f"This law's optimum, {fmt.number(best.ratio)} tokens per parameter, is unlike any "
            "real run: do not trust it.",
            warning=True,
        )


def dense_equivalent(scenario: Scenario) -> str:
    if not scenario.is_moe:
        return ""
    low, high = (fmt.rough_count(end) for end in loss.likely_dense_equivalent(scenario))
    return (
        f"{phrases.size(scenario)} is about as good as a dense "
        f"{fmt.count(scenario.dense_equivalent)} (likely {low} to {high})."
    )


def limited_data(scenario: Scenario) -> str:
    law = scenario.data_law
    if not isinstance(law, LimitedData):
        return ""
    unique = f"{fmt.count(float(law.unique_tokens))} unique tokens"
    if scenario.tokens > law.unique_tokens:
        epochs, worth = loss.epochs(scenario) or 1, law.effective_tokens(scenario.tokens)
        return (
            f"Your run reads its {unique} {fmt.number(epochs)} times, which is worth "
            f"{fmt.count(worth)} fresh ones."
        )
    if scenario.effective_law.effective_params(scenario.params) > law.fed_params:
        return f"Nothing repeats, but the model is too large for {unique} to train it fully."
    return ""


def reach(law: Law, run: Run, subject: str = "Your run has") -> str:
    """How far beyond the law's evidence a run is."""
    beyond = Reach.of(law, run)
    if excess := multiples(beyond, "the compute", "the tokens per parameter"):
        return f"{subject} {excess} that the law was fitted on."
    return "The law was not fitted on runs of this size and length." if beyond.is_unlike else ""


def multiples(beyond: Reach, compute: str, ratio: str) -> str:
    """`9× the compute and 2× the tokens per parameter`, in these words for the two."""
    factors = {compute: beyond.compute, ratio: beyond.ratio}
    return " and ".join(f"{fmt.times(factor)} {what}" for what, factor in factors.items() if factor)


def no_advice(scenario: Scenario) -> str:
    """Why no other model is suggested, for a run that does not `take_advice`."""
    if scenario.trained:
        return "The run is under way, so no other model is suggested."
    return (
        f"At {fmt.number(scenario.ratio)} tokens per parameter, the run is too far beyond this "
        "law's evidence for it to suggest another."
    )


def formula(law: Law) -> str:
    terms = f"{law.A:.6g}/N^{law.alpha:.4g} + {law.B:.6g}/D^{law.beta:.4g}"
    reducible = terms if law.gamma == 1 else f"({terms})^{law.gamma:.4g}"
    return f"L = {law.E:.5g} + {reducible}" if law.E else f"L = {reducible}"


def workings(scenario: Scenario) -> list[str]:
    law, effective = scenario.law, scenario.effective_law
    lines = [f"{law.name}: {formula(law)}, for N parameters and D tokens."]
    if allocation.rests_on_experts(scenario):
        lines.append(
            "With S times its active parameters in total, a mixture counts as k times its active "
            f"size: ln k = {experts.FIRST_GAIN}·ln S / (1 + {experts.SATURATION}·ln S), our own "
            f"summary of published comparisons. Here S = {fmt.number(scenario.sparsity)}, and the "
            f"law describes S = {fmt.number(law.sparsity)}."
        )
    if scenario.unique_tokens:
        borrowed = "" if law.id == DECAYS_FITTED_FOR else ", borrowed from their law"
        lines.append(
            f"With {fmt.count(scenario.unique_tokens)} unique tokens, D counts as "
            f"{fmt.count(effective.effective_tokens(scenario.tokens))} and N as "
            f"{fmt.count(effective.effective_params(scenario.params))}: past a limit u, x counts "
            f"as u·(1 + R·(1 − exp(−(x/u − 1)/R))), with R = {TOKEN_DECAY:.1f} for tokens and "
            f"{PARAM_DECAY:.1f} for parameters (Muennighoff et al. 2023{borrowed})."
        )
    if fitted := law.fitted:
        sizes, tokens = (
            " to ".join(map(fmt.count, ends)) for ends in (fitted.params, fitted.tokens)
        )
        counts = f" N counts {law.counts}." if law.counts else ""
        lines.append(f"Fitted on {law.data}: {sizes} parameters, {tokens} tokens.{counts}")
    return [*lines, f"Source: {law.source}."] if law.source else lines
