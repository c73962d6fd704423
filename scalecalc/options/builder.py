"""Builds a scenario from the options of `plan`, as if they were typed in the window."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from scalecalc.errors import InputError
from scalecalc.library import catalogue
from scalecalc.library.user import UserLibrary, open_scenario
from scalecalc.models.law import LossModel
from scalecalc.options import table
from scalecalc.options.table import OPTIONS, AnyOption, OptionValue, Request, flag, typed
from scalecalc.scenario import assumptions, edits, settings
from scalecalc.scenario.change import (
    Change,
    pinned_down,
    revise,
    revise_or_hold,
)
from scalecalc.scenario.givens import ASSUMED_SPLIT, CLUSTER, Field, Given, fix_a_run, without
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.setting import Amount, Setting, likely_millions
from scalecalc.units.quantities import is_relative

MAX_TEXT = 4096  # characters in an option's value: as long as a path can be

_RIVALS = (
    ("config", "shape"),
    ("config", "params"),
    ("config", "total_params"),
    ("throughput", "claimed_hours"),
    ("max_params", "serve_gpus"),
    *((a, b) for a in ("served", "input_share") for b in ("requests", "tokens_in", "tokens_out")),
)
# Beside a budget, an MFU still has a use: it sizes the run whose speed was then measured.
_RIVAL_SPEEDS = (("mfu", "throughput"), ("mfu", "claimed_hours"))
_OF_THE_MODEL = {"config", "shape", *(each.key for each in settings.MODEL)}
_OF_A_BUDGET = {each.key for each in settings.BUDGET}
_TWO_OF = (
    "two of --params, --tokens, --ratio, --loss and one budget (--flops, --gpu-hours, --cost, "
    "or --duration with its GPUs)"
)


def build(
    file: str | Path | None, options: Mapping[str, Any], library: UserLibrary
) -> tuple[Scenario, list[str]]:
    """The scenario, and the notices that the window would have shown. None is no option."""
    values = {key: value for key, value in options.items() if value is not None}
    _check(file, values)
    builder = _Builder(Request(values, library))
    if start := starting_point(file, values, library):
        builder.start_from(start)
    builder.apply_options()
    return builder.scenario, builder.notices


def starting_point(
    file: str | Path | None, options: Mapping[str, Any], library: UserLibrary
) -> Scenario | None:
    if file:
        return open_scenario(Path(file))
    preset = options.get(table.PRESET.key)
    return library.find_preset(str(preset)) if preset else None


@cache
def blank() -> Scenario:
    """The default assumptions, on a run that no option moves."""
    return pinned_down(catalogue.default_scenario())


class _Builder:
    """Applies options in an order in which each has the effect that was meant."""

    def __init__(self, request: Request) -> None:
        self._request, self._values = request, request.values
        self._start: Scenario | None = None
        self.scenario = blank()
        self.notices: list[str] = []

    def start_from(self, start: Scenario) -> None:
        self._start = start
        # No option may fail on givens that a later option replaces, or makes possible again.
        self.scenario = pinned_down(start)

    def apply_options(self) -> None:
        values = self._values
        if "cost" in values and "currency" not in values:  # its sign goes for bare prices too
            with _naming("cost"):
                self.scenario = Amount.read(self.scenario, typed(values["cost"])).scenario
        self._enter(table.BEFORE_THE_RUN)
        # With one given or none stated, the window's rules say which of the file's stay.
        of_model = len(values.keys() & _OF_THE_MODEL)
        stated = of_model + (len(values.keys() & _OF_A_BUDGET) or ("duration" in values))
        if self._start and stated < 2:
            self._keep(_with_givens_of(self._start, self.scenario))
            self._enter(table.ARCHITECTURE)
            self._enter((settings.GPUS, *settings.MODEL, *settings.BUDGET, settings.DURATION))
            self._enter(table.WITH_THE_RUN)
        else:
            self._enter(table.ARCHITECTURE)
            self._set_run()
        self._enter((*table.MEASURED, *table.ABILITIES))

    def _keep(self, change: Change) -> None:
        self.scenario = change.scenario
        guesses = [offer.label for offer in change.offers if offer.label.endswith("?")]
        self.notices += filter(None, [" ".join([change.notice, *guesses]).strip()])

    def _enter(self, options: Iterable[AnyOption]) -> None:
        for option in options:
            if option.key in self._values:
                with _naming(option.key):
                    change = table.enter(option, self.scenario, self._request)
                # The notice of a new precision only asks for an MFU.
                is_moot = option is settings.PRECISION and "mfu" in self._values
                self._keep(Change(change.scenario) if is_moot else change)

    def _set_run(self) -> None:
        values, scenario = self._values, self.scenario
        givens, changes = self._read_run()
        if "trained" in values:
            changes["trained"] = self._amount(settings.TRAINED) or 0.0
        size = next((given for given in givens if given.field is Field.PARAMS), None)
        if size and "total_params" in values:
            total = self._amount(settings.TOTAL_PARAMS)
            with _naming("total_params"):
                changes["total_over_active"] = total and edits.sparsity_of(total, float(size.value))
        if "gpus" in values:
            changes["cluster"] = replace(scenario.cluster, count=None)
        complete = _completed(givens, scenario)
        change = revise(scenario, None if self._start else True, givens=complete, **changes)
        self._keep(edits.naming_other_solution(change))
        if "cost" in values and (meant := likely_millions(self.scenario, typed(values["cost"]))):
            self.notices.append(f"Did you mean {meant}?")
        if not size:
            self._enter([settings.TOTAL_PARAMS])

    def _read_run(self) -> tuple[list[Given], dict[str, Any]]:
        givens, changes = [], dict[str, Any]()
        for setting in settings.RUN:
            if (value := self._values.get(setting.key)) is None:
                continue
            if is_relative(value) and not self._start and setting is not settings.GPUS:
                raise InputError(f"{flag(setting.key)} can only change a --preset or a file's run.")
            with _naming(setting.key):
                given, going_with_it = setting.read(self.scenario, typed(value))
            givens.append(given)
            changes |= going_with_it
        scaled = "shape" in self._values and len(without(givens, *CLUSTER)) == 2
        if self._values.keys() & {"config", "shape"} and not (scaled or "params" in self._values):
            givens.insert(0, self.scenario.present(Field.PARAMS))
        elif "shape" in self._values and not changes.get("total_over_active"):
            changes.pop("total_over_active", None)
        return givens, changes

    def _amount(self, setting: Setting) -> float | None:
        text = typed(self._values[setting.key])
        with _naming(setting.key):
            return None if setting.is_blank(text) else setting.kind.parse(text)


def _completed(givens: list[Given], scenario: Scenario) -> tuple[Given, ...]:
    """The stated givens, with the best split and the scenario's GPUs where those are lacking."""
    if not without(givens, Field.RATIO, Field.GPUS):
        raise InputError(f"A run is set by {_TWO_OF}. Or start from --preset or a file.")
    of_cluster = next(given for given in scenario.givens if given.field in CLUSTER)
    gpus = scenario.present(Field.GPUS)
    best = ASSUMED_SPLIT
    for lacking in ((), (of_cluster,), (gpus,), (best,), (best, of_cluster), (best, gpus)):
        if fix_a_run(complete := (*lacking, *givens)):
            return complete
    raise InputError(f"That is too much: a run is set by {_TWO_OF}.")


def _with_givens_of(start: Scenario, scenario: Scenario) -> Change:
    """Whatever was typed in the file was not typed just now, so its GPUs come first."""
    givens = tuple(sorted(start.givens, key=lambda given: given.field is not Field.GPUS))
    lost = assumptions.lost_meaning(start, scenario.law)
    if scenario.currency.code == start.currency.code:  # a new rate leaves a cost as it was typed
        moved = assumptions.set_currency(replace(start, givens=givens), scenario.currency)
        givens = moved.scenario.givens
    return revise_or_hold(replace(scenario, givens=givens), lost)


@contextmanager
def _naming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{flag(key)}: {error}") from None


def _check(file: str | Path | None, values: Mapping[str, OptionValue]) -> None:
    if unknown := values.keys() - OPTIONS.keys():
        raise InputError(f"There is no option called {min(unknown)}.")
    for key, value in values.items():
        is_pair = key == table.API_PRICE.key and isinstance(value, list | tuple)
        for each in value if isinstance(value, list | tuple) and is_pair else [value]:
            _check_type(key, each)
    has_budget = values.keys() & {"cost", "gpu_hours", "duration"}
    for first, second in _RIVALS if has_budget else _RIVALS + _RIVAL_SPEEDS:
        if first in values and second in values:
            raise InputError(f"Give {flag(first)} or {flag(second)}, not both.")
    if file == "":
        raise InputError("The file's name is empty.")
    if file and "preset" in values:
        raise InputError("Give a file or --preset, not both.")
    for option in table.OF_SCORES:
        if option.key in values and "scores" not in values:
            raise InputError(f"{flag(option.key)} needs --scores.")


def _check_type(key: str, value: object) -> None:
    if isinstance(value, str) and not value.strip():  # as from a shell variable that is not set
        raise InputError(f"{flag(key)} is empty.")
    if isinstance(value, str) and len(value) > MAX_TEXT:
        raise InputError(f"{flag(key)} is too long: it takes up to {MAX_TEXT:,} characters.")
    if isinstance(value, bool) or not isinstance(value, str | float | Real | Path | LossModel):
        raise InputError(f"{flag(key)} takes text or one number, not a {type(value).__name__}.")
