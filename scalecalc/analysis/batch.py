"""Many runs at once: a scenario whose givens, and price, are arrays."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scalecalc.analysis import quality
from scalecalc.library import known_models
from scalecalc.models.arithmetic import Array, Numbers
from scalecalc.models.frontier import nominal_flops
from scalecalc.scenario.givens import BUDGETS, CLUSTER, OPTIMAL, Field
from scalecalc.scenario.scenario import Scenario
from scalecalc.scenario.solver import intersect
from scalecalc.units import quantities

Mask = NDArray[np.bool_]

_MARGIN = 1e-8  # a run this near a limit is left to the scenario, which rounds before it checks
_REACHED = 1e-12  # how near a search comes to a loss that it can reach


class Batch:
    """The runs that `template` becomes with other givens and prices, by row and column.

    Its figures have a scenario's names. They hold where `is_plain`, and mean nothing elsewhere.
    """

    def __init__(
        self, template: Scenario, varied: Mapping[Field, Array], prices: Array | None = None
    ) -> None:
        self.template, self._prices = template, prices
        self._given: dict[Field, Numbers] = {
            field: value for field, value in template.given.items() if value != OPTIMAL
        }
        self._given |= varied
        if template.cluster.count and Field.GPUS in self._given:
            self._given[Field.GPUS] = template.cluster.count
        self._inputs = [each for each in (*varied.values(), prices) if each is not None]
        self._shape = np.broadcast_shapes(*(values.shape for values in self._inputs))
        self._own_params, tokens = self._solve()  # often one a row, which is less to work on
        self.params, self.tokens = self._spread(self._own_params), self._spread(tokens)

    @property
    def total_params(self) -> Array:
        return self.params * self.template.sparsity

    @property
    def ratio(self) -> Array:
        return self.tokens / self.params

    @cached_property
    def loss(self) -> Array:
        return self.template.effective_law.loss(self._own_params, self.tokens)

    @property
    def flops(self) -> Array:
        return self.template.costing.flops(self._own_params, self.tokens - self.template.trained)

    @cached_property
    def gpu_hours(self) -> Array:
        remaining = self.tokens - self.template.trained
        return self.template.costing.gpu_hours(self._own_params, remaining)

    @property
    def dollars(self) -> Array:
        return self.gpu_hours * (self.template.cluster.gpu.price or np.nan) * self._dearer

    @property
    def days(self) -> Array:
        return self.gpu_hours / self.gpus / 24

    @cached_property
    def gpus(self) -> Array:
        template, cluster, run = (
            self.template,
            self.template.cluster,
            (self._own_params, self.tokens),
        )
        if Field.GPUS not in self._given:
            days = self._given[Field.DAYS]
            return self._spread(template.costing.solved_gpus(*run, self.gpu_hours, days))
        gpus = self._spread(self._given[Field.GPUS])
        if template.is_typed(Field.GPUS) or cluster.count:
            return gpus
        halvings = np.ceil(np.log2(gpus / template.costing.most_useful_gpus(*run)))
        gpus = gpus / np.exp2(np.maximum(halvings, 0))
        size_follows_gpus = Field.DAYS in self._given and Field.PARAMS not in self._given
        return (
            gpus if size_follows_gpus else np.maximum(gpus, cluster.gpus_to_hold(self.total_params))
        )

    @property
    def mmlu(self) -> Numbers:
        return quality.forecast_for(self.template, self.params, self.tokens)

    @property
    def dollars_per_million_tokens(self) -> Array:
        hosting = self.template.hosting
        prices = hosting.per_million(hosting.seconds_per_token(np.asarray(self._own_params)))
        if not hosting.gpu.price:
            return self._spread(np.nan)
        return self._spread(prices if hosting.serving.gpu else prices * self._dearer)

    @property
    def is_plain(self) -> Mask:
        """Where the run is surely possible, and the scenario would make no exception of it."""
        template, sizes, counts = self.template, quantities.PARAMS, quantities.TOKENS
        plain = (
            _within(self.params, sizes.low, sizes.high / template.sparsity)
            & _within(self.tokens, max(counts.low, template.trained), counts.high)
            & _within(self.loss, max(quantities.LOSS.low, template.law.E), quantities.LOSS.high)
        )
        for values in self._inputs:
            plain &= ~np.isnan(values)
        if Field.LOSS in self._given:  # a search that cannot reach it ends as near as it can
            plain &= abs(self.loss / self._given[Field.LOSS] - 1) < _REACHED
        if template.budget_field is Field.DAYS:  # on fewer GPUs, it would be another run
            plain &= self.gpus == self._given[Field.GPUS]
        if model := template.is_model and known_models.named(template.name):  # its score is known
            flops = (
                model.run.nominal_flops if isinstance(model, known_models.Model) else model.flops
            )
            plain &= ~np.isclose(nominal_flops(self.params, self.tokens), flops)
        return plain

    @property
    def _dearer(self) -> Numbers:
        """Each price over the template's."""
        own = self.template.cluster.gpu.price
        return self._prices / own if own and self._prices is not None else 1.0

    def _solve(self) -> tuple[Numbers, Numbers]:
        template, unit, budget = self.template, self.template.budget_field, None
        if unit is Field.DAYS:
            hours = self._given[unit] * 24 * self._given[Field.GPUS]
            budget = template.budget(Field.GPU_HOURS, hours)
        elif unit is Field.DOLLARS:
            budget = template.budget(unit, self._given[unit] / self._dearer)
        elif unit:
            budget = template.budget(unit, self._given[unit])
        known = {f: value for f, value in self._given.items() if f not in (*BUDGETS, *CLUSTER)}
        smaller = not (budget and Field.LOSS in known) or template.is_undersized()
        return intersect(template.effective_law, known, budget, smaller)

    def _spread(self, values: Numbers) -> Array:
        return np.full(self._shape, values, dtype=float)


def _within(values: Array, low: float, high: float) -> Mask:
    return (values > low * (1 + _MARGIN)) & (values < high * (1 - _MARGIN))
