"""Evaluates the arithmetic that people type, such as `3*5T` or `8.8 × 10^13`, without `eval`."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from scalecalc.errors import InputError

MAX_LENGTH = 120

SCALES: Mapping[str, float] = {
    **dict.fromkeys(("k", "thousand"), 1e3),
    **dict.fromkeys(("m", "mm", "mn", "million", "millions"), 1e6),
    **dict.fromkeys(("b", "g", "bn", "billion", "billions"), 1e9),
    **dict.fromkeys(("t", "tn", "trillion", "trillions"), 1e12),
}

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_PLAIN: dict[int, Any] = str.maketrans(
    _SUPERSCRIPTS + "×·÷−–—’，", "0123456789-**/---',", "$~≈\u200b\ufeff"
)
_PLAIN |= str.maketrans({"½": " 1/2", "¼": " 1/4", "¾": " 3/4", "⁄": "/"})
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>(?:\d{1,3}(?:[\s'_]\d{3}(?!\d))+[\d.,]*|[.,]?\d[\d.,]*)(?:e[+-]?\d+)?)
      | (?P<operator>[-+*/^()]|x(?![a-z]))
      | (?P<word>%|[a-z]+(?=x\s*\d)|[a-z]+(?:-[a-z]+)*)
    )""",
    re.VERBOSE,
)
# In `1/2 year` the unit belongs to the whole fraction, not to its 2.
_FRACTION = re.compile(
    r"(?<![\w.,/^'])(?<!\d )(?:(\d{1,3}) +(?=\d\d? ?/))?"  # 1 1/2
    r"(\d{1,3}(?:\.\d+)?) ?/ ?(\d{1,3})(?= *(?!e[+-]?\d|x)[a-z%])"
)


@lru_cache(maxsize=16)  # one edit asks several questions of its text
def normalize(text: str) -> str:
    """Lower case, with typographic signs replaced by those on a keyboard."""
    powers = text if text.isascii() else re.sub(f"[{_SUPERSCRIPTS}]+", r"^\g<0>", text)
    return powers.translate(_PLAIN).replace("**", "^").strip().lower()


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise InputError(f"That is too long: a field takes up to {MAX_LENGTH} characters.")


def evaluate(text: str, units: Mapping[str, float], decimal_comma: bool = False) -> float:
    """The value of normalized `text`, in which a word multiplies the number before it.

    `decimal_comma` decides what `1,024` and `1.024` mean; no other number depends on it.
    """
    check_length(text)
    if "/" in text:
        text = _FRACTION.sub(lambda parts: f"({parts[1] or 0}+{parts[2]}/{parts[3]})", text)
    reader = _Reader(text, units, decimal_comma)
    try:
        value = reader.sum()
    except ZeroDivisionError:
        raise InputError("That divides by zero.") from None
    except OverflowError:
        value = math.inf
    else:
        reader.expect("")
    if not math.isfinite(value):
        raise InputError("That number is too large.")
    return float(f"{value:z.15g}")  # 4.1 * 1e9 is not 4.1e9


class UnreadableError(InputError):
    """Text that is not a number. Whoever knows what was expected can say so."""


def _number(text: str, decimal_comma: bool) -> float:
    if not decimal_comma and text.replace(".", "", 1).isdecimal():
        return float(text)
    digits, _, exponent = re.sub(r"[\s'_]", "", text).partition("e")
    grouping, point = (".", ",") if decimal_comma else (",", ".")
    readings = [(grouping, point), (point, grouping)]
    for grouping, point in readings:
        if re.fullmatch(rf"([1-9]\d{{0,2}}([{grouping}]\d{{3}})+|\d*)([{point}]\d*)?", digits):
            return float(f"{digits.replace(grouping, '').replace(point, '.')}e{exponent or 0}")
    raise UnreadableError(text)


class _Reader:
    """Recursive descent. `MAX_LENGTH` bounds its depth."""

    def __init__(self, text: str, units: Mapping[str, float], decimal_comma: bool) -> None:
        self._text, self._units, self._decimal_comma = text, units, decimal_comma
        self._position, self._next = 0, _TOKEN.match(text)

    def _take(self, group: str, *among: str) -> str:
        match = self._next
        if not match or not match[group] or (among and match[group] not in among):
            return ""
        self._position = match.end()
        self._next = _TOKEN.match(self._text, self._position)
        return match[group]

    def expect(self, closing: str) -> None:
        closed = self._take("operator", closing) if closing else self._position == len(self._text)
        if not closed:
            raise UnreadableError(self._text)

    def sum(self) -> float:
        value = self._product()
        while sign := self._take("operator", "+", "-"):
            value += self._product() * (1 if sign == "+" else -1)
        return value

    def _product(self) -> float:
        value = self._amount()
        while operator := self._take("operator", "*", "x", "/"):
            value = value / self._amount() if operator == "/" else value * self._amount()
        return value

    def _amount(self) -> float:
        value, last = self._power(), ""
        while word := self._take("word"):
            factor = self._units.get(word)
            # `2k PF-days` and `70B params` make sense; `40%%` and `6 weeks months` are slips.
            follows = not last or factor == 1 or (last in SCALES and word not in SCALES)
            if factor is None or not follows:
                raise UnreadableError(word)
            value, last = value * factor, word
        return value

    def _power(self) -> float:
        if self._take("operator", "-"):
            return -self._power()
        if self._take("operator", "("):
            value = self.sum()
            self.expect(")")
        elif digits := self._take("number"):
            value = _number(digits, self._decimal_comma)
        else:
            raise UnreadableError(self._text)
        if self._take("operator", "^"):
            if value < 0:
                raise UnreadableError(self._text)
            return math.pow(value, self._power())
        return value
