"""Edits to the run: what is given, and what gives way."""

from typing import Any

from msgspec.structs import replace

from scalecalc.errors import InputError
from scalecalc.models.arithmetic import log
from scalecalc.models.frontier import Run
from scalecalc.models.law import MAX_SPARSITY
from scalecalc.models.search import find_root
from scalecalc.models.shape import Shape
from scalecalc.scenario import phrases
from scalecalc.scenario.change import (
    Change,
    ImpossibleError,
    Offer,
    holding,
    instead,
    lateness,
    revise,
    run_givens,
    size_and_tokens,
)
from scalecalc.scenario.givens import (
    ASSUMED_SPLIT,
    BEST_SPLIT,
    BUDGETS,
    CLUSTER,
    OPTIMAL,
    Field,
    Given,
    Value,
    ways_to_admit,
    without,
)
from scalecalc.scenario.rows import placed
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt


def enter(before: Scenario, new: Given, **changes: Any) -> Change:
    """Type a value into one of the nine fields. `changes` go with it, whatever gives way."""
    if new.field is Field.GPUS and before.cluster.count:
        # This row has a count of its own, so the other rows keep theirs.
        changes["cluster"] = replace(before.cluster, count=float(new.value))
        new = replace(before.present(Field.GPUS), assumed=False)
    released, *others = ways_to_admit(before.givens, new)
    if new.field is Field.DAYS:  # the likely alternative is to find the GPUs
        others.sort(key=lambda other: other.field is not Field.GPUS)

    def holding_instead(label: str, *givens: Given) -> Offer:
        return Offer(label, lambda _: set_givens(before, givens, **changes))

    offers = [
        holding_instead(_label(released, other), *without(before.givens, other.field), new)
        for other in others[:1]
    ]
    if others and new.field not in (Field.RATIO, *CLUSTER) and not before.is_optimal:
        offers.append(holding_instead("Find the optimal split", *holding(before, new, BEST_SPLIT)))
    try:
        change = revise(before, givens=(*without(before.givens, released.field), new), **changes)
    except InputError as error:
        ways_out = (offer for offer in offers if offer.works_on(before))
        raise ImpossibleError(str(error), ways_out) from None
    if released.assumed and new.field is not Field.DAYS:  # nobody misses an assumption
        offers = offers[1:]
    if new.field is Field.GPU_HOURS:
        offers.append(instead(before, "Keep the run and find the MFU", find_mfu, new.value))
    is_news = released.field is not new.field and not released.assumed
    notice = _gave_way(released, before, change.scenario) if is_news else ""
    if before.is_model and not before.modified and not notice and new.field is not Field.LOSS:
        # Someone who resizes a known model often wants it to stay as good.
        loss = before.present(Field.LOSS)
        same_loss = holding_instead("Keep its loss instead", *holding(before, loss, new))
        if change.scenario.run != before.run and same_loss.works_on(before):
            notice = _gave_way(loss, before, change.scenario)
            offers.append(same_loss)
    possible = [offer for offer in offers if offer.works_on(before)]
    if possible and not notice and new.field is Field.DAYS:  # a link needs its sentence
        notice = _gave_way(released, before, change.scenario)
        if released.field is Field.GPUS:
            notice = f"That takes {fmt.counted(change.scenario.gpus, 'GPU')}."
    return naming_other_solution(change).noting(notice, *possible)


def hold(before: Scenario, field: Field) -> Change:
    """Make a field a given at its present value."""
    new, cluster = replace(before.present(field), assumed=False), before.cluster
    if field is Field.GPUS and cluster.count:
        cluster = replace(cluster, count=before.gpus)
    elif field is Field.GPUS:
        new = Given(field, before.gpus)
    released = ways_to_admit(before.givens, new)[0]
    return set_givens(before, (*without(before.givens, released.field), new), cluster=cluster)


def set_givens(before: Scenario, givens: tuple[Given, ...], **changes: Any) -> Change:
    """Set all the givens at once, and say which typed ones are no longer held."""
    change = naming_other_solution(revise(before, givens=givens, **changes))
    released = [
        phrases.noun(given.field)
        for given in before.givens
        if given.field not in change.scenario.given and not given.assumed
    ]
    if not released:
        return change
    held = " and ".join(phrases.describe(given) for given in givens if not given.assumed)
    return change.noting(f"Now holding {held}, no longer {' and '.join(released)}.")


def set_run(before: Scenario, first: Given, second: Given, **changes: Any) -> Change:
    """Set the two givens that fix the run, as a slider, a drag or a recommendation does."""
    return set_givens(before, holding(before, first, second), **changes)


def use_run(before: Scenario, run: Run, **changes: Any) -> Change:
    return set_run(before, *size_and_tokens(run), **changes)


def money_of(scenario: Scenario) -> Given:
    """The budget that is held, if it is one of money or time; or else what the run costs."""
    held = scenario.budget_field
    return scenario.present(scenario.expense_unit if held in (None, Field.FLOPS) else held)


def spend_on(before: Scenario, model: Given, sparsity: float) -> Change:
    """Another model for the same money and time."""
    stated = None if sparsity == before.law.sparsity else sparsity
    return set_run(before, money_of(before), model, total_over_active=stated)


def slide_budget(before: Scenario, flops: float) -> Change:
    """Hold tokens per parameter, so that an optimal run moves along the frontier."""
    ratio, unit = before.present(Field.RATIO), before.budget_field or Field.FLOPS
    if unit is Field.FLOPS:
        return set_run(before, Given(unit, fmt.rounded(flops)), ratio)
    moved = before.solved(givens=holding(before, Given(Field.FLOPS, flops), ratio))
    per_dollar = before.currency.per_dollar if unit is Field.DOLLARS else 1
    amount = fmt.rounded(getattr(moved, unit) * per_dollar) / per_dollar
    return set_run(before, replace(before.present(unit), value=amount, assumed=False), ratio)


def use_ratio(before: Scenario, ratio: Value) -> Change:
    """Split the present budget another way."""
    budget = before.present(before.budget_field or Field.FLOPS)
    return set_run(before, budget, Given(Field.RATIO, ratio))


def use_optimal_split(before: Scenario) -> Change:
    return use_ratio(before, OPTIMAL)


def run_on(before: Scenario, cluster_given: Given) -> Change:
    """The same run, on so many GPUs or in so many days."""
    run = size_and_tokens(before.run) if before.budget_field is Field.DAYS else run_givens(before)
    return set_givens(before, (*run, cluster_given), cluster=replace(before.cluster, count=None))


def find_mfu(before: Scenario, gpu_hours: float) -> Change:
    mfu = before.cluster.mfu_for(before.flops, gpu_hours)
    change = use_run(
        before, before.run, cluster=before.cluster.at_mfu(mfu, sparsity=before.sparsity)
    )
    return change.noting(f"{fmt.count(gpu_hours)} GPU-hours imply {fmt.percent(mfu)} MFU.")


def sparsity_of(total: float, active: float) -> float:
    if total < active * (1 - 1e-12):
        raise InputError(
            f"Total parameters cannot be fewer than the {fmt.count(active)} active ones."
        )
    return max(total / active, 1.0)


def set_total_params(before: Scenario, total: float | None) -> Change:
    """Make the model a mixture of experts; or with None, of the kind that the law describes."""
    if total is None:
        return revise(before, total_over_active=None)
    if total == before.total_params:
        return Change(before)
    if Field.PARAMS in before.given:
        return revise(before, total_over_active=sparsity_of(total, before.params))

    def too_large(sparsity: float) -> float:  # the active size moves with the sparsity
        sparsity = min(max(sparsity, 1.0), MAX_SPARSITY)
        try:
            return log(before.solved(total_over_active=sparsity).total_params / total)
        except InputError:  # past every limit
            return 1.0

    if total < (dense := before.solved(total_over_active=1.0).params):
        raise InputError(
            f"At this split even a dense model has {fmt.count(dense)} parameters. Give the active "
            f"ones too, as in {fmt.size(total / 10, total)}."
        )
    least = total / dense
    sparsity = find_root(too_large, 1.0, min(least**4, MAX_SPARSITY))
    return revise(before, total_over_active=min(max(sparsity, 1.0), MAX_SPARSITY))


def use_shape(before: Scenario, shape: Shape) -> Change:
    """Take the size, and exact FLOPs, from a model config."""
    size = Given(Field.PARAMS, shape.active_params)
    released = ways_to_admit(before.givens, size)[0]
    after = before.solved(
        givens=(*without(before.givens, released.field), size),
        shape=shape,
        context=shape.default_context,
        total_over_active=shape.total_params / shape.active_params,
    )
    is_news = released.field is not Field.PARAMS and not released.assumed
    notice = _gave_way(released, before, after) if is_news else ""
    named = replace(after, name=shape.name, is_model=False, modified=False)
    return Change(named, lateness(after)).noting(f"{notice} {shape.note}".strip())


def drop_shape(before: Scenario) -> Change:
    return revise(before, shape=None)


def use_model(before: Scenario, name: str, run: Run, total_params: float) -> Change:
    """A built-in model sets only the run."""
    return _use_named(before, name, size_and_tokens(run), total_params / run.params)


def use_compute(before: Scenario, name: str, flops: float) -> Change:
    """A model of which only the compute is known, or guessed."""
    return _use_named(before, name, (Given(Field.FLOPS, flops), ASSUMED_SPLIT), 1.0)


def naming_other_solution(change: Change) -> Change:
    scenario = change.scenario
    if not (scenario.budget_field and Field.LOSS in scenario.given):
        return change
    smaller = not scenario.is_undersized()
    try:
        other = scenario.solved(smaller)
    except InputError:
        return change
    if fmt.count(other.params) == fmt.count(scenario.params):
        return change
    offer = Offer(f"Use {phrases.size(other)} parameters", lambda now: revise(now, smaller))
    return change.noting(f"{phrases.split(other)} also has this budget and loss.", offer)


def _use_named(before: Scenario, name: str, run: tuple[Given, Given], sparsity: float) -> Change:
    rows = [row.at_mfu(None) if row.measured_sparsity else row for row in before.rows]
    table = replace(before, **placed(rows, before.row_index))
    after = table.solved(
        givens=holding(before, *run), total_over_active=sparsity, shape=None, trained=0.0
    )
    notices = [
        _gave_way(given, before, after)
        for given in before.givens
        if given.field in (*BUDGETS, Field.DAYS) and given.field not in after.given
        if not given.assumed and not before.is_model
    ]
    if before.trained:
        notices.append("It starts from no tokens trained.")
    if table.rows != before.rows:
        notices.append("The speed that you measured was another run's, so it is predicted again.")
    named = replace(after, name=name, is_model=True, modified=False)
    return Change(named, lateness(after)).noting(" ".join(notices))


def _label(released: Given, other: Given) -> str:
    if other.field is Field.GPUS:
        return "Find the GPUs instead"
    return f"Hold {phrases.describe(released)} instead"


def _gave_way(released: Given, before: Scenario, after: Scenario) -> str:
    field = released.field
    noun = fmt.capitalized(phrases.noun(field))
    old, new = (phrases.value_of(each, field) for each in (before, after))
    if released.value == OPTIMAL:
        old = OPTIMAL
    elif field is Field.DAYS:  # as it was typed, though the run ended a little early
        old = fmt.span(float(released.value))
    return f"{noun} {old} → {new}." if old != new else f"No longer holding {phrases.noun(field)}."
