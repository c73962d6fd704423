"""Measures text in which the figures keep changing."""

import math
from functools import lru_cache
from string import digits

from msgspec import Struct
from PySide6.QtGui import QFont, QFontMetrics, QFontMetricsF, QTextLayout

from scalecalc.ui.theme import TEXT_PIXELS, Theme

REMEMBERED = 128


class Wrapped(Struct, frozen=True):
    lines: int
    end: int  # of the last one, from the left


class Ruler:
    """It takes each digit for the widest, so most edits need no measuring and move nothing."""

    def __init__(self, font: QFont) -> None:
        self.font, self.metrics = font, QFontMetrics(font)
        self.pitch = math.ceil(QFontMetricsF(self.font).lineSpacing())  # from line to line
        self._widened = str.maketrans(digits, max(digits, key=self.metrics.horizontalAdvance) * 10)
        self._width = lru_cache(REMEMBERED)(self.metrics.horizontalAdvance)
        self._wrapped = lru_cache(REMEMBERED)(self._wrap)

    def width(self, text: str) -> int:
        return self._width(text.translate(self._widened))

    def wrapped(self, text: str, width: int) -> Wrapped:
        return self._wrapped(text.translate(self._widened), width)

    def _wrap(self, text: str, width: int) -> Wrapped:
        layout, end = QTextLayout(text.replace("\n", "\N{LINE SEPARATOR}"), self.font), 0.0
        layout.beginLayout()
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            end = line.naturalTextWidth()
        layout.endLayout()
        return Wrapped(layout.lineCount(), math.ceil(end))


@lru_cache(maxsize=64)
def ruler(
    theme: Theme, pixels: float = TEXT_PIXELS, bold: bool = False, kerned: bool = True
) -> Ruler:
    return Ruler(theme.font(pixels, bold, kerned))
