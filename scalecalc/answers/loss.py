"""How good will it be?"""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from scalecalc.analysis.loss import Gains, likely_loss, perplexity
from scalecalc.analysis.quality import size_is_guessed
from scalecalc.answers import about_law, marks
from scalecalc.answers.answer import Answer, Caveat, Figure, Fold, Table, workings
from scalecalc.answers.marks import beyond_fit_varying, loss_around, loss_axis, run_point
from scalecalc.answers.plot import Band, Curve, Guide, Mark, Plot, around
from scalecalc.library import catalogue
from scalecalc.models import rules
from scalecalc.models.arithmetic import Array, Numbers
from scalecalc.models.forecast import loss_interval
from scalecalc.scenario import assumptions, phrases
from scalecalc.scenario.change import Offer
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt


def answer(scenario: Scenario, reducible: bool = False) -> Answer:
    model = f"{fmt.with_article(phrases.size(scenario))} model"
    tokens, loss = fmt.count(scenario.tokens), fmt.loss(scenario.loss)
    sentence = f"On {tokens} tokens, {model} should reach a loss of {loss}."
    if size_is_guessed(scenario):
        sentence = f"At the best split, that much compute should reach a loss of {loss}."
    remarks = about_law.dense_equivalent(scenario), about_law.reach(scenario.law, scenario.run)
    return Answer(
        sentence,
        caveats=(
            *about_law.guessed_size(scenario),
            *about_law.caveats(scenario),
            *(Caveat(text) for text in remarks if text),
        ),
        figures=tuple(_figures(scenario)),
        plots=_plots(scenario, reducible),
        folds=(
            Fold("kaplan", "Kaplan's separate laws", partial(_kaplan, scenario)),
            Fold("laws", "Every law's prediction", partial(_every_law, scenario)),
            workings(partial(_workings, scenario)),
        ),
    )


def _figures(scenario: Scenario) -> Iterator[Figure]:
    loss, gains, likely = scenario.loss, Gains.of(scenario), likely_loss(scenario)
    hesitation = f"perplexity {fmt.number(perplexity(loss))}"
    yield Figure(
        "loss",
        "Loss",
        fmt.loss(loss),
        f"likely {' to '.join(map(fmt.loss, likely))}" if likely else hesitation,
        "run",
        (loss,),
        "loss",
        help=f"Lower is better. It is a {hesitation}: the number of tokens that the model "
        "hesitates between.",
    )
    by_size = round(100 * gains.share_from_size)
    yield Figure(
        "reducible",
        "Reducible loss",
        fmt.loss(gains.reducible),
        f"{by_size}% size, {100 - by_size}% data",
        amounts=(gains.reducible,),
        scale="loss",
        help=f"The loss above the floor of {fmt.loss(scenario.law.E)}, and how much of it is due "
        "to limited size and to limited data.",
    )
    for what, name, doubled in (
        ("size", partial(phrases.size, scenario), gains.with_double_size),
        ("tokens", fmt.count, gains.with_double_tokens),
    ):
        yield Figure(
            f"double {what}",
            f"Doubling the {what}",
            _fall(doubled.gain),
            f"{name(doubled.amount)} reaches {fmt.loss(doubled.loss)}",
            amounts=(-doubled.gain,),
            scale="loss",
            help=f"The loss that twice the {what} buys, with all else the same.",
        )


def _fall(gain: float) -> str:
    if gain >= 1:
        return f"−{fmt.loss(gain)}"
    return f"−{gain:.3f}" if round(gain, 3) else "no gain"


def _plots(scenario: Scenario, reducible: bool) -> tuple[Plot, ...]:
    law, (params, tokens), floor = scenario.effective_law, scenario.run, scenario.law.E
    measure = law.reducible if reducible else law.loss
    above_floor, height = float(law.reducible(params, tokens)), float(measure(params, tokens))
    guides: tuple[Mark, ...] = ()
    if reducible:
        y = loss_around(above_floor, margin=6 if floor else 2, label="Loss above the floor")
    elif above_floor / 4 < floor:
        low = floor / (1 + above_floor / height / 2) / 1.03
        y = loss_axis(low, height + 3 * above_floor + 0.05)
        guides = (Guide("y", floor, f"floor, {fmt.loss(floor)}"),)
    else:
        y = loss_around(height, margin=1.7)

    def varying(
        field: Field, at: float, run: Callable[[Array], tuple[Numbers, Numbers]], held: str
    ) -> Plot:
        drawn: list[Mark] = [Curve(lambda x: measure(*run(x)), held, "run"), run_point(at, height)]
        if scenario.law.uncertainty and not reducible:
            drawn.insert(0, Band(lambda x: loss_interval(law, *run(x)) or (0, 0), "run"))
        is_active = field is Field.PARAMS and scenario.is_moe
        return Plot(
            field,
            f"More {field.kind.noun.lower()}",
            around(
                "Active parameters" if is_active else field.kind.noun, fmt.count, at, margin=150
            ),
            y,
            (*beyond_fit_varying(scenario.law, scenario.run, field), *drawn),
            guides,
            marks.drag_params if field is Field.PARAMS else marks.drag_tokens,
            in_loss=True,
        )

    flops = scenario.run.nominal_flops
    return (
        varying(Field.PARAMS, params, lambda x: (x, tokens), f"on {fmt.count(tokens)} tokens"),
        varying(Field.TOKENS, tokens, lambda x: (params, x), f"at {phrases.size(scenario)}"),
        Plot(
            "compute",
            "More compute",
            around("Compute, FLOPs", fmt.scientific, flops, margin=2e4),
            y,
            (run_point(flops, height),),
            marks.frontier(law, reducible) + guides,
            marks.drag_budget,
            in_loss=True,
        ),
    )


def _kaplan(scenario: Scenario) -> Answer:
    separate_laws = (
        ("L(N)", Field.PARAMS, rules.KAPLAN_BY_PARAMS, "(8.8e13 / N)^0.076"),
        ("L(D)", Field.TOKENS, rules.KAPLAN_BY_TOKENS, "(5.4e13 / D)^0.095"),
        ("L(C)", Field.FLOPS, rules.KAPLAN_BY_FLOPS, "(3.1e8 / C in PF-days)^0.050"),
    )
    figures, plots = [], []
    for name, field, law, formula in separate_laws:
        at = scenario.run.nominal_flops if field is Field.FLOPS else getattr(scenario, field)
        loss = float(law.loss(at))
        label = f"{name}, by {field.kind.noun.lower()}"
        figures.append(Figure(name, label, fmt.loss(loss), formula))
        x = around(field.kind.noun, field.kind.format, at, margin=1e3)
        y = loss_around(loss, margin=2, label="Loss on WebText2")
        plots.append(Plot(name, name, x, y, (Curve(law.loss, role="run"), run_point(at, loss))))
    by_compute = rules.KAPLAN_BY_FLOPS.exponent
    return Answer(
        figures=tuple(figures),
        plots=tuple(plots),
        lines=(
            "Each holds when nothing else limits the run. These are losses on WebText2, and do not "
            "compare with those of laws fitted on other data.",
            f"Doubling compute divides L(C) by {2**by_compute:.3f}, and halving it takes "
            f"2^{1 / by_compute:.0f} times the compute. The paper's C is about half of what a run "
            "spends; as is usual, the run's compute goes in as it is.",
            f"Source: {rules.KAPLAN_SOURCE}.",
        ),
    )


def _every_law(scenario: Scenario) -> Answer:
    laws = list(catalogue.laws())
    if scenario.law not in laws:
        laws.append(scenario.law)
    groups = list(dict.fromkeys(law.data for law in laws))
    laws.sort(key=lambda law: groups.index(law.data))
    rows, offers, values = [], [], []
    for previous, law in zip([None, *laws], laws, strict=False):
        loss = replace(scenario, law=law, total_over_active=scenario.sparsity).loss
        values.append((None, None, loss))
        rows.append(
            ("" if previous and previous.compares_with(law) else law.data, law.name, fmt.loss(loss))
        )
        use = Offer("Use this law", partial(assumptions.set_law, law=law))
        offers.append(use if law != scenario.law and use.works_on(scenario) else None)
    return Answer(
        table=Table(("Fitted on", "Law", "Loss"), tuple(rows), tuple(offers), 2, "Laws", values),
        lines=("Losses compare only within a group: other data makes loss another unit.",),
    )


def _workings(scenario: Scenario) -> list[str]:
    law, effective, (params, tokens) = scenario.law, scenario.effective_law, scenario.run
    terms = f"{effective.size_term(params):.4g} + {effective.data_term(tokens):.4g}"
    first, *rest = about_law.workings(scenario)
    return [
        first,
        f"With N = {fmt.count(params)} and D = {fmt.count(tokens)}: L = {law.E:.5g} + "
        f"{terms if law.gamma == 1 else f'({terms})^{law.gamma:.4g}'} = {fmt.loss(scenario.loss)}.",
        *rest,
        "The band is a 90% interval, calibrated by back-tests on public runs. It widens with "
        "distance from the fitted runs, and assumes their data and recipe. It can cross the "
        "floor, which is uncertain too."
        if law.uncertainty
        else "",
    ]
