"""The one value that every tab, file and command describes."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from scalecalc.errors import InputError
from scalecalc.models import speed
from scalecalc.models.arithmetic import Numbers
from scalecalc.models.costing import DEFAULT_CONTEXT, Costing
from scalecalc.models.emergence import DEFAULT_ANSWER_TOKENS
from scalecalc.models.experts import dense_factor
from scalecalc.models.frontier import Run
from scalecalc.models.hardware import Cluster, Programme
from scalecalc.models.hosting import Hosting
from scalecalc.models.law import MAX_SPARSITY, Law, LossModel
from scalecalc.models.limited_data import limit_data
from scalecalc.models.mixture import at_sparsity
from scalecalc.models.serving import Serving
from scalecalc.models.shape import Shape
from scalecalc.models.task import Task
from scalecalc.scenario.givens import (
    BUDGETS,
    CLUSTER,
    OPTIMAL,
    USUAL_GPUS,
    Field,
    Given,
    Value,
    fix_a_run,
)
from scalecalc.scenario.solver import Budget, solve
from scalecalc.units import fmt, quantities
from scalecalc.units.money import DOLLAR, Currency
from scalecalc.units.names import check_name

MAX_PINS = 5
MAX_TASKS = 25
MAX_ROWS = 501  # a full standing list, and a scenario's own row
MAX_LOSS = 1e6
USUAL_TARGET = 0.95


class Abilities(Struct, frozen=True):
    tasks: tuple[Task, ...]
    chosen: int = 0
    target: float | None = None
    answer_tokens: float = float(DEFAULT_ANSWER_TOKENS)

    def __post_init__(self) -> None:
        if not 0 <= self.chosen < len(self.tasks) <= MAX_TASKS:
            raise InputError(f"A scenario holds 1 to {MAX_TASKS} tasks, one of them chosen.")
        quantities.SCORE.check_optional(self.target)
        quantities.ANSWER_TOKENS.check(self.answer_tokens)

    @property
    def task(self) -> Task:
        return self.tasks[self.chosen]

    @property
    def target_or_usual(self) -> float:
        return USUAL_TARGET if self.target is None else self.target


class Scenario(Struct, frozen=True, kw_only=True, cache_hash=True, dict=True):
    """A run, a law, a table of GPUs and a serving demand. Edits make new ones from old."""

    name: str = ""  # of the model, preset or file that it came from
    is_model: bool = False  # a built-in model names only the run
    modified: bool = False

    givens: tuple[Given, ...]  # three, the oldest first
    params: float  # the active ones
    tokens: float
    gpus: float = USUAL_GPUS
    trained: float = 0.0  # of the tokens, those that are behind us
    total_over_active: float | None = None  # None is the law's own sparsity
    shape: Shape | None = None
    context: float = DEFAULT_CONTEXT

    law: Law
    unique_tokens: float | None = None

    cluster: Cluster  # the GPU table's selected row,
    other_rows: tuple[Cluster, ...] = ()  # the rest of them,
    row_index: int = 0  # and its place among them
    table_is_borrowed: bool = False  # from a preset or file, so not the user's standing list
    chosen_currency: Currency | None = None
    deadline_days: float | None = None
    programme: Programme = Programme()

    serving: Serving = Serving()
    abilities: Abilities
    pins: tuple["Scenario", ...] = ()

    def __post_init__(self) -> None:
        if self.name:
            check_name(self.name)
        if not fix_a_run(self.givens):
            raise InputError("The givens must be three different quantities that fix a run.")
        quantities.PARAMS.check(self.params)
        quantities.TOKENS.check(self.tokens)
        quantities.GPUS.check(self.gpus)
        quantities.CONTEXT.check(self.context)
        quantities.TOKENS.check_optional(self.trained or None)
        quantities.TOKENS.check_optional(self.unique_tokens)
        quantities.DEADLINE.check_optional(self.deadline_days)
        if self.total_over_active is not None and not 1 <= self.total_over_active <= MAX_SPARSITY:
            raise InputError(
                f"Total parameters must be 1 to {MAX_SPARSITY:,} times the active ones."
            )
        if not 0 <= self.row_index <= len(self.other_rows) < MAX_ROWS:
            raise InputError(f"The table holds up to {MAX_ROWS - 1} GPUs.")
        if len(self.pins) > MAX_PINS or any(pin.pins for pin in self.pins):
            raise InputError(f"Up to {MAX_PINS} runs can be pinned. Remove one first.")

    @property
    def title(self) -> str:
        return f"{self.name} (modified)" if self.name and self.modified else self.name

    # The model

    @property
    def run(self) -> Run:
        return Run(self.params, self.tokens)

    @property
    def ratio(self) -> float:
        return self.tokens / self.params

    @property
    def sparsity(self) -> float:
        return self.total_over_active or self.law.sparsity

    @property
    def is_moe(self) -> bool:
        return self.sparsity > 1

    @property
    def total_params(self) -> float:
        return fmt.rounded(self.params * self.sparsity, 15) if self.is_moe else self.params

    @property
    def dense_equivalent(self) -> float:
        return self.params * dense_factor(self.sparsity)

    @property
    def data_law(self) -> LossModel:
        """The law, with any limit on unique tokens applied."""
        return limit_data(self.law, self.unique_tokens) if self.unique_tokens else self.law

    @cached_property
    def effective_law(self) -> LossModel:
        """The law for this kind of model, on this much data."""
        return at_sparsity(self.data_law, self.sparsity)

    @cached_property
    def loss(self) -> float:
        with np.errstate(all="ignore"):
            return float(self.effective_law.loss(self.params, self.tokens))

    # What remains of training it

    @property
    def rows(self) -> tuple[Cluster, ...]:
        before, after = self.other_rows[: self.row_index], self.other_rows[self.row_index :]
        return (*before, self.cluster, *after)

    @cached_property
    def costing(self) -> Costing:
        return self.costing_on(self.cluster)

    def costing_on(self, row: Cluster) -> Costing:
        """A speed typed for one row corrects the predicted rows: for choice, the same chip's."""
        typed = [] if row.mfu else self._typed_rows
        alike = (other for other in typed if not speed.error_between(row.gpu, other.gpu))
        measured = next(alike, typed[0]) if typed else None
        return Costing(row, self.sparsity, self.context, self.shape, measured)

    @cached_property
    def _typed_rows(self) -> list[Cluster]:
        return [row for row in self.rows if row.mfu]

    @cached_property
    def hosting(self) -> Hosting:
        return Hosting(self.serving, self.costing)

    @property
    def remaining_tokens(self) -> float:
        return self.tokens - self.trained

    @property
    def flops(self) -> float:
        return self.costing.flops(self.params, self.remaining_tokens)

    @cached_property
    def gpu_hours(self) -> float:
        return float(self.costing.gpu_hours(self.params, self.remaining_tokens))

    @property
    def dollars(self) -> float | None:
        price = self.cluster.gpu.price
        return price and self.gpu_hours * price

    @property
    def expense(self) -> float:
        """In `expense_unit`."""
        return self.dollars or self.gpu_hours

    @property
    def expense_unit(self) -> Field:
        return Field.DOLLARS if self.cluster.gpu.price else Field.GPU_HOURS

    @property
    def days(self) -> float:
        return self.gpu_hours / self.gpus / 24

    @property
    def mfu(self) -> float:
        return self.costing.mfu(self.params)

    @property
    def currency(self) -> Currency:
        return self.chosen_currency or DOLLAR

    def gpus_for(self, days: float) -> float:
        return float(self.costing.gpus_for(self.params, self.gpu_hours, days))

    @property
    def most_useful_gpus(self) -> float:
        return float(self.costing.most_useful_gpus(*self.run))

    @property
    def is_late(self) -> bool:
        """Whether no useful number of GPUs finishes the run in the time that is held."""
        return Field.DAYS in self.given and self.days > float(self.given[Field.DAYS]) * (1 + 1e-9)

    # The givens

    @cached_property
    def given(self) -> dict[Field, Value]:
        return {given.field: given.value for given in self.givens}

    def is_typed(self, field: Field) -> bool:
        return any(given.field is field and not given.assumed for given in self.givens)

    @property
    def budget_field(self) -> Field | None:
        """The given that is a budget. A duration is one when the GPUs are given too."""
        if Field.DAYS in self.given and Field.GPUS in self.given:
            return Field.DAYS
        return next((field for field in BUDGETS if field in self.given), None)

    @property
    def has_own_gpus(self) -> bool:
        """Whether a given number of them is the user's, and so stays whatever the model."""
        return self.is_typed(Field.GPUS) or bool(self.cluster.count and Field.GPUS in self.given)

    @property
    def size_follows_gpus(self) -> bool:
        return self.budget_field is Field.DAYS and Field.PARAMS not in self.given

    @property
    def is_optimal(self) -> bool:
        return self.given.get(Field.RATIO) == OPTIMAL

    def is_undersized(self, unit: Field | None = None) -> bool:
        """Whether the model is no larger than is best for what it takes of this budget."""
        unit = unit or self.budget_field or Field.FLOPS
        spent = self.budget(unit, getattr(self, unit) or self._no_price())
        law_rate = self.effective_law.exchange_rate(*self.run)
        return bool(law_rate > spent.exchange_rate(self.params) - 1e-6)

    def present(self, field: Field) -> Given:
        """The field as a given that would change nothing."""
        if held := next((given for given in self.givens if given.field is field), None):
            return held
        value = getattr(self, field) or self._no_price()
        return Given(field, value, currency=self.currency.code if field is Field.DOLLARS else "")

    def budget(self, unit: Field, amount: Numbers, costing: Costing | None = None) -> Budget:
        """So many FLOPs, GPU-hours, dollars, or days on the present GPUs."""
        costing = costing or self.costing
        if unit is Field.FLOPS:
            return Budget(amount, costing.flops_per_token, self.trained)
        if unit is Field.DOLLARS:
            amount = amount / (self.cluster.gpu.price or self._no_price())
        elif unit is Field.DAYS:
            amount = amount * 24 * self.gpus
        return Budget(amount, costing.hours_per_token, self.trained)

    def solved(self, smaller: bool | None = None, **changes: Any) -> "Scenario":
        """With `changes` made and the run solved again, on its present side of the optimum."""
        new = replace(self, **changes)
        if smaller is None:
            two_ways = Field.LOSS in new.given and new.budget_field
            unit = Field.FLOPS if two_ways is Field.FLOPS else Field.GPU_HOURS
            smaller = not two_ways or self.is_undersized(unit)
        if Field.GPUS not in new.given:
            new = new._with_run(smaller, new.gpus)
            gpus = new.costing.solved_gpus(*new.run, new.gpu_hours, float(new.given[Field.DAYS]))
            return replace(new, gpus=float(gpus))
        new = new._with_run(smaller, new.cluster.count or float(new.given[Field.GPUS]))
        if new.has_own_gpus:
            return new
        while new.gpus > new.most_useful_gpus:
            new = new._with_run(smaller, new.gpus / 2)
        fewest = new.cluster.gpus_to_hold(new.total_params)
        return (
            new if new.gpus >= fewest or new.size_follows_gpus else new._with_run(smaller, fewest)
        )

    def _with_run(self, smaller: bool, gpus: float) -> "Scenario":
        known = {
            field: value
            for field, value in self.given.items()
            if value != OPTIMAL and field not in BUDGETS and field not in CLUSTER
        }
        on_gpus = self if gpus == self.gpus else replace(self, gpus=gpus)
        unit = self.budget_field
        budget = on_gpus.budget(unit, float(self.given[unit])) if unit else None
        params, tokens = solve(self.effective_law, known, budget, smaller)
        new = replace(on_gpus, params=params, tokens=tokens)
        new._check_run()
        return new

    def _check_run(self) -> None:
        if self.total_params > quantities.PARAMS.high * (1 + 1e-9):
            most = quantities.PARAMS.format(quantities.PARAMS.high)
            raise InputError(f"That takes over {most} parameters in total: too many to plan for.")
        if self.tokens <= self.trained:
            raise InputError(
                f"The run has {fmt.count(self.tokens)} tokens in all, so with "
                f"{fmt.count(self.trained)} already trained nothing remains."
            )
        if not max(quantities.LOSS.low, self.law.E * (1 + 1e-9)) <= self.loss <= MAX_LOSS:
            raise InputError("This law's constants give no usable loss for a run of that size.")

    def _no_price(self) -> float:
        raise InputError(f"{self.cluster.gpu.name} has no price. Give it one first.")
