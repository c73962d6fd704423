"""What the brief says: Summary, then the options or the quotes, then the assumptions."""

from msgspec import Struct
from msgspec.structs import replace

from scalecalc.analysis import quotes
from scalecalc.answers import assumptions, compare, cost_folds, gpu_rows, pinned, summary
from scalecalc.answers.answer import Answer
from scalecalc.scenario import settings
from scalecalc.scenario.scenario import Scenario

MOST_QUOTES = 8
KEY = (
    "Token: about ¾ of a word. B, T: billion, trillion. MFU: the share of a GPU's top speed that "
    "training uses. FLOPs: arithmetic operations; TFLOPS: trillions a second. Mixture of experts: "
    "a model that uses only a part of itself at a time, as 214B-A8B uses 8B of 214B."
)


class Brief(Struct, frozen=True):
    title: str
    summary: Answer
    choice_title: str
    choice: Answer  # a sentence and a table
    assumptions: list[tuple[str, str]]

    @classmethod
    def of(cls, scenario: Scenario) -> "Brief":
        if pinned.others(scenario):
            choice = "The options", compare.answer(scenario)
        else:
            choice = "The same run on other GPUs", _quotes(scenario)
        held = " · ".join(
            f"{each.label}: {each.text(scenario)}"
            + ("" if scenario.is_typed(each.field) else " (assumed)")
            for each in settings.RUN
            if each.field in scenario.given
        )
        listed = [("Starting from", held), *assumptions.surroundings(scenario)]
        page = pinned.against_pins(summary.answer, scenario)  # the pins stand on its plot
        return cls(scenario.title or "Training plan", page, *choice, listed)


def method(scenario: Scenario) -> dict[str, list[str]]:
    """The formulas and the sources, by heading."""
    of_cost = [line for line in cost_folds.workings(scenario) if line]
    sources = [line for line in assumptions.sources(scenario) if line and line not in of_cost]
    return {"Cost and time": of_cost, "Quality, and the sources": sources}


def _quotes(scenario: Scenario) -> Answer:
    """With too many rows for a page, the run's own comes first, then typed prices, then cheap."""
    every = gpu_rows.table(scenario, most=None)
    by_claim = sorted(
        quotes.quotes(scenario),
        key=lambda quote: (
            quote.place != scenario.row_index,
            not quote.dollars,
            bool(quote.row.gpu.price_source),
            quote.dollars or 0,
        ),
    )
    kept = sorted(quote.place for quote in by_claim[:MOST_QUOTES])
    table = replace(every, rows=tuple(every.rows[place] for place in kept), values=())
    left_out = len(every.rows) - len(kept)
    return Answer(
        f"These are {len(kept)} of {len(every.rows)} rows." if left_out else "", table=table
    )
