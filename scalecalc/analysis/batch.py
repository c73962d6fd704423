"""Many runs at once: a scenario in which some givens and assumptions are arrays."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from scalecalc.analysis import quality
from scalecalc.library import known_models
from scalecalc.models.arithmetic import Array, Mask, Numbers
from scalecalc.models.frontier import nominal_flops
from scalecalc.models.hosting import Hosting
from scalecalc.models.law import MAX_SPARSITY
from scalecalc.models.limited_data import limit_data
from scalecalc.models.mixture import at_sparsity
from scalecalc.scenario.givens import BUDGETS, CLUSTER, OPTIMAL, Field
from scalecalc.scenario.scenario import MAX_LOSS, Scenario
from scalecalc.scenario.setting import RunSetting, Setting
from scalecalc.scenario.settings import CONTEXT, MFU, PRICE, RUN, TOTAL_PARAMS, UNIQUE_TOKENS
from scalecalc.scenario.solver import intersect
from scalecalc.units import quantities

ASSUMPTIONS = (PRICE, MFU, CONTEXT, UNIQUE_TOKENS, TOTAL_PARAMS)  # that a batch can vary

_MARGIN = 1e-8  # a run this near a limit is left to the scenario, which rounds before it checks
_REACHED = 1e-12  # how near a search comes to a loss that it can reach


class Batch:
    """The runs that `template` becomes with other values of some settings, by row and column.

    Its figures have a scenario's names. They hold where `is_plain`, and mean nothing elsewhere.
    """

    def __init__(self, template: Scenario, varied: Mapping[Setting, Array]) -> None:
        self.template, self._varied = template, varied
        self._shape = np.broadcast_shapes(*(values.shape for values in varied.values()))
        self._given: dict[Field, Numbers] = {
            field: value for field, value in template.given.items() if value != OPTIMAL
        }
        self._given |= {each.field: varied[each] for each in RUN if each in varied}
        if template.cluster.count and Field.GPUS in self._given:
            self._given[Field.GPUS] = template.cluster.count
        self._dearer, self._slower = (
            self._over_the_template(PRICE),
            1 / self._over_the_template(MFU),
        )

        self._sparsity: Numbers = template.sparsity
        if TOTAL_PARAMS in varied:
            self._sparsity = varied[TOTAL_PARAMS] / self._given[Field.PARAMS]
        law = template.data_law
        if UNIQUE_TOKENS in varied:
            law = limit_data(template.law, varied[UNIQUE_TOKENS])
        self._law = at_sparsity(law, self._sparsity)
        context = varied.get(CONTEXT, template.context)
        self._costing = replace(template.costing, sparsity=self._sparsity, context=context)

        self._own_params, tokens = self._solve()  # often one a row, which is less to work on
        self.params, self.tokens = self._spread(self._own_params), self._spread(tokens)

    @staticmethod
    def can_vary(template: Scenario, setting: Setting) -> bool:
        """Whether the template has a place for it, and other values change nothing else."""
        if setting in (CONTEXT, UNIQUE_TOKENS):  # they move the optimum between two solutions
            return not (Field.LOSS in template.given and template.budget_field)
        if not isinstance(setting, RunSetting):
            return True
        if setting.field is Field.GPUS and template.cluster.count:
            return False
        return setting.field in template.given

    @property
    def total_params(self) -> Array:
        return self.params * self._sparsity

    @property
    def ratio(self) -> Array:
        return self.tokens / self.params

    @cached_property
    def loss(self) -> Array:
        return self._law.loss(self._own_params, self.tokens)

    @property
    def flops(self) -> Array:
        return self._costing.flops(self._own_params, self.tokens - self.template.trained)

    @cached_property
    def gpu_hours(self) -> Array:
        remaining = self.tokens - self.template.trained
        return self._costing.gpu_hours(self._own_params, remaining) * self._slower

    @property
    def dollars(self) -> Array:
        return self.gpu_hours * (self.template.cluster.gpu.price or np.nan) * self._dearer

    @property
    def days(self) -> Array:
        return self.gpu_hours / self.gpus / 24

    @cached_property
    def gpus(self) -> Array:
        template, run = self.template, (self._own_params, self.tokens)
        if Field.GPUS not in self._given:
            days = self._given[Field.DAYS]
            return self._spread(self._costing.solved_gpus(*run, self.gpu_hours, days))
        gpus = self._spread(self._given[Field.GPUS])
        if template.has_own_gpus:
            return gpus
        halvings = np.ceil(np.log2(gpus / self._costing.most_useful_gpus(*run)))
        gpus = gpus / np.exp2(np.maximum(halvings, 0))
        fewest = template.cluster.gpus_to_hold(self.total_params)
        return gpus if template.size_follows_gpus else np.maximum(gpus, fewest)

    @property
    def mmlu(self) -> Numbers:
        if self._published_score:
            return self._published_score
        return quality.forecast_for(self._law, self._sparsity, self.params, self.tokens)

    @property
    def dollars_per_million_tokens(self) -> Array:
        hosting = Hosting(self.template.serving, self._costing)
        if not hosting.gpu.price:
            return self._spread(np.nan)
        prices = hosting.per_million(hosting.seconds_per_token(np.asarray(self._own_params)))
        return self._spread(prices if hosting.serving.gpu else prices * self._dearer)

    @property
    def is_impossible(self) -> Mask:
        """Where there is surely no run."""
        return ~self._is_within_limits(to_spare=-_MARGIN, loss_error=_MARGIN)

    @property
    def is_plain(self) -> Mask:
        """Where the run is surely possible, and the scenario would make no exception of it."""
        template, plain = (
            self.template,
            self._is_within_limits(to_spare=_MARGIN, loss_error=_REACHED),
        )
        if template.budget_field is Field.DAYS:  # on fewer GPUs, it would be another run
            plain &= self.gpus == self._given[Field.GPUS]
        model = template.is_model and known_models.named(template.name)
        if model and not self._published_score:  # a run that is that model has its score
            for flops in (nominal_flops(self.params, self.tokens), self.flops):
                plain &= ~np.isclose(flops, model.flops)
        return plain

    def _is_within_limits(self, to_spare: float, loss_error: float) -> Mask:
        """Both are shares. With less than nothing `to_spare`, a run may just pass a limit."""

        def within(values: Numbers, low: float, high: float) -> Mask:
            return np.logical_and(values > low * (1 + to_spare), values < high * (1 - to_spare))

        template, sizes, counts = self.template, quantities.PARAMS, quantities.TOKENS
        possible = (
            within(self.params, sizes.low, sizes.high)
            & within(self.total_params, sizes.low, sizes.high)
            & within(self.tokens, max(counts.low, template.trained), counts.high)
            & within(self.loss, max(quantities.LOSS.low, template.law.E), MAX_LOSS)
        )
        if TOTAL_PARAMS in self._varied:
            possible &= within(self._sparsity, 1, MAX_SPARSITY) | (self._sparsity == 1)
        for values in self._varied.values():
            possible &= ~np.isnan(values)
        if Field.LOSS in self._given:  # a search that cannot reach it ends as near as it can
            possible &= abs(self.loss / self._given[Field.LOSS] - 1) < loss_error
        return possible

    @cached_property
    def _published_score(self) -> float | None:
        """That of the well-known model that every one of these runs is, if they are."""
        template, is_same = self.template, self._varied.keys() <= {PRICE, MFU, CONTEXT}
        return quality.published_score(template) if is_same and not template.budget_field else None

    def _over_the_template(self, setting: Setting) -> Numbers:
        own = setting in self._varied and setting.get(self.template)
        return self._varied[setting] / own if own else 1.0

    def _solve(self) -> tuple[Numbers, Numbers]:
        template, unit, budget = self.template, self.template.budget_field, None
        if unit:
            amount = self._given[unit]
            if unit is Field.DAYS:
                unit, amount = Field.GPU_HOURS, amount * 24 * self._given[Field.GPUS]
            if unit is not Field.FLOPS:  # as much as buys the same at the template's figures
                amount = amount / self._slower / (self._dearer if unit is Field.DOLLARS else 1)
            budget = template.budget(unit, amount, self._costing)
        known = {f: value for f, value in self._given.items() if f not in (*BUDGETS, *CLUSTER)}
        smaller = not (budget and Field.LOSS in known) or template.is_undersized()
        return intersect(self._law, known, budget, smaller)

    def _spread(self, values: Numbers) -> Array:
        return np.full(self._shape, values, dtype=float)
