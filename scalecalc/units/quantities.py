"""Every kind of quantity that a user can type: its units, its limits and how it prints."""

import math
import re
import sys
from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from scalecalc.errors import InputError
from scalecalc.units import fmt
from scalecalc.units.expression import MAX_LENGTH, SCALES, UnreadableError, evaluate, normalize

PF_DAY = 8.64e19
DAYS_PER_MONTH = 365 / 12

_RELATIVE = re.compile(r"[x*/+]|-.*%$")
_RANGE = re.compile(r"(.*\d.*?)(?:\bto\b|\.\.|(?<!e)-)(.*\d.*)")
_ARITHMETIC = re.compile(r"[*(^+]|\dx|/\s*\d")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}\.\d{3}(?![\de])")
_GROUPED = re.compile(r"[.,]\d{3}")  # perhaps, unless that is the decimal point
_EXPERTS_NAME = re.compile(r"\d\s*[x×]\s*[\d.,]+\s*[bm]", re.IGNORECASE)
_TIMES = r"[x*]$"
_LADDER = (1, 1.5, 2, 3, 5, 7)


def is_relative(text: object) -> bool:
    """Whether `text` changes the present value (`x2`, `+10%`) instead of replacing it."""
    return isinstance(text, str) and bool(_RELATIVE.match(normalize(text)))


class SuggestionError(InputError):
    """Text that cannot be taken as it is, with what it is likely to mean."""

    def __init__(self, message: str, *meanings: str) -> None:
        super().__init__(message)
        self.meanings = meanings


class Kind(Struct, frozen=True, eq=False):
    """
    >>> PARAMS.parse("70 bn"), TOKENS.parse("x2", present=1.4e12), LOSS.parse("1,950")
    (70000000000.0, 2800000000000.0, 1.95)
    """

    noun: str
    example: str
    low: float
    high: float
    format: Callable[[float], str]
    units: Mapping[str, float]
    increment: float | None = None  # of Up and Down; without one they climb a ladder
    whole: bool = False
    share: bool = False  # a bare 40 means 40%
    likely_suffix: Callable[[float], str] | None = None  # for a number too small to be meant
    filler: str = ""  # a pattern for what people add that changes nothing, such as `/h`
    in_thousands: bool = False  # it often is, so `250.000` may not mean 250
    is_size: bool = False  # of a model, where `8x7B` is a name and no product

    def parse(self, text: str | float, present: float | None = None) -> float:
        """Read typed text, or check a number. `present` is what a relative edit changes."""
        if not isinstance(text, str) and abs(text) <= sys.float_info.max:
            return self.check(self._as_share(float(text)))
        if re.search("[$€£¥₹₩]", str(text)):
            raise InputError("This is not an amount of money: did you mean to type it in Cost?")
        typed = re.sub(self.filler, "", normalize(str(text))).strip()
        if self.is_size and _EXPERTS_NAME.search(str(text)[:MAX_LENGTH]):
            raise InputError(
                "Experts share layers, so this does not give a size. Type total and active "
                "parameters, as in 47B-A13B."
            )
        if _RANGE.fullmatch(typed[:MAX_LENGTH]) and not _ARITHMETIC.search(typed):
            raise InputError(f"{self.noun} takes one value, not a range.")
        try:
            if present is not None and is_relative(typed):
                return self.check(self._relative(typed, present))
            usual = self._absolute(typed)
            other = self._absolute(typed, decimal_comma=True) if _GROUPED.search(typed) else usual
        except UnreadableError as error:
            raise InputError(self._unreadable(str(text), str(error))) from None
        # A loss of "1,950" and "1.024" GPUs each have only one plausible reading.
        if self._allows(other) and not self._allows(usual):
            return other
        if self.in_thousands and self._allows(other) and _THOUSANDS_OR_DECIMALS.match(typed):
            self._refuse_if_ambiguous(typed, usual, other)
        return self.check(usual)

    def parse_range(self, text: str | float) -> tuple[float, float] | None:
        """The ends of `30 to 45%` or `$2-$4`, or None if `text` is not a range."""
        typed = normalize(str(text))
        if len(typed) > 60 or not (ends := _RANGE.fullmatch(typed)):
            return None
        first, last = ends.groups()
        if "%" in last and "%" not in first:
            first += "%"
        low, high = sorted((self.parse(first), self.parse(last)))
        return low, high

    def format_range(self, low: float, high: float) -> str:
        return f"{self.format(low).removesuffix('%')} to {self.format(high)}"

    def check(self, value: float) -> float:
        if self._allows(value):
            return value
        if self.low <= value <= self.high:
            raise InputError(f"{self.noun} must be a whole number.")
        if value > self.high:
            raise InputError(f"{self.noun} cannot be above {self.format(self.high)}.")
        if not value > 0:
            least = "above zero" if self.low else "zero or more"
            raise InputError(f"{self.noun} must be {least}.")
        if self.likely_suffix and 0.1 <= value < 1e4:
            meant = f"{value:,g}{self.likely_suffix(value)}"
            raise SuggestionError(f"{value:,g} is too few: did you mean {meant}?", meant)
        raise InputError(f"{self.noun} cannot be below {self.format(self.low)}.")

    def check_optional(self, value: float | None) -> None:
        if value is not None:
            self.check(value)

    def step(self, value: float, direction: int) -> float:
        """The next round value above (1) or below (-1), within the limits."""
        if self.increment:
            nearby = [(round(value / self.increment) + i) * self.increment for i in (-1, 0, 1)]
        elif value <= 0:
            nearby = [1]
        elif self.whole:
            nearby = [2.0 ** (round(math.log2(value)) + i) for i in (-1, 0, 1)]
        else:
            decade = math.floor(math.log10(value))
            nearby = [rung * 10.0 ** (decade + i) for i in (-1, 0, 1) for rung in _LADDER]
        hair = (self.increment or value) * 2e-4  # a step too small to see is no step
        beyond = (v for v in nearby[::direction] if (v - value) * direction > hair)
        return float(min(max(fmt.rounded(next(beyond, value), 12), self.low), self.high))

    def _allows(self, value: float) -> bool:
        return self.low <= value <= self.high and not (self.whole and value % 1)

    def _absolute(self, typed: str, decimal_comma: bool = False) -> float:
        value = evaluate(typed, self.units, decimal_comma)
        return value if "%" in typed else self._as_share(value)

    def _refuse_if_ambiguous(self, typed: str, usual: float, other: float) -> None:
        large, small = self.format(other), self.format(usual)
        # With a scale, `1.500M` is plain enough; and a rate of 1.365 has no other spelling.
        if usual == other or usual >= 1000 or small == typed:
            return
        if fmt.rounded(other) != other:
            large = re.sub(r"\d.*", f"{other:,.0f}", large)
        raise SuggestionError(f"“{typed}” could mean {large} or {small}.", large, small)

    def _as_share(self, value: float) -> float:
        if not self.share or value < 1:
            return value
        if value == 1:
            raise InputError("1 could mean 1% or 100%: type the % sign.")
        return value / 100

    def _relative(self, typed: str, present: float) -> float:
        operator, rest = typed[0], typed[1:]
        if operator in "x*/" or rest.endswith("%"):
            value = present * evaluate(f"1{typed}", {"%": 0.01})
        else:
            value = present + self._absolute(rest)
        return float(round(value)) if self.whole and value < math.inf else value

    def _unreadable(self, text: str, word: str) -> str:
        if not text.strip():
            return f"Type a value, such as {self.example}."
        if word == "m" and "months" in self.units:
            return f"“{text.strip()}” could mean minutes or months: type “min” or “months”."
        return f"“{text.strip()[:40]}” is not a value for this: try something like {self.example}."


def split_experts(text: str) -> tuple[str, float | None]:
    """The active part of a size such as `671B-A37B`, and its total; a plain size has no total."""
    parts = re.fullmatch(r"(.{1,60}?)[- /]+a(\d.*)", normalize(text))
    return (parts[2], PARAMS.parse(parts[1])) if parts else (text, None)


def _words(factor: float, *words: str) -> dict[str, float]:
    return {word + plural: factor for word in words for plural in ("", "s")}


_PREFIXES = {"": 1, "g": 1e9, "t": 1e12, "p": 1e15, "e": 1e18, "z": 1e21, "y": 1e24}
_PREFIXES |= {"tera": 1e12, "peta": 1e15, "exa": 1e18, "zetta": 1e21, "yotta": 1e24}
_FLOP_UNITS = {f"{p}flop{s}": size for p, size in _PREFIXES.items() for s in ("", "s")}
_PF_DAYS = [
    p + day for p in ("pf", "pflop", "petaflop") for day in ("day", "-day", "sday", "s-day")
]
_TIME_UNITS = {
    **_words(1 / 86400, "sec", "second"),
    **_words(1 / 1440, "min", "minute"),
    **_words(1 / 24, "hr", "hour"),
    **_words(1, "day"),
    **_words(7, "wk", "week"),
    **_words(DAYS_PER_MONTH, "mo", "month"),
    **_words(365, "yr", "year"),
    "s": 1 / 86400,
    "h": 1 / 24,
    "d": 1,
    "w": 7,
    "y": 365,
}


def _counting(*words: str) -> dict[str, float]:
    return {**SCALES, **_words(1, *words)}


PARAMS = Kind(
    "Parameters", "70B", 1e4, 1e15, fmt.count, _counting("param", "parameter"), is_size=True,
    likely_suffix=lambda value: "B" if value < 1000 else "M",
)  # fmt: skip
TOKENS = Kind(
    "Tokens", "15T", 1e4, 1e19, fmt.count, _counting("tok", "token"),
    likely_suffix=lambda value: "T" if value < 100 else "B",
)  # fmt: skip
RATIO = Kind(
    "Tokens per parameter", "20, or optimal", 1e-12, 1e16, fmt.number, SCALES, filler=_TIMES
)
LOSS = Kind("Loss", "1.95", 1e-3, 500, fmt.loss, _words(1, "nat"), increment=0.01)
FLOPS = Kind(
    "Compute", "5.88e23", 1e8, 1e40, fmt.scientific,
    {**SCALES, **_FLOP_UNITS, **_words(PF_DAY, *_PF_DAYS)}, filler=r"/s(?=[- ]day)| (?=day)",
)  # fmt: skip
GPU_HOURS = Kind(
    "GPU-hours", "4.4M", 1e-18, 1e30, fmt.count, _counting("h", "hr", "hour", "gpu", "gpu-hour"),
    in_thousands=True,
)  # fmt: skip
DOLLARS = Kind("Cost", "$10M", 1e-20, 1e30, fmt.money, SCALES, in_thousands=True)
DAYS = Kind("Duration", "30 days or 6 weeks", 1e-24, 1e30, fmt.duration, _TIME_UNITS)

GPUS_PER_NODE = 8
GPUS = Kind(
    "The number of GPUs", "1,024", 1, 1e9, fmt.whole,
    _counting("gpu") | _words(GPUS_PER_NODE, "node"), whole=True, in_thousands=True,
)  # fmt: skip
MFU = Kind("MFU", "40%", 1e-4, 1, fmt.percent, {"%": 0.01}, increment=0.01, share=True)
PRICE = Kind("The price per GPU-hour", "$3.50", 1e-3, 199, fmt.money, SCALES, increment=0.1)
API_PRICE = Kind("The price per million tokens", "$0.60", 0, 1e4, fmt.money, SCALES, increment=0.05)
RATE = Kind("The exchange rate", "0.91", 1e-6, 1e7, "{:,.6g}".format, SCALES, in_thousands=True)
DEADLINE = replace(DAYS, noun="The deadline", low=fmt.rounded(1 / 1440, 15), high=36_500)
TFLOPS = Kind(
    "The peak in TFLOPS", "990", 0.1, 1e6, "{:,.7g}".format,
    {unit: size / 1e12 for unit, size in _FLOP_UNITS.items()},
)  # fmt: skip
MEMORY = Kind(
    "Memory in GB", "80", 1, 1e6, "{:,.7g}".format, {"gb": 1, "gib": 2**30 / 1e9, "tb": 1e3}
)
BANDWIDTH = Kind(
    "Bandwidth in GB/s", "3,350", 10, 1e8, "{:,.7g}".format, {"gb": 1, "tb": 1e3}, filler="/s$",
    in_thousands=True,
)  # fmt: skip
THROUGHPUT = Kind(
    "Tokens per second", "8,000", 1e-3, 1e12, fmt.count, _counting("tok", "token"),
    filler=r"/s(ec)?(/gpu)?$", in_thousands=True,
)  # fmt: skip
CONTEXT = Kind(
    "The context length", "8,192 or 128k", 16, 1e9, fmt.whole,
    {"k": 2**10, "m": 2**20, **_words(1, "token")},  # a 128k context is 131,072 tokens
    whole=True,
)  # fmt: skip

SERVED = replace(TOKENS, noun="Tokens served", example="10T", high=1e20)
SHARE = replace(MFU, noun="A share", example="80%", low=0, increment=0.05)
LOAD = replace(SHARE, noun="The load", example="70%", low=0.01)
REQUESTS = Kind(
    "Requests a day", "10M", 1, 1e12, fmt.count, _counting("request"), in_thousands=True
)
REQUEST_TOKENS = Kind(
    "Tokens in a request", "1,000", 0, 1e8, fmt.number, _counting("token"), in_thousands=True
)
MONTHS = Kind(
    "The number of months", "12", 0.1, 600, fmt.number,
    {unit: days / DAYS_PER_MONTH for unit, days in _TIME_UNITS.items()}, increment=1,
)  # fmt: skip

MULTIPLIER = Kind("The multiplier", "3", 1, 999, fmt.number, {}, increment=0.5, filler=_TIMES)
WATTS = Kind("Power in watts", "700", 1, 1e5, "{:,g}".format, {"w": 1, "kw": 1e3}, increment=50)
PUE = Kind("PUE", "1.1", 1, 5, fmt.number, {}, increment=0.05)
CARBON = Kind("kg CO2e per kWh", "0.385", 0, 2, fmt.number, {"kg": 1, "g": 1e-3}, increment=0.05)

SCORE = replace(SHARE, noun="A score", example="90%", increment=0.01)
ANSWER_TOKENS = Kind("The answer's length", "6", 1, 100, fmt.whole, _words(1, "token"), 1, True)

BITS = Kind("Bits per weight", "16, 8 or 4", 4, 16, fmt.whole, _words(1, "bit"), whole=True)
CONSTANT = Kind("A constant", "0.34", 0, 1e300, "{:.6g}".format, SCALES)
NUMBER = Kind("This", "1.5 or 124M", 0, 1e300, "{:.10g}".format, SCALES)
