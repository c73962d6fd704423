"""One run's column, in a table of several."""

from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct

from scalecalc.analysis import quality
from scalecalc.analysis.lifetime import Prices
from scalecalc.answers.answer import NO_FIGURE
from scalecalc.answers.real_models import score_text
from scalecalc.models.law import Law
from scalecalc.scenario import phrases, settings
from scalecalc.scenario.scenario import MAX_PINS, Scenario
from scalecalc.scenario.setting import AUTO
from scalecalc.units import fmt
from scalecalc.units.money import Currency

Cell = tuple[str, float | None]  # a cell's text, and its number
_Writer = Callable[[float], str]


class RunCells(Struct, frozen=True):
    """By the labels of their rows."""

    figures: dict[str, Cell]
    assumptions: dict[str, Cell]  # each is worth a row only where the runs differ in it


@lru_cache(maxsize=2 * MAX_PINS)
def run_cells(run: Scenario, currency: Currency, law: Law) -> RunCells:
    """In the table's currency, and beside losses under its law."""

    def money(dollars: float | None, write: _Writer = currency.format) -> Cell:
        return (
            (write(dollars), dollars * currency.per_dollar) if dollars else (phrases.NO_PRICE, None)
        )

    def count(tokens: float | None) -> Cell:
        return (fmt.count(tokens), tokens) if tokens else (NO_FIGURE, None)

    score, cluster = quality.mmlu(run), run.cluster
    figures: dict[str, Cell] = {
        f"Cost, {currency.code}": money(run.dollars),
        "Time, days": (fmt.duration(run.days), run.days),
        "Loss": (fmt.loss(run.loss), run.loss)
        if run.law.compares_with(law)
        else ("other data", None),
        "MMLU": (score_text(score) if score else NO_FIGURE, score),
        "Serve 1M tokens": money(run.hosting.gpu.price and Prices.of(run).mixed, currency.roughly),
        "Parameters": (phrases.size(run), None if run.is_moe else run.params),
        "Tokens": count(run.tokens),
        "GPUs": (fmt.whole(run.gpus), run.gpus),
    }
    origin = "built in" if cluster.gpu.price_source else "typed"
    assumptions: dict[str, Cell] = {
        "GPU": (cluster.name, None),
        "Price / hour": money(cluster.gpu.price, lambda each: f"{currency.format(each)} {origin}"),
        "MFU": (fmt.percent(run.mfu), run.mfu) if cluster.mfu else (AUTO, None),
        "Precision": (cluster.precision.upper(), None),
        "Context": (fmt.whole(run.context), run.context),
        settings.TRAINED.label: count(run.trained),
        settings.UNIQUE_TOKENS.label: count(run.unique_tokens),
        "Law": (run.law.name, None),
    }
    return RunCells(figures, assumptions)
