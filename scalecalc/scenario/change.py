"""What an edit gives back, and the one step that every edit ends with."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from scalecalc.errors import InputError
from scalecalc.models.frontier import Run
from scalecalc.scenario import phrases
from scalecalc.scenario.givens import CLUSTER, Field, Given, without
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt


class Change(NamedTuple):
    """A new scenario, with one line on anything that gave way and the likely alternatives."""

    scenario: Scenario
    notice: str = ""
    offers: tuple["Offer", ...] = ()

    def noting(self, notice: str, *offers: "Offer") -> "Change":
        return Change(self.scenario, f"{notice} {self.notice}".strip(), offers + self.offers)


Edit: TypeAlias = Callable[[Scenario], Change]


class Offer(Struct, frozen=True):
    label: str
    edit: Edit

    def works_on(self, scenario: Scenario) -> bool:
        try:
            self.edit(scenario)
        except InputError:
            return False
        return True


class ImpossibleError(InputError):
    """What was typed cannot be taken as it is, but these readings of it can."""

    def __init__(self, message: str, offers: Iterable[Offer]) -> None:
        super().__init__(message)
        self.offers = tuple(offers)


def instead(before: Scenario, label: str, edit: Callable[..., Change], *args: object) -> Offer:
    """An alternative to an edit, which starts from where that edit did."""
    return Offer(label, lambda _: edit(before, *args))


def revise(before: Scenario, smaller: bool | None = None, **changes: Any) -> Change:
    """Make `changes`, and solve the run again."""
    after = before.solved(smaller, **changes)
    if all(map(partial(math.isclose, rel_tol=1e-11), after.run, before.run)):
        # Solving again must not stir the last digits of a run that has not moved.
        after = replace(after, params=before.params, tokens=before.tokens)
    if not before.modified and _differs(before, after):
        after = replace(after, modified=True)
    change = Change(after, lateness(after))
    if "givens" in changes or after.run == before.run:
        return change
    old, new = phrases.split(before), phrases.split(after)
    if old == new:
        return change
    keep = Offer("Keep the run", lambda _: keep_run(before, **changes))
    offers = [keep] if after.trained < before.tokens else []
    return change.noting(f"The run is now {new}, not {old}.", *offers)


def keep_run(before: Scenario, **changes: Any) -> Change:
    """Make `changes` under a run that stays as it is."""
    return revise(before, givens=holding(before, *size_and_tokens(before.run)), **changes)


def revise_or_hold(before: Scenario, meaningless: str = "", **changes: Any) -> Change:
    """Like `revise`, but hold size and tokens where a given is `meaningless` or cannot be met."""
    if not meaningless:
        try:
            return revise(before, **changes)
        except InputError as error:
            meaningless = str(error)
    held = keep_run(before, **changes)
    return held.noting(f"{meaningless} Holding parameters and tokens instead.")


def size_and_tokens(run: Run) -> tuple[Given, Given]:
    return Given(Field.PARAMS, run.params), Given(Field.TOKENS, run.tokens)


def holding(before: Scenario, first: Given, second: Given) -> tuple[Given, ...]:
    """Two givens that fix the run, and what was given of the cluster. GPUs outlast a duration."""
    as_budget = Field.DAYS in (first.field, second.field)
    kept = Field.GPUS if as_budget or Field.GPUS in before.given else Field.DAYS
    return before.present(kept), first, second


def pinned_down(scenario: Scenario) -> Scenario:
    """The same run, held by its size and tokens so that no change of assumption moves it."""
    return replace(scenario, givens=holding(scenario, *size_and_tokens(scenario.run)))


def run_givens(scenario: Scenario) -> tuple[Given, ...]:
    """The two that fix the run, which a duration is among if it is the budget."""
    of_cluster = (Field.GPUS,) if scenario.budget_field is Field.DAYS else CLUSTER
    return without(scenario.givens, *of_cluster)


def lateness(scenario: Scenario) -> str:
    """The notice for a held time that cannot be met, if it cannot."""
    if not scenario.is_late:
        return ""
    held = fmt.span(float(scenario.given[Field.DAYS]))
    return (
        f"It takes {fmt.duration(scenario.days)}, not {held}: this run can keep only "
        f"{fmt.counted(scenario.gpus, 'GPU')} busy."
    )


def _differs(before: Scenario, after: Scenario) -> bool:
    if before.is_model:
        return (after.run, after.total_params) != (before.run, before.total_params)
    return replace(after, givens=before.givens) != before
