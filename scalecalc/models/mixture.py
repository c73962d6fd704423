"""A law for a model of another sparsity than those that it was fitted on."""

from scalecalc.models.arithmetic import Numbers, anywhere, elementwise
from scalecalc.models.experts import dense_factor
from scalecalc.models.law import Law, LossModel


class WithExperts(LossModel, frozen=True, cache_hash=True):
    """Each active parameter counts as `factor` of those in the law inside."""

    inner: LossModel
    factor: Numbers

    @property
    def plain(self) -> Law:
        return self.inner.plain

    @property
    def has_limited_data(self) -> bool:
        return self.inner.has_limited_data

    @elementwise
    def effective_params(self, params: Numbers) -> Numbers:
        return self.inner.effective_params(params * self.factor)

    @elementwise
    def effective_tokens(self, tokens: Numbers) -> Numbers:
        return self.inner.effective_tokens(tokens)

    @elementwise
    def actual_params(self, effective: Numbers) -> Numbers:
        return self.inner.actual_params(effective) / self.factor

    @elementwise
    def actual_tokens(self, effective: Numbers) -> Numbers:
        return self.inner.actual_tokens(effective)

    @elementwise
    def exchange_rate(self, params: Numbers, tokens: Numbers) -> Numbers:
        return self.inner.exchange_rate(params * self.factor, tokens)

    def optimum(self, flops: Numbers) -> tuple[Numbers, Numbers]:
        params, tokens = self.inner.optimum(flops * self.factor)
        return params / self.factor, tokens


def at_sparsity(law: LossModel, sparsity: Numbers) -> LossModel:
    """A law that was fitted on mixtures already holds their gain, which must not count twice."""
    own = law.plain.sparsity
    if not anywhere(sparsity != own):
        return law
    return WithExperts(law, dense_factor(sparsity) / dense_factor(own))
