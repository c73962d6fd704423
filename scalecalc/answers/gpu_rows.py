"""The GPU table: what the run comes to on each row."""

import re
from functools import lru_cache

from scalecalc.analysis import quotes
from scalecalc.analysis.quotes import Quote
from scalecalc.answers.answer import NO_FIGURE, Table
from scalecalc.library import catalogue
from scalecalc.models.gpu import Gpu
from scalecalc.scenario import settings
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.setting import AUTO
from scalecalc.units import fmt

MOST_ROWS_SHARED = 20
OF_FP8 = " of FP8"
INPUTS = {"Price / hour": settings.PRICE, "MFU": settings.MFU, "GPUs": settings.GPUS}
RESULTS = {
    "Cost": "What this run costs on this row.",
    "Time": "How long this run takes on this row's GPUs.",
    "Break-even price": "The hourly price at which a row costs the same as {in_use}, now in use.",
}


@lru_cache(maxsize=64)
def chip_note(gpu: Gpu) -> str:
    """What stands after a row's name, if the name does not say which chip it is."""
    if not (chip := catalogue.gpu_by_key(gpu.key)) or chip.name == gpu.name:
        return ""
    model = next((word for word in chip.name.split() if re.search(r"\d", word)), chip.name)
    is_said = re.search(rf"(?<![a-z]){re.escape(model)}(?!\d)", gpu.name, re.IGNORECASE)
    return "" if is_said else f" · {chip.name}"


def cells(scenario: Scenario, quote: Quote) -> tuple[str, ...]:
    """The row's name, then one for each of `INPUTS` and `RESULTS`."""
    row, amount = quote.row, scenario.currency.format
    price, mfu, _, dollars, _, break_even = values(scenario, quote)
    speed = (
        fmt.percent(mfu or 0) if row.mfu else f"{AUTO} · {fmt.percent(fmt.rounded(mfu or 0, 2))}"
    )
    return (
        row.name + chip_note(row.gpu),
        amount(row.gpu.price or 0) if price else NO_FIGURE,
        speed + OF_FP8 if row.precision == "fp8" else speed,
        fmt.whole(quote.gpus),
        amount(quote.dollars or 0) if dollars else NO_FIGURE,
        fmt.duration(quote.days),
        fmt.money(break_even, scenario.currency.sign) if break_even else NO_FIGURE,
    )


def description(quote: Quote) -> str:
    gpu = quote.row.gpu
    unmeasured = "" if quote.is_measured else " We have no measurements on it, so it never leads."
    return f"{gpu.name}: {gpu.tflops:,g} TFLOPS, {gpu.memory_gb:,g} GB.{unmeasured}"


def values(scenario: Scenario, quote: Quote) -> tuple[float | None, ...]:
    """Of each of `INPUTS` and `RESULTS`, with money in the scenario's currency."""
    rate, price = scenario.currency.per_dollar, quote.row.gpu.price
    is_other = scenario.dollars and quote.place != scenario.row_index
    return (
        price and price * rate,
        quote.costing.mfu(scenario.params),
        quote.gpus,
        quote.dollars and quote.dollars * rate,
        quote.days,
        quote.break_even_price(scenario.dollars or 0) * rate if is_other else None,
    )


def table(scenario: Scenario, most: int | None = MOST_ROWS_SHARED) -> Table:
    """For a copy of the answer, where typed prices must be told from built-in ones."""
    shown = quotes.quotes(scenario)[:most]

    def origin(quote: Quote) -> str:
        gpu = quote.row.gpu
        return "" if not gpu.price else "built in" if gpu.price_source else "typed"

    rows = tuple((name, origin(q), *rest) for q in shown for name, *rest in [cells(scenario, q)])
    return Table(
        ("GPU", "Its price is", *INPUTS, *RESULTS),
        rows,
        text_columns=2,
        title="GPUs",
        values=[(None, None, *values(scenario, quote)) for quote in shown],
    )
