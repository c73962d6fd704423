"""The quantities that can be given, and which of them gives way when a fourth is typed."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cache, cached_property
from typing import Literal, TypeAlias

from msgspec import Struct

from scalecalc.errors import InputError
from scalecalc.units import quantities

OPTIMAL: Literal["optimal"] = "optimal"
Value: TypeAlias = float | Literal["optimal"]

USUAL_GPUS = 1024.0


class Field(StrEnum):
    """The ways to state one fact about a run: of the model, its budget or its cluster."""

    PARAMS = "params"
    TOKENS = "tokens"
    RATIO = "ratio"
    LOSS = "loss"
    FLOPS = "flops"
    GPU_HOURS = "gpu_hours"
    DOLLARS = "dollars"
    DAYS = "days"
    GPUS = "gpus"

    @cached_property
    def kind(self) -> quantities.Kind:
        kind: quantities.Kind = getattr(quantities, self.name)
        return kind


BUDGETS = (Field.FLOPS, Field.GPU_HOURS, Field.DOLLARS)
CLUSTER = (Field.DAYS, Field.GPUS)  # together they are a budget too


class Given(Struct, frozen=True):
    field: Field
    value: Value
    assumed: bool = False  # by the app, so that it is the first to give way
    currency: str = ""  # that a cost was typed in

    def __post_init__(self) -> None:
        if self.value != OPTIMAL:
            self.field.kind.check(self.value)
        elif self.field is not Field.RATIO:
            raise InputError("Only tokens per parameter can be “optimal”.")


BEST_SPLIT = Given(Field.RATIO, OPTIMAL)
ASSUMED_SPLIT = Given(Field.RATIO, OPTIMAL, assumed=True)
ASSUMED_GPUS = Given(Field.GPUS, USUAL_GPUS, assumed=True)


def fix_a_run(givens: Iterable[Given]) -> bool:
    """Whether these are three that say what the run is, and what it runs on, once each."""
    return _fix_a_run(*[given.field for given in givens])


@cache
def _fix_a_run(*fields: Field) -> bool:
    budgets = sum(field in BUDGETS for field in fields)
    of_cluster = sum(field in CLUSTER for field in fields)
    return len(fields) == len(set(fields)) == 3 and of_cluster > 0 and budgets + of_cluster // 2 < 2


def ways_to_admit(givens: Sequence[Given], new: Given) -> list[Given]:
    """The givens whose release makes room for `new`. The first is the one to release."""
    if same := [given for given in givens if given.field is new.field]:
        return same
    return [
        released
        for released in _weakest_first(givens, new)
        if fix_a_run([*without(givens, released.field), new])
    ]


def without(givens: Iterable[Given], *fields: Field) -> tuple[Given, ...]:
    return tuple(given for given in givens if given.field not in fields)


def _weakest_first(givens: Sequence[Given], new: Given) -> list[Given]:
    by_age = [given.field for given in givens]
    for stronger, weaker in ((Field.PARAMS, Field.TOKENS), (Field.GPUS, Field.DAYS)):
        if stronger in by_age and weaker in by_age[by_age.index(stronger) :]:
            by_age.remove(stronger)
            by_age.insert(by_age.index(weaker) + 1, stronger)

    def staying_power(given: Given) -> tuple[int, int]:
        field, age = given.field, by_age.index(given.field)
        if given.assumed:
            return 0, (field is Field.RATIO) + 2 * (field is Field.GPUS)
        # Whoever types GPUs and then a duration means the two together.
        just_typed = field is Field.GPUS and given is givens[-1]
        if field in CLUSTER and new.field in CLUSTER and not just_typed:
            return 1, age
        is_budget = field in BUDGETS or field in CLUSTER
        return (3 if just_typed or (is_budget and new.value == OPTIMAL) else 2), age

    return sorted(givens, key=staying_power)
