"""Prints every figure, to three significant digits, in a form that `quantities` reads back."""

import math
import re
from functools import lru_cache

_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
_SHORT_TIMES = ((1, "day"), (24, "hour"), (24 * 60, "minute"), (24 * 3600, "second"))
_remembered = lru_cache(maxsize=256)  # an answer repeats its figures, and most outlast an edit


def rounded(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")


def rounded_down(value: float, digits: int) -> float:
    step = 10.0 ** (math.floor(math.log10(value)) + 1 - digits)
    return math.floor(value / step * (1 + 1e-12)) * step


def scientific(value: float) -> str:
    """
    >>> scientific(6.3e24)
    '6.3e24'
    """
    if not math.isfinite(value):
        return str(value).replace("inf", "∞")
    mantissa, exponent = f"{value:.2e}".split("e")
    return f"{float(mantissa):g}e{int(exponent)}"


@_remembered
def number(value: float) -> str:
    """
    >>> number(1875), number(1.714), number(2e-7)
    ('1,880', '1.71', '2e-7')
    """
    value = rounded(value)
    if value and not 1e-4 <= abs(value) < 1e6:
        return scientific(value)
    return f"{value:,g}"


@_remembered
def count(value: float) -> str:
    """
    >>> count(70e9), count(999.7e9), count(1e15)
    ('70B', '1T', '1,000T')
    """
    value = rounded(value)
    if abs(value) >= 1e17:
        return scientific(value)
    for size, suffix in _SUFFIXES:
        if abs(value) >= size:
            return number(value / size) + suffix
    return number(value)


def whole(value: float) -> str:
    """A number of things that is ordered exactly, such as GPUs."""
    return f"{value:,.0f}" if value < 1e10 else count(value)


def rough_count(amount: float) -> str:
    return count(rounded(amount, 2))


@_remembered
def money(value: float, sign: str = "$") -> str:
    """
    >>> money(15_467_172), money(3.5, "€"), money(0.0123)
    ('$15.5M', '€3.50', '$0.0123')
    """
    value = rounded(value)
    in_cents = value < 100 and value == round(value, 2) and (value < 10 or value % 1)
    return f"{sign}{value:.2f}" if in_cents else f"{sign}{count(value)}"


@_remembered
def duration(days: float) -> str:
    """
    >>> duration(179.8), duration(0.5), duration(1)
    ('180 days', '12 hours', '1 day')
    """
    per_day, unit = next((t for t in _SHORT_TIMES if rounded(days * t[0]) >= 1), _SHORT_TIMES[-1])
    amount = number(days * per_day)
    return f"{amount} {unit}{'' if amount == '1' else 's'}"


def span(days: float) -> str:
    """A duration as people say it: in whole weeks or months if it is that, and in years if long.

    >>> span(91.25), span(70), span(45), span(1500)
    ('3 months', '10 weeks', '45 days', '4.1 years')
    """
    if days >= 2 * 365:
        return f"{number(rounded(days / 365, 2))} years"
    for length, unit, fewest in ((365 / 12, "months", 2), (7, "weeks", 5)):
        if (units := round(days / length)) >= fewest and abs(units * length / days - 1) < 1e-9:
            return f"{units} {unit}"
    return duration(days)


def counted(amount: float, noun: str) -> str:
    """
    >>> counted(1, "GPU"), counted(2048, "GPU")
    ('1 GPU', '2,048 GPUs')
    """
    return f"{whole(amount)} {noun}{'' if amount == 1 else 's'}"


def loss(value: float) -> str:
    return f"{value:.3f}" if 0.1 <= abs(value) < 1000 else number(value)


def percent(share: float) -> str:
    return f"{number(share * 100)}%"


def times(factor: float) -> str:
    """A rough multiple, to two digits: `12×`."""
    return f"{number(rounded(factor, 2))}×"


def change(factor: float) -> str:
    """A new value over an old one, as people say it.

    >>> change(1.32), change(0.49), change(5.51), change(1)
    ('+32%', '−51%', '5.51×', 'same')
    """
    if math.isclose(factor, 1, abs_tol=5e-4):
        return "same"
    if not 0.01 <= factor < 3:
        return f"{number(factor)}×"
    points = abs(factor - 1) * 100
    return f"{'+' if factor > 1 else '−'}{points:.{0 if points >= 10 else 1}f}%"


def size(params: float, total_params: float | None = None) -> str:
    """A model's size, with a mixture of experts shown whole.

    >>> size(70e9), size(37e9, 671e9)
    ('70B', '671B-A37B')
    """
    active, total = count(params), count(total_params or params)
    return active if total == active else f"{total}-A{active}"


def split(params: float, tokens: float, total_params: float | None = None) -> str:
    return f"{size(params, total_params)} on {count(tokens)}"


def with_article(figure: str) -> str:
    """
    >>> with_article("8B"), with_article("11B"), with_article("110B")
    ('an 8B', 'an 11B', 'a 110B')
    """
    return f"{'an' if re.match(r'8|1[18](?![0-9])', figure) else 'a'} {figure}"


def capitalized(phrase: str) -> str:
    """Unlike `str.capitalize`, this leaves `70B` and `GPU` as they are."""
    return phrase[:1].upper() + phrase[1:]
