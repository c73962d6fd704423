"""Published rules that are not of the joint form: allocation rules and Kaplan's separate laws."""

from collections.abc import Callable

from msgspec import Struct

from scalecalc.models.arithmetic import Numbers, elementwise
from scalecalc.models.frontier import Run
from scalecalc.models.law import FLOPS_PER_PARAM
from scalecalc.units.quantities import PF_DAY

TOKENS_PER_PARAM = 20.0
KAPLAN_SOURCE = "Kaplan et al. 2020, arXiv 2001.08361"


class Rule(Struct, frozen=True):
    """A way to split a budget that comes with no loss formula."""

    name: str
    formula: str
    source: str
    params: Callable[[float], float]

    def split(self, flops: float) -> Run:
        return Run.of_size(self.params(flops), flops)


TWENTY_TO_ONE = Rule(
    "20 : 1 rule",
    "N = √(C/120), D = 20·N",
    "Hoffmann et al. 2022, arXiv 2203.15556",
    lambda flops: (flops / (FLOPS_PER_PARAM * TOKENS_PER_PARAM)) ** 0.5,
)
KAPLAN = Rule(
    "Kaplan rule",
    "N = 1.3e9·(C/2 in PF-days)^0.73",
    f"{KAPLAN_SOURCE}, Table 6",
    lambda flops: 1.3e9 * (flops / 2 / PF_DAY) ** 0.73,  # the paper's C is half of what is spent
)
LLAMA_3 = Rule(
    "Llama 3 rule",
    "D = 0.299·C^0.537",
    "Llama 3 report, arXiv 2407.21783, Figure 3",
    lambda flops: flops / (FLOPS_PER_PARAM * 0.299 * flops**0.537),
)
RULES = (TWENTY_TO_ONE, KAPLAN, LLAMA_3)


class PowerLaw(Struct, frozen=True):
    """L = (scale / x)^exponent, which holds when nothing but x limits the run."""

    scale: float
    exponent: float

    @elementwise
    def loss(self, x: Numbers) -> Numbers:
        return (self.scale / x) ** self.exponent


KAPLAN_BY_PARAMS = PowerLaw(8.8e13, 0.076)
KAPLAN_BY_TOKENS = PowerLaw(5.4e13, 0.095)
KAPLAN_BY_FLOPS = PowerLaw(3.1e8 * PF_DAY, 0.050)  # the paper's scale is in PF-days

LEGAL_THRESHOLDS = {"EU AI Act": 1e25, "California SB 53": 1e26, "New York RAISE Act": 1e26}
LEGAL_SOURCE = (
    "EU AI Act, Art. 51(2): above 1e25 FLOPs. California SB 53, and New York's RAISE Act "
    "(second-hand): above 1e26 FLOPs"
)
