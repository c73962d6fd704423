"""From a sheet of runs to a law for each recipe in it, and the gaps between those."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from scalecalc.analysis.recipes import Grouping, grouping, runs_by_recipe
from scalecalc.analysis.sheet import Sheet
from scalecalc.errors import InputError
from scalecalc.fitting.bootstrap import RESAMPLES
from scalecalc.fitting.forms import FitForm
from scalecalc.fitting.lawfit import LawFit, fit_law
from scalecalc.fitting.optimizer import Progress, ignore_progress, stage
from scalecalc.models.arithmetic import Array
from scalecalc.models.frontier import nominal_flops
from scalecalc.models.law import Law
from scalecalc.tables.measures import quoted
from scalecalc.tables.runs import Runs, outdone

if TYPE_CHECKING:
    from scalecalc.fitting.recipes import Gap

FORM_NAMES: dict[FitForm, str] = {"default": "Best forecast", "chinchilla": "Published recipe"}

_LONGEST_NAME = 100
_SWEEP_SHARE = 0.25  # of runs that repeat another, from which the table looks like a sweep


@dataclass(frozen=True, eq=False)
class RecipeFit:
    name: str  # empty in a table that is not split
    runs: Runs
    fit: LawFit
    law: Law  # the fit's, with its name and its data

    @property
    def flops(self) -> Array:
        return nominal_flops(self.runs.params, self.runs.tokens)

    @property
    def outliers(self) -> NDArray[np.intp]:
        """As rows of the table."""
        return self.runs.rows[np.sort(self.fit.outliers)]

    @property
    def typical_miss(self) -> float:
        return float(np.median(np.abs(self.fit.residuals)))

    @property
    def sweep_repeats(self) -> int:
        """The runs that another of their size and tokens beats, if they are many."""
        repeats = len(outdone(self.runs))
        return repeats if repeats >= _SWEEP_SHARE * len(self.runs.loss) else 0


@dataclass(frozen=True, eq=False)
class Matchup:
    """The compute that `against` needs to match `recipe`."""

    recipe: RecipeFit
    against: RecipeFit
    gap: "Gap | None"  # None if they reach no loss in common
    is_clear: bool

    @classmethod
    def of(cls, recipe: RecipeFit, against: RecipeFit, among: int) -> "Matchup":
        from scalecalc.fitting.recipes import Sample, gap_between  # which loads SciPy

        ours, theirs = (
            Sample(each.law, each.runs.params, each.runs.tokens, each.runs.loss)
            for each in (recipe, against)
        )
        gap = gap_between(ours, theirs)
        return cls(recipe, against, gap, bool(gap and gap.is_clear(among)))

    @property
    def multiplier(self) -> float:
        return self.gap.stated.value if self.gap else 0.0


@dataclass(frozen=True, eq=False)
class Fitted:
    """A sheet's fit, with all that does not depend on the scenario."""

    sheet: Sheet
    runs: Runs  # of every recipe
    grouping: Grouping
    recipes: tuple[RecipeFit, ...]
    refused: dict[str, str]  # why each other recipe has no law
    chosen: RecipeFit
    matchups: tuple[Matchup, ...]  # each other recipe against the chosen one
    verdict: Matchup | None  # the chosen one and its strongest rival, with the better one first

    @property
    def law(self) -> Law:
        return self.chosen.law


def fit_sheet(sheet: Sheet, runs: Runs, progress: Progress = ignore_progress) -> Fitted:
    """`runs` are the sheet's. A recipe that gives no law is set aside, unless none gives one."""
    found = grouping(sheet, runs)
    parts = runs_by_recipe(sheet, runs, found.column)
    data = sheet.data_name(runs)
    # Resampling is most of a fit's time, and the gaps between recipes do not rest on it.
    resamples = RESAMPLES if len(parts) == 1 else RESAMPLES // 2
    recipes, refused = [], {}
    for done, (name, part) in enumerate(parts.items()):
        report = stage(progress, done / len(parts), (done + 1) / len(parts))
        try:
            fit = fit_law(
                part.params, part.tokens, part.loss, sheet.form, report, resamples, runs.listed
            )
        except InputError as error:
            refused[name] = str(error)
        else:
            recipes.append(RecipeFit(name, part, fit, _named_law(fit, part, name, sheet, data)))
    if not recipes:
        raise InputError(" ".join([_refusal(sheet, found, refused), *runs.notes]))

    chosen = next((each for each in recipes if each.name == sheet.recipe), recipes[0])
    rivals = [each for each in recipes if each is not chosen]
    matchups = tuple(Matchup.of(rival, chosen, len(rivals)) for rival in rivals)
    verdict = max(matchups, key=lambda matchup: matchup.multiplier, default=None)
    if verdict and verdict.gap and verdict.multiplier < 1:
        verdict = Matchup.of(chosen, verdict.recipe, len(rivals))
    return Fitted(sheet, runs, found, tuple(recipes), refused, chosen, matchups, verdict)


def _named_law(fit: LawFit, runs: Runs, recipe: str, sheet: Sheet, data: str) -> Law:
    whose = f"{recipe} in {sheet.origin}" if recipe else sheet.origin
    totals = runs.params if runs.total_params is None else runs.total_params
    return replace(
        fit.law,
        name=f"Fit to {whose}"[:_LONGEST_NAME],
        data=data,
        source=f"{FORM_NAMES[sheet.form].lower()} fit to {len(runs.loss):,} runs in {whose}",
        sparsity=max(float(np.nanmedian(totals / runs.params)), 1.0),
    )


def _refusal(sheet: Sheet, found: Grouping, refused: dict[str, str]) -> str:
    name, reason = next(iter(refused.items()))
    if found.column is None or not name:
        return reason
    column = quoted([sheet.table.header[found.column]])
    return f"Split by {column}, no recipe gives a law. For {quoted([name])}: {reason}"
