"""Which option is best? The run and its pins, by cost and quality."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec import Struct

from scalecalc.analysis import quality
from scalecalc.analysis.ranking import SAME_LOSS, Contender, Contest, serves_for_less
from scalecalc.answers import marks, pinned
from scalecalc.answers.answer import Answer, Caveat, Table
from scalecalc.answers.plot import Axis, Plot, Point, Role, around
from scalecalc.answers.real_models import score_text
from scalecalc.answers.run_cells import Cell, run_cells
from scalecalc.scenario import phrases, pins
from scalecalc.scenario.change import Edit, Offer
from scalecalc.scenario.givens import Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.units import fmt

THIS_RUN = "This run"
MATCH = "Match its quality"
LONGEST_NAME = 40  # in a sentence or on the plot
SCORE_MARGIN, LOSS_MARGIN, COST_MARGIN = 0.05, 1.015, 1.6

Renaming = Callable[[int], Edit]  # asks for a new name for the pin at an index


class Column(Struct, frozen=True):
    """A run as it is shown."""

    name: str
    colour: Role
    pin: int | None  # the present run has one too, if it is pinned as it stands


def answer(scenario: Scenario, renaming: Renaming | None = None) -> Answer:
    others = pinned.others(scenario)[::-1]
    twin = next((pin for pin in scenario.pins if pin not in others), None)
    columns = {scenario: Column(THIS_RUN, "run", None)}
    if twin:
        columns[scenario] = Column(twin.name, "run", scenario.pins.index(twin))
    for pin in others:
        columns[pin] = Column(pin.name, pinned.colour(scenario, pin), scenario.pins.index(pin))
    view = _Ranking(scenario, columns)
    if not others:
        first = "This run is pinned. Change" if twin else "Pin this run, then change"
        table = view.table(renaming) if twin else None
        return Answer(f"{first} anything to see the difference.", table=table)
    return Answer(
        view.sentence(),
        caveats=tuple(view.caveats()),
        table=view.table(renaming),
        plots=tuple(view.plots()),
    )


class _Ranking:
    """Puts a contest in words, with money in the present scenario's currency."""

    def __init__(self, scenario: Scenario, columns: dict[Scenario, Column]) -> None:
        self._scenario, self._columns = scenario, columns
        self._contest = Contest(list(columns))
        self._best, self._cheapest = self._contest.best, self._contest.cheapest

    def sentence(self) -> str:
        contest, best, cheapest = self._contest, self._best, self._cheapest
        if not best:
            return (
                f"{self._subject(cheapest)} is the cheapest, at {self._amount(cheapest.expense)}."
            )
        subject, price = self._subject(best), self._amount(best.expense)
        rest = [each for each in contest.judged if each is not best]
        rival = min(rest, key=lambda each: each.expense)
        name, gap = self._name(rival), self._amount(abs(best.expense - rival.expense))
        is_level = contest.is_as_good(rival, best)
        if is_level and best.is_measured and not rival.is_measured:
            return f"{subject} is the sure choice: {name} is as good, but on an unmeasured GPU."
        if is_level and (contest.cost_alike(best, rival) or contest.is_too_close(best, rival)):
            sooner, later = sorted((best, rival), key=lambda each: each.run.days)
            tie = f"{subject} and {name} are as good as each other, and too close to call on cost"
            if fmt.span(sooner.run.days) == fmt.span(later.run.days):
                return f"{tie}."
            return f"{tie}; {self._name(sooner)} ends sooner."
        if contest.cost_alike(best, rival):
            return f"{subject} is best: a better model than {name}, for the same {price}."
        if best.expense > rival.expense:
            return f"{subject} is the best model, but costs {gap} more than {name}."
        verdict = "as good as" if is_level else "better than"
        return f"{subject} is best: {verdict} {name}, for {gap} less."

    def caveats(self) -> Iterator[Caveat]:
        contest, best = self._contest, self._best
        if not (leader := best or self._cheapest).is_measured:
            gpu = leader.run.cluster.name
            yield Caveat(f"We have no measurements on {gpu}, so that cost is rough.", warning=True)
        if not contest.by_loss:
            yield Caveat("Their laws were fitted on different data, so quality is by MMLU score.")
        for each in contest.contenders:
            if each not in contest.judged:
                yield Caveat(f"{self._subject(each)} has no MMLU forecast, so it is not ranked.")
            elif best and contest.by_loss and quality.drop(each.run, best.run) > quality.AS_GOOD:
                yield Caveat(
                    f"That is by loss. By real models' scores, {self._name(each)} does better.",
                    warning=True,
                )
        if contest.by_loss:
            yield self._quality_gap(*contest.contenders[:2])

    def _quality_gap(self, ours: Contender, theirs: Contender) -> Caveat:
        """In test scores where both have one: a “loss” is easily taken for money."""
        if not (ours.mmlu and theirs.mmlu):
            return pinned.worth(self._scenario, theirs.run, "This run's loss")
        score, other, name = score_text(ours.mmlu), score_text(theirs.mmlu), self._name(theirs)
        against = f"as does {name}" if score == other else f"against {other} for {name}"
        text = f"On the MMLU knowledge test this run scores about {score}, {against}."
        if abs(ours.run.loss - theirs.run.loss) < SAME_LOSS:
            return Caveat(text)
        return Caveat(text, (Offer(MATCH, partial(pins.match_loss, other=theirs.run)),))

    def plots(self) -> Iterator[Plot]:
        contest, scenario = self._contest, self._scenario
        if not (judged := contest.judged):
            return
        if contest.unit is Field.DOLLARS:
            label, rate = "Training cost", scenario.currency.per_dollar
            write: Callable[[float], str] = partial(fmt.money, sign=scenario.currency.sign)
        else:
            label, rate, write = "Compute, FLOPs", 1.0, fmt.scientific
        xs = [each.expense * rate for each in judged]
        ys = [each.run.loss if contest.by_loss else each.mmlu or 0 for each in judged]
        if contest.by_loss:
            y_axis = marks.loss_around(*ys, margin=LOSS_MARGIN, label="Loss, lower is better")
        else:
            low, high = min(ys) - SCORE_MARGIN, min(max(ys) + SCORE_MARGIN, 1)
            y_axis = Axis("MMLU, higher is better", "{:.0%}".format, low, high, log=False)
        points = [
            Point(x, y, self._label(each), self._columns[each.run].colour)
            for x, y, each in zip(xs, ys, judged, strict=True)
        ]
        yield Plot(
            f"ranking by {contest.unit} and {'loss' if contest.by_loss else 'mmlu'}",
            "Quality against cost",
            around(label, write, *xs, margin=COST_MARGIN),
            y_axis,
            tuple(point for point in points if point.role == "run"),
            tuple(point for point in points if point.role != "run"),
            in_loss=contest.by_loss,
        )

    def table(self, renaming: Renaming | None) -> Table:
        columns = self._columns.values()
        rows = [zip((label, None), *cells, strict=True) for label, cells in self._rows()]
        texts, numbers = zip(*rows, strict=True)
        return Table(
            ("", *(column.name for column in columns)),
            texts,
            title="Options",
            values=numbers,
            colours=("plain", *(column.colour for column in columns)),
            column_offers=((), *(tuple(self._offers(run, renaming)) for run in self._columns)),
        )

    def _rows(self) -> Iterator[tuple[str, Sequence[Cell]]]:
        contenders, scenario = self._contest.contenders, self._scenario
        if contenders[1:]:
            yield "Verdict", [(self._verdict(each), None) for each in contenders]
        runs = [run_cells(run, scenario.currency, scenario.law) for run in self._columns]
        for label in runs[0].figures:
            yield label, [run.figures[label] for run in runs]
        for label in runs[0].assumptions:
            if len(set(cells := [run.assumptions[label] for run in runs])) > 1:
                yield label, cells

    def _verdict(self, contender: Contender) -> str:
        contest, best = self._contest, self._best
        if rival := contest.beaten_by(contender):
            return "cheap to serve" if serves_for_less(contender.run, rival.run) else "poor value"
        if best and contest.is_as_good(contender, best):
            return "best" if contest.cost_alike(contender, self._cheapest) else "best model"
        return "cheapest" if contender is self._cheapest else ""

    def _offers(self, run: Scenario, renaming: Renaming | None) -> Iterator[Offer]:
        scenario, index = self._scenario, self._columns[run].pin
        if index is None:
            yield Offer("Pin this run", pins.pin)
            return
        if run is not scenario:
            yield Offer("Go back to it", partial(pins.go_back_to, index=index))
            if run is not self._contest.contenders[1].run:
                yield Offer("Compare with it", partial(pins.compare_with, index=index))
            if run.law.compares_with(scenario.law):
                yield Offer(MATCH, partial(pins.match_loss, other=run))
        if renaming:
            yield Offer("Rename…", renaming(index))
        yield Offer("Unpin", partial(pins.unpin, index=index))

    def _amount(self, expense: float) -> str:
        return phrases.amount_with_unit(self._scenario, self._contest.unit, expense)

    def _name(self, contender: Contender) -> str:
        """In a sentence, where “$4M more than $1M: 52B” would read as a sum."""
        label = self._label(contender)
        return f"“{label}”" if ":" in label else label

    def _label(self, contender: Contender) -> str:
        name = (column := self._columns[contender.run]).name
        if column.pin is None:
            return THIS_RUN.lower()
        return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"

    def _subject(self, contender: Contender) -> str:
        return THIS_RUN if self._columns[contender.run].pin is None else self._name(contender)
