"""All that a sceptic needs to work an answer out again."""

from collections.abc import Collection, Iterable, Iterator

from scalecalc.analysis.loss import Reach
from scalecalc.answers import about_cluster, about_law, real_models
from scalecalc.answers.answer import Table, sentences
from scalecalc.scenario import phrases, settings
from scalecalc.scenario import serving_settings as serving
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.setting import RunSetting
from scalecalc.units import fmt


def of(scenario: Scenario) -> Table:
    """The run's nine figures, and then what surrounds it."""
    rows = (*_run(scenario, settings.RUN), *surroundings(scenario))
    return Table(("Assumption", "Value"), rows, text_columns=2, title="Assumptions")


def shared_by(runs: Collection[Scenario], held: Iterable[RunSetting]) -> Table:
    """Only what is true of all these runs, and of runs of any size on their assumptions."""
    first, *others = (list(surroundings(run, of_any_size=True)) for run in runs)
    shared = (row for row in first if all(row in other for other in others))
    rows = (*_run(next(iter(runs)), held), *shared)
    return Table(("In every cell", "Value"), rows, text_columns=2, title="Assumptions")


def _run(scenario: Scenario, shown: Iterable[RunSetting]) -> Iterator[tuple[str, str]]:
    for setting in shown:
        label = setting.label + _standing(scenario, setting.field)
        yield label, setting.text(scenario) or phrases.NO_PRICE


def _standing(scenario: Scenario, field: Field) -> str:
    if field not in scenario.given:
        return ""
    return " (given)" if scenario.is_typed(field) else " (assumed)"


def surroundings(scenario: Scenario, of_any_size: bool = False) -> Iterator[tuple[str, str]]:
    cluster, currency, hosting = scenario.cluster, scenario.currency, scenario.hosting
    for setting in (settings.TRAINED, settings.UNIQUE_TOKENS, serving.MAX_PARAMS):
        if text := setting.text(scenario):
            yield setting.label, text
    yield "GPU", f"{cluster.name}, {cluster.tflops:,g} {cluster.precision.upper()} TFLOPS"
    if price := settings.PRICE.text(scenario):
        source = about_cluster.price_source(cluster.gpu, currency)
        origin = f"built in: {source}" if source else "typed"
        yield settings.PRICE.label, f"{price} ({origin})"
    mfu = settings.MFU.text(scenario) if cluster.mfu_range else about_cluster.mfu(scenario)
    basis = "measured" if cluster.measured_sparsity else "typed" if cluster.mfu else "predicted"
    speed = f"{mfu} ({basis})"
    if of_any_size and not cluster.mfu:
        speed = "predicted for each run"
    yield settings.MFU.label, f"{speed}, at a context of {fmt.whole(scenario.context)}"
    if currency.per_dollar != 1:
        origin = f"ECB, {currency.date}" if currency.date else "typed"
        yield "Exchange rate", f"{settings.RATE.text(scenario)} {currency.code} a dollar ({origin})"
    yield "Scaling law", sentences(f"{scenario.law.name}.", "" if of_any_size else _reach(scenario))
    asked = scenario.serving
    speeds = [
        f"{setting.text(scenario)} {setting.label.lower().replace('mfu', 'MFU')}"
        for setting in (serving.PREFILL_MFU, serving.DECODE_MFU)
        if setting.is_stated(scenario)
    ]
    load = [] if len(speeds) == 2 else [f"{fmt.percent(asked.load)} load"]
    demand = [f"{fmt.count(asked.tokens)} tokens"] if asked.demand_is_stated else []
    mix = f"{fmt.percent(asked.demand.input_share)} input"
    parts = *demand, hosting.gpu.name, f"{hosting.bits}-bit weights", mix, *load, *speeds
    yield "Serving", ", ".join(parts)


def _reach(scenario: Scenario) -> str:
    """`about_law.reach`, for a reader who has fitted no law."""
    beyond = Reach.of(scenario.law, scenario.run)
    if excess := about_law.multiples(beyond, "the computing", "the data for its size"):
        return f"This run has {excess} of any experiment behind that formula."
    return "No experiment behind that formula is like this run." if beyond.is_unlike else ""


def sources(scenario: Scenario) -> list[str]:
    return [
        *about_law.workings(scenario),
        *real_models.workings(),
        *about_cluster.sources(scenario),
    ]
