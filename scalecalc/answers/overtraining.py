"""We must also serve it: what then?"""

import math
from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from scalecalc.analysis import advice, cost, quality
from scalecalc.analysis.ideas import as_good_for_less, better_model, takes_advice
from scalecalc.analysis.lifetime import BuildOrBuy, Lifetime, Prices, build_or_buy, lifetime
from scalecalc.answers import about_cluster, about_law, ideas, real_models
from scalecalc.answers.answer import Answer, Caveat, Figure, Fold, Idea, sentences, workings
from scalecalc.answers.build_or_buy import against_the_api, bill_figures
from scalecalc.answers.overtraining_plots import demand_plot, lifetime_plot
from scalecalc.models.hosting import WEIGHTS_SHARE
from scalecalc.models.serving import Serving
from scalecalc.scenario import phrases
from scalecalc.scenario import serving_settings as serving
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt

IMPRACTICAL = 4  # a lifetime cost this many times higher than the run's
DEMAND = (
    serving.REQUESTS, serving.TOKENS_IN, serving.TOKENS_OUT, serving.MONTHS, serving.INPUT_SHARE,
    serving.SERVE_LOAD, serving.API_INPUT, serving.API_OUTPUT,
)  # fmt: skip
HARDWARE = (
    serving.SERVE_PRICE, serving.SERVE_GPUS, serving.WEIGHT_BITS, serving.PREFILL_MFU,
    serving.DECODE_MFU, serving.SERVE_PEAK, serving.SERVE_MEMORY, serving.SERVE_BANDWIDTH,
)  # fmt: skip
HARDWARE_FOLD = "hardware"


class Verdict(Struct, frozen=True):
    sentence: str
    detail: str = ""
    rival: Scenario | None = None  # the model of equal loss that the cards and plots show
    ideas: tuple[Idea, ...] = ()


def answer(scenario: Scenario) -> Answer:
    life = lifetime(scenario)
    verdict = _verdict(scenario, life) if life.fits else _over_the_cap(scenario, life)
    sentence, detail = verdict.sentence, verdict.detail
    displaced: tuple[Caveat, ...] = ()
    if bills := build_or_buy(scenario):
        displaced = (*ideas.over_the_cap(scenario), Caveat(sentences(sentence, detail)))
        sentence, detail = against_the_api(scenario, bills)
    asked = scenario.serving
    plain = Serving(
        asked.demand, asked.demand_is_stated, minimize=asked.minimize, limit=asked.limit
    )
    return Answer(
        sentence,
        detail,
        (*displaced, *_caveats(scenario, life, verdict.rival)),
        tuple(_figures(scenario, life, verdict.rival, bills)),
        plots=(lifetime_plot(life, verdict.rival), demand_plot(life, verdict.rival)),
        ideas=verdict.ideas,
        folds=(
            Fold("demand", "Demand, and an API's prices", Answer, settings=DEMAND),
            Fold(
                HARDWARE_FOLD,
                "Serving GPU",
                Answer,
                settings=HARDWARE,
                in_use=replace(asked, months=plain.months, load=plain.load, api_price=None)
                != plain,
            ),
            workings(partial(_workings, scenario, life)),
        ),
    )


def _verdict(scenario: Scenario, life: Lifetime) -> Verdict:
    serves = _serves(scenario)
    if quality.size_is_guessed(scenario):
        return Verdict(f"If it is {phrases.size(scenario)}, it {serves}")
    own = f"This run {serves}"
    if not takes_advice(scenario):
        return Verdict(own, about_law.no_advice(scenario))
    if as_good_for_less(scenario):
        return Verdict(own, ideas=_recommended(scenario))
    if scenario.serving.demand_is_stated:
        return _for_the_demand(scenario, life, own)
    # A cap is the user's own word on serving, and the demand only our guess.
    if scenario.serving.limit and better_model(scenario):
        return Verdict(own, _right_size(life), ideas=_recommended(scenario))
    best = life.if_worthwhile(life.advisable)
    if not (best and best.params < scenario.params and life.is_as_good(best)):
        return Verdict(own, _right_size(life))
    idea = _same_loss(life, best, f"If you serve {fmt.count(life.served)} tokens, ")
    return Verdict(own, _right_size(life), best, (idea,))


def _for_the_demand(scenario: Scenario, life: Lifetime, own: str) -> Verdict:
    opening = f"To serve {fmt.count(life.served)} tokens"
    best, within = life.if_worthwhile(life.advisable), life.if_worthwhile(life.affordable)
    better = better_model(scenario)
    also = _recommended(scenario) if better and not better.extra_serving else ()
    if best and not life.is_as_good(best):
        detail = real_models.veto(scenario, best, "has this loss for less")
        return Verdict(f"{opening}, keep this size.", detail, best, also)
    if within and life.is_as_good(within):
        sentence = f"{opening} at this loss, train {phrases.split(within)} tokens."
        return Verdict(sentence, _payback(life, within), within, (_same_loss(life, within), *also))
    if best and better and life.if_worthwhile(model := better.model):
        saved = _amount(life, life.saved(model))
        detail = f"It has a lower loss than this run, and saves {saved} over its life."
        return Verdict(f"{opening}, train {phrases.split(model)} tokens.", detail, None, also)
    if best:
        sentence = f"Within your {ideas.held(scenario)}, no other size has this loss for less."
        return Verdict(sentence, own, best, (*also, _same_loss(life, best)))
    if life.best and life.if_worthwhile(life.best) and life.best.params < scenario.params:
        own = "A smaller model would need more tokens than released models or this law go to."
    return Verdict(f"{opening}, this run is about the right size.", own, ideas=also)


def _over_the_cap(scenario: Scenario, life: Lifetime) -> Verdict:
    """The one recommendation leads here too. Keeping the loss comes second."""
    if not (recommended := ideas.better_model(scenario)):
        return Verdict(ideas.does_not_fit(scenario))
    model, matching = advice.advice(scenario).best, life.advisable
    sentence = f"To fit in {ideas.limit(scenario)}, train {phrases.split(model)} tokens."
    detail = (
        f"For {ideas.money(model)}, its loss is {fmt.loss(model.loss)}, against this run's "
        f"{fmt.loss(scenario.loss)}."
    )
    is_practical = matching and life.saving(matching) > -IMPRACTICAL and life.is_as_good(matching)
    if not (matching and is_practical and takes_advice(scenario) and advice.ends_in_time(matching)):
        return Verdict(sentence, detail, None, (recommended,))
    if model.loss < scenario.loss and advice.overspend(scenario, matching):
        return Verdict(sentence, detail, None, (recommended,))
    return Verdict(sentence, detail, matching, (recommended, _same_loss(life, matching)))


def _recommended(scenario: Scenario) -> tuple[Idea, ...]:
    """Summary's first idea, by what it takes to serve."""
    if not (idea := ideas.better_model(scenario)):
        return ()
    if not (better := better_model(scenario)):
        return (idea,)
    model = better.model
    price = about_cluster.serving_price(model, Prices.of(model).mixed)
    verdict = f"{ideas.plain_model(model)} is {ideas.how_better(scenario, model)}"
    text = f"For {ideas.money(model)}, {verdict}. It serves at {price} per million tokens."
    return (replace(idea, text=text),)


def _serves(model: Scenario) -> str:
    prices = Prices.of(model)
    price = about_cluster.serving_price(model, prices.mixed)
    return f"serves at {price} per million tokens, on {fmt.counted(prices.gpus, 'GPU')}."


def _right_size(life: Lifetime) -> str:
    if not (demand := life.right_demand()):
        return "A smaller model with this loss would cost no more to train, and less to serve."
    return f"It is the right size if you will serve about {fmt.rough_count(demand)} tokens."


def _same_loss(life: Lifetime, model: Scenario, condition: str = "") -> Idea:
    """One that would break a held budget says by how much."""
    scenario, saved = life.scenario, life.saved(model)
    amount = _amount(life, abs(saved))
    effect = f"saves {amount}" if saved > 0 else f"takes {amount} more"
    text = f"{condition}{phrases.split(model)} has this loss and {effect} over its life"
    if over := advice.overspend(scenario, model):
        excess = f"training is {ideas.held(scenario, over)} over your {ideas.held(scenario)}"
        return Idea(
            f"{text}, {'but' if saved > 0 else 'and'} {excess}.", ideas.use_run(model, ideas.ANYWAY)
        )
    return Idea(f"{text}.", ideas.use_run(model))


def _payback(life: Lifetime, model: Scenario) -> str:
    if (days := life.payback_days(model)) is None:
        is_smaller = model.params < life.scenario.params
        return f"It costs less {'both to train and to serve' if is_smaller else 'to train'}."
    when = cost.in_days(model.days + days)
    start = f"if training starts today{about_cluster.on_assumed_gpus(model)}"
    dated = f": {when:%B %Y}, {start}" if when else ""
    return f"Its extra training is repaid after {fmt.span(days)} of service{dated}."


def _share(share: float) -> str:
    if share < 0.01:
        return "under 1%"
    return "over 99%" if share > 0.99 else f"{share:.0%}"


def _amount(life: Lifetime, amount: float) -> str:
    return phrases.amount_with_unit(life.scenario, life.unit, amount)


def _caveats(scenario: Scenario, life: Lifetime, rival: Scenario | None) -> Iterator[Caveat]:
    yield from about_law.guessed_size(scenario)
    yield from about_law.caveats(scenario)
    if scenario.serving.minimize == "dollars" and life.unit is Field.FLOPS:
        yield Caveat("One of the two GPUs has no price, so this minimizes FLOPs instead.")
    host = getattr(scenario.serving.limit, "gpus", math.inf)
    if life.fits and (needed := Prices.of(scenario).gpus) > host:
        text = f"The weights fit, but requests this long need {fmt.counted(needed, 'GPU')}."
        yield Caveat(text, warning=True)
    if rival and (reach := about_law.reach(scenario.law, rival.run, f"{phrases.split(rival)} has")):
        yield Caveat(reach)


def _figures(
    scenario: Scenario, life: Lifetime, rival: Scenario | None, bills: BuildOrBuy | None
) -> Iterator[Figure]:
    prices, price = Prices.of(scenario), partial(about_cluster.serving_price, scenario)
    note = f"per million: {price(prices.input)} in, {price(prices.output)} out"
    own = about_cluster.serving_figure(scenario)
    yield replace(own, label="Serving this run", note=note, role="run")
    if bills:  # a card on another size's payback would be taken for payback against the API
        yield from bill_figures(scenario, bills)
        return
    if quality.size_is_guessed(scenario):
        return
    total = life.total(scenario)
    yield Figure(
        "life",
        "Over its life"
        if scenario.serving.demand_is_stated
        else f"If you serve {fmt.count(life.served)}",
        _amount(life, total),
        f"{_share(life.serving_share)} of it is serving",
        amounts=(total,),
        unit=life.unit,
        help="Training this run, and then serving it.",
    )
    if not rival:
        return
    drop, theirs = quality.drop(scenario, rival), Prices.of(rival)
    scores = f", {real_models.points(drop)} lower on MMLU" if round(drop, 2) > 0 else ""
    yield Figure(
        "cheapest",
        "Cheapest with this loss",
        phrases.split(rival),
        f"{price(theirs.mixed)} per million{scores}",
        "optimal",
        tuple(rival.run),
        help="The model of equal loss for which training plus serving costs least.",
    )
    if tokens := life.break_even(rival):
        yield Figure(
            "payback",
            "It pays back after" if rival.params < scenario.params else "Your run wins after",
            f"{fmt.count(tokens)} tokens",
            f"for {_amount(life, life.extra_training(rival))} more training",
            amounts=(tokens,),
            help="The demand at which the smaller model's extra training is saved in serving.",
        )


def _workings(scenario: Scenario, life: Lifetime) -> list[str]:
    hosting, demand = scenario.hosting, scenario.serving.demand
    models = {"Your run": scenario} | ({"Cheapest": life.best} if life.best else {})
    predicted = (
        "Reading a prompt is limited by the GPU's arithmetic. Writing an answer is limited by "
        "reading the weights and the cache from memory, for as many requests as fit beside the "
        f"weights. This is for {hosting.bits}-bit weights on {hosting.gpu.name}, requests of "
        f"{fmt.whole(demand.tokens_in)} tokens in and {fmt.whole(demand.tokens_out)} out, and "
        f"{fmt.percent(scenario.serving.load)} of full load."
    )
    return [
        "Serving takes 2·N FLOPs a token." if life.unit is Field.FLOPS else predicted,
        sentences(
            f"A model fits if its weights take {WEIGHTS_SHARE:.0%} of the GPUs' memory or less.",
            "Among the models of equal loss, a search finds the lowest cost of training plus "
            "serving (Sardana et al. 2024, arXiv 2401.00448).",
        ),
        *(
            f"{name}, {phrases.split(model)}: {_amount(life, life.training(model))} to "
            f"train, and {_amount(life, life.total(model))} with {fmt.count(life.served)} served."
            for name, model in models.items()
        ),
        *about_law.workings(scenario),
    ]
