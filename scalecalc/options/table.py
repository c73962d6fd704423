"""Every option, in the order in which they apply. Those that name something are described here."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from scalecalc.errors import InputError
from scalecalc.library import catalogue
from scalecalc.library.user import UserLibrary
from scalecalc.models.gpu import Gpu
from scalecalc.models.law import CONSTANTS, Law, LossModel
from scalecalc.models.limited_data import LimitedData
from scalecalc.models.mixture import WithExperts
from scalecalc.models.shape import Shape
from scalecalc.scenario import assumptions, edits, rows, settings
from scalecalc.scenario import serving_settings as serving
from scalecalc.scenario.change import Change
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.setting import Option, RangeSetting, Selection, Setting, exactly
from scalecalc.units.money import find_currency
from scalecalc.units.quantities import NUMBER, RATE, SCORE

OptionValue: TypeAlias = str | float | Path | LossModel | Sequence[str | float]

# What every shell leaves alone between double quotes. A law of any other name goes by value.
_HARMLESS_NAME = re.compile(r"\w[\w .,()+/-]*")


class Request(Struct, frozen=True):
    """All the options that were given, and where to look names up."""

    values: Mapping[str, Any]
    library: UserLibrary


class Named(Option, frozen=True):
    """An option that names something, or that reads other options."""

    use: Callable[[Scenario, Any, Request], Change] = lambda scenario, *_: Change(scenario)
    name_in: Callable[[Scenario, UserLibrary], str | None] = lambda *_: None
    takes: tuple[str, ...] = ("X",)  # the values that follow it


AnyOption: TypeAlias = Named | Selection | Setting


def flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def enter(option: AnyOption, scenario: Scenario, request: Request) -> Change:
    value = request.values[option.key]
    if isinstance(option, Named):
        return option.use(scenario, value, request)
    return option.enter(scenario, typed(value))


def written(option: AnyOption, scenario: Scenario, library: UserLibrary) -> str | None:
    """The text that sets it as the scenario has it, or None where it has nothing to say."""
    if isinstance(option, Named):
        return option.name_in(scenario, library)
    return option.written(scenario)


def typed(value: OptionValue) -> str | float:
    return value if isinstance(value, int | float) else str(value)


def _numbers(text: OptionValue) -> list[float]:
    return [NUMBER.parse(part) for part in str(text).split(",")]


def _listed(values: Iterable[float]) -> str:
    return ",".join(f"{value:.15g}" for value in values)


def _use_law(scenario: Scenario, law: OptionValue, request: Request) -> Change:
    if isinstance(law, WithExperts):  # another plan's: a scenario keeps what wraps a law apart
        law = law.inner
    if isinstance(law, LimitedData):
        scenario = replace(scenario, unique_tokens=law.unique_tokens)
    plain = law.plain if isinstance(law, LossModel) else request.library.find_law(str(law))
    return assumptions.set_law(scenario, plain)


def _law_name(scenario: Scenario, library: UserLibrary) -> str | None:
    """Its own, or that of a built-in law on the same data, whose constants are then replaced."""
    law = scenario.law
    name = law.id or law.name
    with suppress(InputError):
        if _HARMLESS_NAME.fullmatch(name) and library.find_law(name) == law:
            return name
    alike = (each for each in catalogue.laws() if each.compares_with(law))
    return next((each.id for each in alike if each.sparsity == law.sparsity), None)


def _use_constants(scenario: Scenario, text: OptionValue, _: Request) -> Change:
    names, values = [*(constant.name for constant in CONSTANTS), "sparsity"], _numbers(text)
    if not len(CONSTANTS) - 1 <= len(values) <= len(names):
        raise InputError("It takes E,A,B,alpha,beta, and optionally gamma and then sparsity.")
    constants = {"gamma": 1.0} | dict(zip(names, values, strict=False))
    return assumptions.set_constants(scenario, **constants)


def _constants_of(law: Law) -> str:
    sparsity = [law.sparsity] if law.sparsity > 1 else []
    return _listed([*(getattr(law, constant.name) for constant in CONSTANTS), *sparsity])


def _use_currency(scenario: Scenario, code: OptionValue, request: Request) -> Change:
    rate = request.values.get(settings.RATE.key)
    currency = find_currency(str(code), None if rate is None else RATE.parse(typed(rate)))
    if currency.code == scenario.currency.code and rate is None:
        currency = scenario.currency
    return assumptions.set_currency(scenario, currency)


def _use_gpu(scenario: Scenario, name: OptionValue, request: Request) -> Change:
    return rows.use_row(scenario, request.library.find_gpu(str(name), scenario))


def _built_in_like(gpu: Gpu) -> str:
    """The key of the GPU that it started as, or else of one with the same measurements."""
    alike = (known for known in catalogue.gpus() if known.family == gpu.family)
    return (catalogue.gpu_by_key(gpu.key) or next(alike, catalogue.gpus()[0])).key


def _use_serving_gpu(scenario: Scenario, name: OptionValue, request: Request) -> Change:
    gpu = request.library.find_gpu(str(name), scenario).gpu
    return assumptions.edit_serving(scenario, gpu=gpu)


def _range(setting: RangeSetting, example: str) -> Named:
    def use(scenario: Scenario, text: OptionValue, request: Request) -> Change:
        change = setting.enter(scenario, typed(text))
        if not setting.shown_ends(change.scenario) and not re.search(r"\d.*(to|\.\.|-)", str(text)):
            raise InputError("It takes two ends, as in low..high.")
        if setting.key in request.values and setting.get(change.scenario) != setting.get(scenario):
            raise InputError(f"{flag(setting.key)} lies outside it.")
        return change

    def name_in(scenario: Scenario, _: UserLibrary) -> str | None:
        ends = setting.shown_ends(scenario)
        return ends and "..".join(exactly(setting.kind_in(scenario), end) for end in ends)

    help = f"A range around {flag(setting.key)}, such as {example}."
    return Named(f"{setting.key}_range", setting.label, help, use, name_in)


def _use_api_price(scenario: Scenario, pair: OptionValue, _: Request) -> Change:
    prices = pair if isinstance(pair, list | tuple) else str(pair).split()
    if len(prices) != 2:
        raise InputError("It takes two prices: for a million tokens in, and for a million out.")
    scenario = serving.API_INPUT.enter(scenario, typed(prices[0])).scenario
    return serving.API_OUTPUT.enter(scenario, typed(prices[1]))


def _api_price_of(scenario: Scenario, _: UserLibrary) -> str | None:
    sides = serving.API_INPUT, serving.API_OUTPUT
    both = " ".join(str(each.written(scenario)) for each in sides)
    return both if scenario.serving.api_price else None


def _use_shape(scenario: Scenario, shape: Shape) -> Change:
    # What gives way to it is settled with the other givens.
    return edits.use_shape(scenario, shape)._replace(notice=shape.note)


def _use_config(scenario: Scenario, path: OptionValue, _: Request) -> Change:
    from scalecalc.library.configs import read_config

    return _use_shape(scenario, read_config(Path(str(path))))


def _use_scores(scenario: Scenario, file: OptionValue, request: Request) -> Change:
    from scalecalc.analysis.own_tasks import tasks_from
    from scalecalc.tables.scores import guess_score_columns
    from scalecalc.tables.table import read_table

    path, values = Path(str(file)), request.values
    table = read_table(path)
    named = (str(values.get(key, "")) or None for key in ("scale_column", "score_column"))
    guess = guess_score_columns(table, *named)
    if guess.question:
        raise InputError(f"{guess.question} Name it with --score-column or --scale-column.")
    chance = SCORE.parse(typed(values["chance"])) if "chance" in values else None
    return tasks_from(table, path.name, guess.columns, chance)(scenario).noting(
        " ".join(guess.notes)
    )


def _use_task(scenario: Scenario, start: OptionValue, _: Request) -> Change:
    names = [task.name for task in scenario.abilities.tasks]
    found = [name for name in names if name.casefold().startswith(str(start).casefold())]
    if not found:
        raise catalogue.not_found("task", str(start), names)
    return assumptions.choose_task(scenario, min(found, key=len))


def _use_task_constants(scenario: Scenario, text: OptionValue, _: Request) -> Change:
    keys, values = [each.key for each in settings.TASK_CONSTANTS], _numbers(text)
    if len(values) != len(keys):
        raise InputError(f"It takes {','.join(keys)}.")
    return assumptions.set_task_constants(scenario, **dict(zip(keys, values, strict=True)))


def _task_key(scenario: Scenario, _: UserLibrary) -> str | None:
    """A task that was fitted needs its table, and is left out. An edited one needs its form."""
    task = scenario.abilities.task
    return None if task.points else task.key or ("easy" if task.form == "power" else "mmlu")


def _task_constants_of(scenario: Scenario, _: UserLibrary) -> str | None:
    constants = (each.get(scenario) or 0 for each in settings.TASK_CONSTANTS)
    return None if scenario.abilities.task.points else _listed(constants)


# fmt: off
PRESET = Named("preset", "Preset",
    "Start from a saved preset, or a built-in model such as “Llama 3 70B”.")
LAW = Named("law", "Scaling law", "A built-in law's id, or the name of one of your own.",
    _use_law, _law_name)
LAW_CONSTANTS = Named("constants", "Constants",
    "Other constants for the law: E,A,B,alpha,beta, and optionally gamma and then sparsity.",
    _use_constants, lambda s, _: _constants_of(s.law))
CURRENCY = Named("currency", "Currency",
    "The currency that money is typed and shown in, such as EUR. Any code works with --rate.",
    _use_currency, lambda s, _: s.currency.code)
GPU = Named("gpu", "GPU", "A built-in GPU such as H100, A100 or B200, or a row of your own table.",
    _use_gpu, lambda s, _: _built_in_like(s.cluster.gpu))
SERVE_GPU = Named("serve_gpu", "Serving GPU", "The GPU to serve on, if not the training one.",
    _use_serving_gpu, lambda s, _: _built_in_like(s.serving.gpu) if s.serving.gpu else None)
API_PRICE = Named("api_price", "API price",
    "What an API charges for a million tokens in and out, to compare with serving your own.",
    _use_api_price, _api_price_of, ("IN", "OUT"))
CONFIG = Named("config", "Model config",
    "A Hugging Face config.json, for exact parameters and FLOPs.", _use_config)
SHAPE = Named("shape", "Shape", "A config's sizes, as “Copy as command” writes them.",
    lambda s, sizes, _: _use_shape(s, Shape.from_sizes("this shape", _numbers(sizes))),
    lambda s, _: _listed(s.shape.sizes()) if s.shape else None)
SCORES = Named("scores", "Scores",
    "A table of benchmark scores against loss or compute, to forecast from.", _use_scores)
OF_SCORES = (
    Named("score_column", "Score", "The column of scores in that table."),
    Named("scale_column", "Against", "Its column of loss or compute."),
    Named("chance", "Chance", "The score that guessing gets on that benchmark."),
)
TASK = Named("task", "Task",
    "The task to forecast, by the start of its name: mmlu, easy, hard, or one in the scenario.",
    _use_task, _task_key)
TASK_CONSTANTS = Named("task_constants", "Task constants",
    "Other constants for that task: a,b,gamma,chance.", _use_task_constants, _task_constants_of)

TRAINING: tuple[AnyOption, ...] = (
    LAW, LAW_CONSTANTS, settings.UNIQUE_TOKENS, CURRENCY, settings.RATE,
    GPU, settings.PRECISION, settings.PEAK, settings.MEMORY, settings.BANDWIDTH,
    settings.MFU, _range(settings.MFU, "30..45%"), settings.PRICE, _range(settings.PRICE, "2..4"),
    settings.DEADLINE, settings.MULTIPLIER, settings.WATTS, settings.PUE, settings.CARBON,
)
SERVING: tuple[AnyOption, ...] = (
    serving.MINIMIZE, serving.MONTHS, serving.SERVED, serving.INPUT_SHARE,
    serving.REQUESTS, serving.TOKENS_IN, serving.TOKENS_OUT, serving.SERVE_LOAD,
    SERVE_GPU, serving.SERVE_PEAK, serving.SERVE_PRICE, serving.SERVE_MEMORY,
    serving.SERVE_BANDWIDTH, serving.PREFILL_MFU, serving.DECODE_MFU,
    serving.MAX_PARAMS, serving.SERVE_GPUS, serving.WEIGHT_BITS, API_PRICE,
)
ARCHITECTURE: tuple[AnyOption, ...] = (CONFIG, SHAPE, settings.CONTEXT)
WITH_THE_RUN: tuple[Setting, ...] = (settings.TOTAL_PARAMS, settings.TRAINED)
MEASURED: tuple[AnyOption, ...] = (settings.THROUGHPUT, settings.CLAIMED_HOURS)
ABILITIES: tuple[AnyOption, ...] = (
    SCORES, *OF_SCORES, TASK, TASK_CONSTANTS, settings.TARGET_SCORE, settings.ANSWER_TOKENS,
)
# fmt: on

# The serving GPU is looked up before `--price` and its like edit the row that it may name.
BEFORE_THE_RUN = tuple(dict.fromkeys((SERVE_GPU, *TRAINING, *SERVING)))
GROUPS: dict[str, tuple[AnyOption, ...]] = {
    "the run": (PRESET, *settings.RUN, *WITH_THE_RUN, *ARCHITECTURE),
    "training": (*TRAINING, *MEASURED),
    "serving": SERVING,
    "abilities": ABILITIES,
}
OPTIONS = {option.key: option for group in GROUPS.values() for option in group}
