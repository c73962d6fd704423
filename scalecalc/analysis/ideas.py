"""Other plans that would be worth over 5% of the money, and that keep to the user's limits."""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from scalecalc.analysis import advice, quotes
from scalecalc.analysis.advice import WORTHWHILE
from scalecalc.analysis.lifetime import Prices, lifetime
from scalecalc.analysis.loss import epochs, is_beyond_advice
from scalecalc.analysis.quotes import Quote
from scalecalc.analysis.ranking import SAME_LOSS
from scalecalc.models.frontier import cheapest_for_loss
from scalecalc.models.limited_data import TOKEN_DECAY
from scalecalc.scenario import rows
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt

NEARLY_AS_GOOD = 0.8  # the share of the money that a smaller model's loss must still be worth
FAR_LESS = 0.5  # of the money
MUCH_CHEAPER = 0.75  # of the serving price


class Recommended(Struct, frozen=True):
    """The best model for the run's money; or the run itself, if none is seen to be better."""

    params: float
    total_params: float
    tokens: float
    loss: float
    dollars: float | None
    days: float

    @classmethod
    def of(cls, scenario: Scenario) -> "Recommended":
        best = scenario if as_good_for_less(scenario) else advice.advice(scenario).best
        return cls(best.params, best.total_params, best.tokens, best.loss, best.dollars, best.days)


class BetterModel(Struct, frozen=True):
    model: Scenario
    extra_serving: float  # over a stated demand, where that is worth a remark; or else 0


@lru_cache(maxsize=8)
def better_model(scenario: Scenario) -> BetterModel | None:
    """The recommendation, where it is worth changing the run for, or the run breaks a limit."""
    best = advice.advice(scenario).best
    if best == scenario or as_good_for_less(scenario):
        return None
    if advice.is_advisable(scenario) and not is_clearly_better(best, scenario):
        return None
    if not scenario.serving.demand_is_stated:
        return BetterModel(best, 0.0)
    life = lifetime(scenario)
    extra = life.serving(best) - life.serving(scenario)
    return BetterModel(best, extra if extra > WORTHWHILE * life.total(scenario) else 0.0)


def is_clearly_better(model: Scenario, other: Scenario) -> bool:
    is_lower = model.loss < other.loss * (1 - advice.LEAST_GAIN)
    return is_lower and advice.worth(other, model.loss) > 1 + WORTHWHILE


@lru_cache(maxsize=8)
def as_good_for_less(scenario: Scenario) -> Scenario | None:
    """Where the data has run out: no model is better, and one that costs far less is as good."""
    if (epochs(scenario) or 0) < TOKEN_DECAY or not (
        takes_advice(scenario) and advice.fits(scenario)
    ):
        return None
    if advice.advice(scenario).best.loss < scenario.loss - SAME_LOSS:
        return None
    run = cheapest_for_loss(scenario.effective_law, scenario.loss + SAME_LOSS)
    params, tokens = map(fmt.rounded, run)
    model = advice.variant(scenario, params, tokens, scenario.sparsity)
    is_cheap = model and model.expense < FAR_LESS * scenario.expense
    return model if model and is_cheap and advice.fits(model) else None


def cheaper_row(scenario: Scenario) -> Quote | None:
    """A row that costs clearly less. Whoever budgets in days on a cluster has chosen their GPUs."""
    if not scenario.dollars or scenario.budget_field is Field.DAYS:
        return None
    ours = quotes.quotes(scenario)[scenario.row_index]
    return next(
        (
            quote
            for quote in quotes.by_cost(scenario)
            if (quote.dollars or 0) < scenario.dollars * (1 - WORTHWHILE)
            if quote.is_measured and not quote.is_close_to(ours) and _keeps_limits(scenario, quote)
        ),
        None,
    )


def _keeps_limits(scenario: Scenario, quote: Quote) -> bool:
    """Another GPU has another memory, in serving too unless that has a GPU of its own."""
    moved = replace(scenario, gpus=quote.gpus, **rows.placed(scenario.rows, quote.place))
    if advice.held_budget(scenario) is Field.GPU_HOURS and quote.gpu_hours > scenario.gpu_hours:
        return False
    return (advice.fits(moved) or not advice.fits(scenario)) and advice.ends_in_time(moved)


def cheaper_over_its_life(scenario: Scenario) -> Scenario | None:
    """A model that is as good, and saves on the demand that the user has stated."""
    if not (scenario.serving.demand_is_stated and takes_advice(scenario)):
        return None
    life = lifetime(scenario)
    best = life.if_worthwhile(life.affordable) if life.fits else None
    return best if best and life.is_as_good(best) else None


def cheaper_to_serve(scenario: Scenario) -> Scenario | None:
    """Half the size for the same money, if nearly as good, until the user says what is served."""
    if scenario.serving.demand_is_stated or scenario.serving.limit or not takes_advice(scenario):
        return None
    if as_good_for_less(scenario):
        return None
    size = fmt.rounded(scenario.params / 2, 2)
    half = advice.for_the_same_money(scenario, size, scenario.sparsity)
    if not (half and advice.spends_all(scenario, half) and advice.ends_in_time(half)):
        return None
    if not (advice.is_advisable(half) and advice.is_sound(scenario, half)):
        return None
    if advice.worth(scenario, half.loss) < NEARLY_AS_GOOD:
        return None
    return half if Prices.of(half).mixed < MUCH_CHEAPER * Prices.of(scenario).mixed else None


def takes_advice(scenario: Scenario) -> bool:
    """Whether the law can say which other model to train, and it is not too late for that."""
    return not (scenario.trained or is_beyond_advice(scenario))
