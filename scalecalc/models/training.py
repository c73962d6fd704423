"""Published rules for a run's peak learning rate and batch size: the starting point of a sweep."""

from msgspec import Struct

from scalecalc.models.arithmetic import Numbers, elementwise
from scalecalc.models.frontier import nominal_flops


class Monomial(Struct, frozen=True):
    """scale · N^params · (total N)^total_params · D^tokens · C^flops, where C = 6·N·D."""

    scale: float
    params: float = 0.0
    total_params: float = 0.0
    tokens: float = 0.0
    flops: float = 0.0

    @elementwise
    def at(self, params: Numbers, total_params: Numbers, tokens: Numbers) -> Numbers:
        by_size: Numbers = params**self.params * total_params**self.total_params
        by_length: Numbers = tokens**self.tokens * nominal_flops(params, tokens) ** self.flops
        return self.scale * by_size * by_length


class TrainingRule(Struct, frozen=True):
    name: str
    source: str
    learning_rate: Monomial
    batch_tokens: Monomial


OPEN_EURO_LLM = TrainingRule(
    "OpenEuroLLM",
    "OpenEuroLLM 2026, OpenEuroLLM/dense_english_scaling_laws",
    Monomial(0.371396, params=-0.4171, tokens=0.0862),
    Monomial(4096 * 9.901e-5, params=0.1451, tokens=0.46),
)
STEP_LAW = TrainingRule(
    "Step Law",
    "Li et al. 2025, arXiv 2503.04715",
    Monomial(1.79, total_params=-0.713, tokens=0.307),
    Monomial(0.58, tokens=0.571),
)
DEEPSEEK = TrainingRule(
    "DeepSeek LLM",
    "DeepSeek LLM report, second-hand",
    Monomial(0.3118, flops=-0.125),
    Monomial(0.292, flops=0.3271),
)
LING = TrainingRule(
    "Ling",
    "Ling team 2025, arXiv 2507.17702, for mixtures of experts",
    Monomial(1.1576, flops=-0.1529),
    Monomial(0.0694, flops=0.3644),
)

# The first leads. Its rate errs low, which costs a quarter of what erring high does. On a
# mixture's active parameters it also comes closer to the best of Step Law's grids than Ling's.
DENSE_RULES = (OPEN_EURO_LLM, STEP_LAW, DEEPSEEK)
MIXTURE_RULES = (*DENSE_RULES, LING)


class TrainingSettings(Struct, frozen=True):
    """What the lead rule gives, and the lowest and highest that any rule does."""

    learning_rate: float
    batch_tokens: float
    steps: float
    learning_rate_range: tuple[float, float]
    batch_range: tuple[float, float]
    rule: str


def rules_for(params: float, total_params: float) -> tuple[TrainingRule, ...]:
    """The rules that apply to a model, with the lead rule first."""
    return MIXTURE_RULES if total_params > params else DENSE_RULES


def settings_for(params: float, total_params: float, tokens: float) -> TrainingSettings:
    """The settings for a run. `params` counts the active parameters.

    >>> settings = settings_for(7e9, 7e9, 1.4e12)
    >>> f"{settings.learning_rate:.2e} and {settings.batch_tokens:.1e} tokens, by {settings.rule}"
    '3.24e-04 and 4.2e+06 tokens, by OpenEuroLLM'
    """
    rules = rules_for(params, total_params)
    rates = [rule.learning_rate.at(params, total_params, tokens) for rule in rules]
    batches = [min(rule.batch_tokens.at(params, total_params, tokens), tokens) for rule in rules]
    return TrainingSettings(
        learning_rate=rates[0],
        batch_tokens=batches[0],
        steps=tokens / batches[0],
        learning_rate_range=(min(rates), max(rates)),
        batch_range=(min(batches), max(batches)),
        rule=rules[0].name,
    )
